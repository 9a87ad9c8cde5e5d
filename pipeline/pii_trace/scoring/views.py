"""An evaluation as JSON and as a page."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

from pii_trace import __version__, html
from pii_trace.errors import UsageError
from pii_trace.readers.output import private_output
from pii_trace.scoring.evaluate import Evaluation, Result
from pii_trace.scoring.metrics import Score, Scores
from pii_trace.scoring.rows import BY_MENTIONS, CONSISTENCY, HEADLINE, MATCH_NAMES, figure, metric_rows, slice_rows


def to_json(evaluation: Evaluation) -> bytes:
    """Every figure, and no text."""
    document = {
        "version": __version__,
        "gold": evaluation.gold,
        "conversations": evaluation.conversations,
        "unscored": evaluation.unscored,
        "characters": evaluation.characters,
        "sizes": evaluation.sizes,
        "resamples": evaluation.resamples,
        "notes": evaluation.notes,
        "detectors": {result.name: _result_json(result) for result in evaluation.results},
    }
    return json.dumps(document, indent=2).encode() + b"\n"


def to_html(evaluation: Evaluation) -> bytes:
    return html.render(
        "scoring/page.html",
        evaluation=evaluation,
        metric_rows=metric_rows,
        slice_rows=slice_rows,
        figure=figure,
        interval=_interval,
        headline=HEADLINE,
        consistency=CONSISTENCY,
        by_mentions=BY_MENTIONS,
        span_sides={
            f"{match}_{side}": f"{name} {side}"
            for match, name in MATCH_NAMES.items()
            if match != "char"
            for side in ("precision", "recall")
        },
    ).encode(errors="replace")


@contextmanager
def saving(
    json_path: Path | None, html_path: Path | None, inputs: Sequence[Path]
) -> Iterator[Callable[[Evaluation], None]]:
    """Open the reports before the detectors run, so that a wrong path costs nothing."""
    if json_path and html_path and json_path.resolve() == html_path.resolve():
        raise UsageError("--json and --html name the same file. Give each its own.")
    with ExitStack() as stack:
        wanted = [(json_path, to_json), (html_path, to_html)]
        files = [(stack.enter_context(private_output(path, inputs)), view) for path, view in wanted if path]

        def save(evaluation: Evaluation) -> None:
            for file, view in files:
                file.write(view(evaluation))

        yield save


def _interval(score: Score) -> str:
    return "–".join(f"{bound:.3f}" for bound in score.interval or ())


def _result_json(result: Result) -> dict[str, object]:
    def plain(scores: Scores) -> dict[str, object]:
        return {metric: asdict(score) for metric, score in scores.items()}

    speed = result.speed
    return {
        "scores": plain(result.scores),
        "slices": {kind: {name: plain(part) for name, part in parts.items()} for kind, parts in result.slices.items()},
        "failures": result.failures,
        "speed": speed and asdict(speed) | {"characters_per_second": speed.characters_per_second},
    }
