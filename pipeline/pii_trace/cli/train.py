"""`pii-trace train`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pii_trace.cli import options
from pii_trace.cli.interrupt import stopping_promptly


def train(
    datasets: Annotated[
        list[Path], typer.Argument(metavar="DATASET...", help="Runs, releases or labelled records. They are mixed.")
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model's folder. The same command resumes it.")],
    config: options.ConfigFile = None,
    backbone: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="An encoder or a decoder; by default a small multilingual encoder."),
    ] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="By default 3, and more on little data.")] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Read at most this many conversations of each dataset.")
    ] = None,
) -> None:
    """Train a PII detector, for use as hf:MODEL."""
    from pii_trace.console import out as console
    from pii_trace.detector.training import run
    from pii_trace.detector.training.settings import load_settings

    settings = load_settings(config, backbone=backbone, epochs=epochs, limit=limit)
    with stopping_promptly():
        report = run.train(datasets, out, settings)
    console.print(
        f"Trained on {report.train_conversations:,} conversations, validated on {report.validation_conversations:,}: "
        f"{report.epochs[-1].summary()}.\n\n"
        f"Model     {out}\n"
        f"Card      {out / 'README.md'}\n\n"
        f"Next      pii-trace evaluate GOLD --detector {shlex.quote(f'hf:{out}')} --detector local",
        soft_wrap=True,
    )
