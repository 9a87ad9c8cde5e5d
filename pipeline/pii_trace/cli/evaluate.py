"""`pii-trace evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pii_trace.cli import options


def evaluate(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="A release, or records with spans.")],
    detector: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"{options.DETECTORS}. Repeat it to compare.")
    ] = None,
    predictions: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Ids and spans, as from 'detect'. Repeat it to compare.")
    ] = None,
    split: Annotated[
        Literal["train", "validation", "test"] | None, typer.Option(help="One split of a release; by default, all.")
    ] = None,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every figure as JSON.")] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a page with charts and the worst misses in context.")
    ] = None,
    resamples: Annotated[
        int, typer.Option(metavar="N", min=0, max=100_000, help="For the bootstrap intervals; 0 leaves them out.")
    ] = 1000,
    label_map: options.LabelMap = None,
    base_url: options.BaseUrl = None,
    config: options.ConfigFile = None,
) -> None:
    """Score detectors or predictions, side by side, against labelled conversations."""
    from pii_trace import console
    from pii_trace.scoring import evaluate as api
    from pii_trace.scoring import terminal, views
    from pii_trace.scoring.settings import detector_settings

    names, files = [name.strip() for entry in detector or () for name in entry.split(",")], predictions or []
    settings = detector_settings(names, config, base_url, label_map or ())
    with views.saving(json, html, inputs=[gold, *files]) as save, console.err.status("Loading") as status:
        evaluation = api.evaluate(
            gold, names, files, split, settings, resamples, lambda name, share: status.update(f"{name}: {share:.0%}")
        )
        save(evaluation)
    console.out.print(terminal.to_table(evaluation, console.out.width))
    for line in [*evaluation.notes, *(f"Wrote {path}" for path in (json, html) if path)]:
        console.out.print(line, soft_wrap=True)
