"""CSV and TSV as people save them."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import IO, NamedTuple

from pii_trace.errors import UsageError
from pii_trace.readers import json_text, limits, table
from pii_trace.readers.chats import Malformed, plain_name
from pii_trace.readers.formats import format_of
from pii_trace.readers.options import ReadOptions

DELIMITERS = ",;\t|"
TITLE_LINES = 50
HEADER_CHARACTERS = 50_000


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(head: str, options: ReadOptions) -> Header | None:
    """The first line that names the columns of a table of messages, or else of any format. A title may come first."""
    headers = []
    for number, line in enumerate(head.split("\n", TITLE_LINES)[:TITLE_LINES], 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line[:HEADER_CHARACTERS]], delimiter=delimiter, skipinitialspace=True), [])
            names = _trimmed([cell.strip().casefold() for cell in cells])
            fields = dict.fromkeys(names, "")
            if table.is_row(fields, options):
                return Header(number, delimiter, names)
            if len(names) > 1 and format_of(fields, options):
                headers.append(Header(number, delimiter, names))
    return max(headers, key=lambda header: len(header.names), default=None)


def rows(name: str, text: IO[str], header: Header) -> Iterator[tuple[str, object]]:
    csv.field_size_limit(limits.RECORD_CHARACTERS)
    body = islice(json_text.lines(name, text), header.line, None)
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    # A second column of the same name gets a key of its own, so that it is seen and not overwritten.
    keys = [key + " " * header.names[:index].count(key) for index, key in enumerate(header.names)]
    plain, line = list(map(plain_name, keys)), header.line + 1
    try:
        for cells in reader:
            filled = _trimmed(cells)
            if len(filled) > len(keys):
                yield f"line {line}", Malformed("more cells than the header (quote cells that hold the delimiter)")
            elif filled and len(cells) < len(keys):
                yield f"line {line}", Malformed("fewer cells than the header")
            elif filled and not all(map(_same_name, cells, plain)):  # joined files repeat their header
                yield f"line {line}", dict(zip(keys, cells, strict=False))
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise UsageError(
            f"{name}, line {line}: a quoted cell does not end properly, so the file is cut short or badly quoted. "
            'Export it again, with each " inside a quoted cell doubled.'
        ) from None


def _same_name(cell: str, plain: str) -> bool:
    return len(cell) < 100 and plain_name(cell) == plain


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that spreadsheets leave at the end of a row."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
