"""Tell whether a table quotes its cells.

Spreadsheets do, but databases and scripts write TSV raw. Read as quoted, a raw message that opens with a quotation
mark would run on to the next one, and take the rows between with it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

ENOUGH_SIGNS = 100
QUOTED_CELL = r'(?<![^{delimiter}]) *+"(?P<inside>(?:[^"]++|"")*+)(?P<closing>"?)(?P<after>[^{delimiter}]*+)'


def first_raw_line(lines: Iterable[tuple[int, str]], delimiter: str, is_row: Callable[[str], bool]) -> int | None:
    """The number of the first line whose quotation mark is only text, if most of the lines that tell are such."""
    signs = list(islice(_signs(lines, delimiter, is_row), ENOUGH_SIGNS))
    raw = [number for number, is_raw in signs if is_raw]
    return raw[0] if 2 * len(raw) > len(signs) else None


def _signs(
    lines: Iterable[tuple[int, str]], delimiter: str, is_row: Callable[[str], bool]
) -> Iterator[tuple[int, bool]]:
    """For each cell that starts with a quotation mark and tells: its line, and whether it speaks for a raw table."""
    quoted_cell = re.compile(QUOTED_CELL.format(delimiter=delimiter))
    opened, line = None, ""  # the row that has left a quote open
    for number, line in (pair for pair in lines if not pair[1].isspace()):
        if opened and (is_row(line) or '"' in line):
            yield opened, is_row(line)
            opened = None
        if '"' not in line:
            continue
        for cell in quoted_cell.finditer(line):
            if cell["closing"] and not cell["after"].strip():
                # Any other reads alike either way, but for the marks themselves.
                if '""' in cell["inside"] or delimiter in cell["inside"]:
                    yield number, False
            elif not is_row(line):  # it is part of a cell of several lines
                yield number, False
            elif cell["closing"]:
                yield number, True
            else:
                opened = number
    if opened:  # in a quoted table that was cut short, the last line is no whole row
        yield opened, is_row(line) and line.endswith("\n")
