"""`pii-trace purge`."""

from pathlib import Path
from typing import Annotated

import typer

WARNING = """\
This removes {private}: the source text, model replies, review decisions and the run's secret.
You will no longer be able to review or pull back records, add inputs, or rebuild this release.
Held records ({held:,} now) will be gone. The release stays, and can still be verified and published."""


def purge(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A finished run's folder.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Remove a finished run's private folder."""
    from pii_trace import folder

    def confirm(held: int) -> None:
        print(WARNING.format(private=run / "private", held=held))
        if not yes:
            typer.confirm("Remove it?", abort=True)

    folder.purge(run, confirm)
    print("Removed.")
