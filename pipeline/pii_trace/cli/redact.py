"""`pii-trace redact`."""

import sys
from typing import Annotated

import typer

from pii_trace.cli import options


def redact(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(metavar="FILE", help="UTF-8 text. Standard input by default.")
    ] = "-",  # type: ignore[assignment]
    detector: Annotated[str, typer.Option(help="local, rules, hf:MODEL_OR_FOLDER or an LLM.")] = "local",
    keep: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="Leave this label unmasked. May be repeated.")
    ] = None,
    base_url: options.BaseUrl = None,
) -> None:
    """Print a text with its identifiers masked, and all else as it was."""
    from pii_trace.detector.gate.redaction import redact_bytes

    sys.stdout.buffer.write(redact_bytes(file.read(), detector, keep or (), base_url))
