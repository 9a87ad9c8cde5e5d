"""`pii-trace verify`."""

from pathlib import Path
from typing import Annotated

import typer

PROBLEMS_SHOWN = 20


def verify(
    release: Annotated[Path, typer.Argument(metavar="RELEASE", help="A release folder: RUN/release, or a copy.")],
) -> None:
    """Re-check a release's hashes, schema, offsets and consistency."""
    from pii_trace.errors import PiiTraceError
    from pii_trace.html import counted
    from pii_trace.release import verify as verifying

    result = verifying.verify(release)
    problems = [*result.problems, *(f"{name}: The manifest does not list this file." for name in result.unlisted)]
    if problems:
        print(*problems[:PROBLEMS_SHOWN], sep="\n")
        raise PiiTraceError(f"{release} failed verification with {counted(len(problems), 'problem')}.")
    files, statistics = result.manifest.files, result.manifest.statistics
    print(
        f"OK: {counted(len(files), 'file')}, {counted(statistics.conversations, 'row')} "
        f"and {counted(statistics.mentions, 'span')} verified."
    )
