"""Write any supported export as records."""

from collections.abc import Sequence
from pathlib import Path

from pii_trace.readers.conversations import check, read
from pii_trace.readers.options import DEFAULT_OPTIONS, ReadOptions
from pii_trace.readers.output import private_output, record_line
from pii_trace.readers.tally import Tally


def convert(inputs: Sequence[Path], out: Path, options: ReadOptions = DEFAULT_OPTIONS) -> Tally:
    """Write the conversations in `inputs` to `out` as JSON Lines, and count what was read and left out."""
    check(inputs, options)
    tally = Tally()
    with private_output(out, inputs) as file:
        file.writelines(map(record_line, read(inputs, options, tally)))
    return tally
