"""The commands. Each imports its work when it runs, so that `--help` stays quick."""

import sys
from contextlib import suppress
from importlib import import_module

import typer

from pii_trace.errors import PiiTraceError, describe_safely

COMMANDS = (
    "build",
    "review",
    "queue",
    "verify",
    "publish",
    "purge",
    "convert",
    "detect",
    "evaluate",
    "train",
    "redact",
)

app = typer.Typer(
    help="Turn exported conversations into a synthetic, span-labelled PII dataset that is safe to publish.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for name in COMMANDS:
    with suppress(ModuleNotFoundError):
        command = getattr(import_module(f"pii_trace.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)


def main() -> None:
    try:
        app()
    except Exception as error:  # a traceback could quote source text
        print(f"Error: {describe_safely(error)}", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, PiiTraceError) else 1)
