"""`pii-trace review`."""

from typing import Annotated

import typer

from pii_trace.cli.queue import RunFolder, Who


def review(
    run: RunFolder,
    port: Annotated[int, typer.Option(min=0, max=65535, help="A port on 127.0.0.1; 0 takes any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    who: Who = None,
) -> None:
    """Review held records in a browser. Decisions reach the release by themselves."""
    from pii_trace.review import server

    server.review(run, port, browser, who)
