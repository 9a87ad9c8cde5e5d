"""An evaluation as terminal tables, as JSON and as a page."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from rich.table import Table
from rich.text import Text

from pii_trace import __version__, html
from pii_trace.errors import UsageError
from pii_trace.readers.output import private_output
from pii_trace.scoring.evaluate import Evaluation, Result
from pii_trace.scoring.metrics import MENTION_COUNTS, Score, Scores

MATCH_NAMES = {
    "char": "Character",
    "overlap": "Overlap",
    "containment": "Containment",
    "exact": "Exact span",
    "typed": "Exact span and label",
}
CONSISTENCY = {
    "consistent": "Consistent: all",
    "recurring": "Consistent: recurring",
    "cross_turn": "Consistent: cross-turn",
    "false_alarms": "False alarms",
}
BY_MENTIONS = {f"mentions_{band}": f"{band} mention{'s' * (band != '1')}" for band in MENTION_COUNTS}
HEADLINE = {"char_precision": "Character precision", "char_recall": "Character recall"} | {
    f"{match}_f1": f"{name} F1" for match, name in MATCH_NAMES.items()
}


class Row(NamedTuple):
    name: str
    size: int | None  # how many gold items it rests on
    scores: list[Score]  # one for each result
    best: list[bool]


def metric_rows(evaluation: Evaluation, names: dict[str, str]) -> list[Row]:
    rows = []
    for metric, name in names.items():
        scores = [result.scores[metric] for result in evaluation.results]
        size = None if metric.endswith("precision") else scores[0].total
        rows.append(Row(name, size, scores, _best(scores, metric)))
    return rows


def slice_rows(evaluation: Evaluation, kind: str, metric: str) -> list[Row]:
    return [
        Row(name, scores[0].total if metric == "false_alarms" else size, scores, _best(scores, metric))
        for name, size in evaluation.sizes[kind].items()
        if (scores := [result.slices[kind][name][metric] for result in evaluation.results])
    ]


def figure(score: Score) -> str:
    return "n/a" if score.value is None else f"{score.value:.3f}"


def interval(score: Score) -> str:
    return "–".join(f"{bound:.3f}" for bound in score.interval or ())


def _short_interval(score: Score) -> str:
    """Seven characters, so that three detectors fit in 80 columns."""
    return "-".join(f"{bound:.2f}".removeprefix("0")[:3] for bound in score.interval or ())


def to_table(evaluation: Evaluation, width: int) -> Table:
    """Where the terminal is narrow, the main figures have their intervals below them, and the others have none."""
    results = evaluation.results
    table = Table(title=f"{evaluation.gold}: {html.counted(evaluation.conversations, 'conversation')}")
    table.add_column(no_wrap=28 + 10 * len(results) <= width, overflow="fold")
    for result in results:
        table.add_column(result.name, justify="right", overflow="fold")
    gap = " " if 28 + 16 * len(results) <= width else "\n"
    for heading, rows in _sections(evaluation):
        if heading:
            table.add_row(heading, style="bold")
        for row in rows:
            has_room = gap == " " or not heading
            ranges = [(gap + _short_interval(s), "dim") if s.interval and has_room else "" for s in row.scores]
            cells = map(Text.assemble, map(figure, row.scores), ranges)
            table.add_row(f"  {row.name}" if heading else row.name, *cells)
        table.add_section()
    if any(result.speed for result in results):
        speeds = [result.speed for result in results]
        table.add_row("Characters a second", *(f"{s.characters_per_second:,.0f}" if s else "" for s in speeds))
        table.add_row("Seconds to load", *(f"{s.load_seconds:.1f}" if s else "" for s in speeds))
    if evaluation.unscored:
        table.add_row("Failed conversations", *(f"{sum(result.failures.values()):,}" for result in results))
    if any(score.interval for score in results[0].scores.values()):
        table.caption = "with 95% bootstrap intervals"
    return table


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
        interval=interval,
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


def _sections(evaluation: Evaluation) -> Iterator[tuple[str, list[Row]]]:
    yield "", metric_rows(evaluation, HEADLINE)
    yield "", metric_rows(evaluation, CONSISTENCY)
    breakdowns = {"Consistent, by count": metric_rows(evaluation, BY_MENTIONS)} | {
        f"Character F1 by {kind}": slice_rows(evaluation, kind, "char_f1") for kind in evaluation.sizes
    }
    for heading, rows in breakdowns.items():
        if len(measured := [row for row in rows if row.scores[0].value is not None]) > 1:
            yield heading, measured


def _best(scores: list[Score], metric: str) -> list[bool]:
    values = {score.value for score in scores if score.value is not None}
    best = min if metric == "false_alarms" else max
    return [len(values) > 1 and score.value == best(values) for score in scores]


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
