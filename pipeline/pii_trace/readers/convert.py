"""Write any supported export as records."""

from pathlib import Path

from pii_trace.readers.conversations import check, read
from pii_trace.readers.options import DEFAULT_OPTIONS, ReadOptions
from pii_trace.readers.output import record_line, records_output
from pii_trace.readers.paths import Paths, as_paths
from pii_trace.readers.tally import Tally


def convert(inputs: Paths, out: Path | str, options: ReadOptions = DEFAULT_OPTIONS) -> Tally:
    """Write the conversations in `inputs` to `out` as JSON Lines, and count what was read and left out."""
    inputs, tally = as_paths(inputs), Tally()
    check(inputs, options)
    with records_output(Path(out), inputs) as file:
        file.writelines(map(record_line, read(inputs, options, tally)))
    return tally
