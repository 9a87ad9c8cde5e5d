"""The commands. Each imports its work when it runs, so that `--help` stays quick."""

import gc
import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from pii_trace import __version__
from pii_trace.cli import build, convert, detect, evaluate, publish, purge, queue, redact, review, train, verify
from pii_trace.errors import PiiTraceError, describe_safely

app = typer.Typer(
    help="Turn exported conversations into a synthetic, span-labelled PII dataset that is safe to publish.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

app.command()(build.build)
app.command()(review.review)
app.add_typer(queue.queue, name="queue")
app.command()(verify.verify)
app.command()(publish.publish)
app.command()(purge.purge)
app.command()(convert.convert)
app.command()(detect.detect)
app.command()(evaluate.evaluate)
app.command()(train.train)
app.command()(redact.redact)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"pii-trace {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that lacks a letter must not end the command
    gc.set_threshold(50_000)  # imports and records are many objects and few cycles
    try:
        app()
    except Exception as error:  # a traceback could quote source text
        print(f"Error: {describe_safely(error)}", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, PiiTraceError) else 1)
    finally:
        gc.freeze()  # or the exit would walk them all once more
