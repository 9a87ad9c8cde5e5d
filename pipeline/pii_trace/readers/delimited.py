"""CSV and TSV as people save them."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

from pii_trace.errors import UsageError
from pii_trace.readers import limits, table
from pii_trace.readers.chats import Malformed, plain_name
from pii_trace.readers.formats import format_of
from pii_trace.readers.options import ReadOptions
from pii_trace.readers.quoting import first_raw_line

DELIMITERS = ",;\t|"
RAW_DELIMITERS = "\t|"  # rare enough in messages that tables are written with them and without quotes
TITLE_LINES = 50
HEADER_CHARACTERS = 50_000
LONGEST_NAME = 100


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    is_quoted: bool


def find_header(head: str, options: ReadOptions) -> Header | None:
    """The first line that names the columns of a table of messages, or else of any format. A title may come first."""
    headers = []
    for number, line in enumerate(head.split("\n", TITLE_LINES)[:TITLE_LINES], 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line[:HEADER_CHARACTERS]], delimiter=delimiter, skipinitialspace=True), [])
            header = Header(number, delimiter, _trimmed([cell.strip().casefold() for cell in cells]), '"' in line)
            fields = dict.fromkeys(header.names, "")
            if table.is_row(fields, options):
                return header
            if len(header.names) > 1 and format_of(fields, options):
                headers.append(header)
    return max(headers, key=lambda header: len(header.names), default=None)


def rows(name: str, text: IO[str], header: Header, options: ReadOptions) -> Iterator[tuple[str, object]]:
    csv.field_size_limit(limits.RECORD_CHARACTERS)
    is_raw = _is_raw(name, text, header, options)
    reader = csv.reader(
        _body(name, text, header),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_NONE if is_raw else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    # A second column of the same name gets a key of its own, so that it is seen and not overwritten.
    keys = [key + " " * header.names[:index].count(key) for index, key in enumerate(header.names)]
    line = header.line + 1
    try:
        for cells in reader:
            filled = _trimmed(cells)
            if len(filled) > len(keys):
                yield f"line {line}", Malformed("more cells than the header (quote cells that hold the delimiter)")
            elif filled and len(cells) < len(keys):
                yield f"line {line}", Malformed("fewer cells than the header")
            elif filled and not all(map(_same_name, cells, keys, strict=False)):  # joined files repeat their header
                yield f"line {line}", dict(zip(keys, cells, strict=False))
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise UsageError(
            f"{name}, line {line}: a quoted cell does not end properly, so the file is cut short or badly quoted. "
            'Export it again, with each " inside a quoted cell doubled.'
        ) from None


def _body(name: str, text: IO[str], header: Header) -> Iterator[str]:
    text.seek(0)
    return islice(limits.lines(name, text), header.line, None)


def _is_raw(name: str, text: IO[str], header: Header, options: ReadOptions) -> bool:
    if header.is_quoted:
        return False
    lines = enumerate(_body(name, text, header), header.line + 1)
    line = first_raw_line(lines, header.delimiter, partial(_is_raw_row, header, options))
    if line and header.delimiter not in RAW_DELIMITERS:
        raise UsageError(
            f'{name}, line {line}: a cell starts with a " that does not seem to quote it, so rows could run together. '
            "Export the file again with every cell quoted, the header too."
        )
    return line is not None


def _is_raw_row(header: Header, options: ReadOptions, line: str) -> bool:
    """Whether the line is a whole row by itself, if quotation marks are only text."""
    cells = line.split(header.delimiter)
    if not len(_trimmed(cells)) <= len(header.names) <= len(cells):
        return False
    fields = dict(zip(header.names, cells, strict=False))
    if table.is_row(fields, options):
        return table.has_known_role(fields, options)
    return '""' not in line  # a line of indented JSON in a quoted cell can have a row's commas


def _same_name(cell: str, name: str) -> bool:
    return len(cell) < LONGEST_NAME and plain_name(cell) == plain_name(name)


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that spreadsheets leave at the end of a row."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
