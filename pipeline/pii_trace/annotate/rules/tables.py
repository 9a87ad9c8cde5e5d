"""Give each cell the kind that its column's header names: CSV, Markdown, HTML, SQL, data frames and arrays."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pii_trace.annotate.rules.cues import FIELD_NAMES, Cue
from pii_trace.annotate.rules.page import Page, Slot
from pii_trace.annotate.rules.slots import names_field

Row = list[tuple[int, int]]

COLUMNS = FIELD_NAMES | {"role", "name_part", "heading", "reference", "place"}
LONGEST_HEADER = 40
HEADER = re.compile(r"\s*+(?:[^\s\d@]{1,30}+\d?\s*+){0,5}")
RULER = re.compile(r"[ |:+]{0,4}(?:--|==)[ |:+=\r-]*+")
LINE = re.compile(r"[^\n]+")
DELIMITED = {
    "|": re.compile(r"([^|]*+)(?:\||$)"),
    "\t": re.compile(r"([^\t]*+)(?:\t|$)"),
    ";": re.compile(r'( ?"[^"]{0,200}+"|[^;]*+)(?:;|$)'),
    ",": re.compile(r'( ?"[^"]{0,200}+"|[^,]*+)(?:,|$)'),
    "  ": re.compile(r"((?:\S| (?! ))++)"),
}
HTML_ROW = re.compile(r"<tr\b(?:[^<]|<(?!/?tr\b))*+")
HTML_CELL = re.compile(r"<t[hd]\b[^<>]*+>([^<]*+)")
INSERT = re.compile(r"\(([^()]{1,600}+)\)\s*+values")
TUPLE = re.compile(r"[\s,]*+\(((?:'[^']{0,600}+'|[^()']){1,2000}+)\)")
FIRST_ARRAY = re.compile(r"\[\s{0,20}+\[([^\[\]]{1,600}+)\]")
NEXT_ARRAY = re.compile(r",\s{0,20}+\[([^\[\]]{1,2000}+)\]")
LISTED_CELL = re.compile(r"""(\s*+'[^']*+'\s*+|\s*+"[^"]*+"\s*+|[^,]++)""")
FRAME_HEADER = re.compile(r"^( {2}[^\n]{1,400}+)\n(?=\d++ {2})", re.MULTILINE)
FRAME_NAME = re.compile(r"(\S++)")
FRAME_ROW = re.compile(r"\n(\d++) [^\n]*+")


class Table(NamedTuple):
    delimiter: str
    columns: list[frozenset[str]]  # the kinds of each


def table_slots(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    text = page.text
    if not (headers := [cue for cue in cues if cue.field_kinds & COLUMNS]):
        return
    if "\n" in text:
        yield from _delimited(page, headers)
    if "\n0  " in text:
        yield from _data_frames(page, headers)
    if "<tr" in text:
        yield from _html(page, headers)
    if "insert" in text:
        yield from _tuples(page, headers, INSERT, TUPLE)
    if "]," in text:
        yield from _tuples(page, headers, FIRST_ARRAY, NEXT_ARRAY)


def _delimited(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    table, previous_end = None, 0
    for line in LINE.finditer(page.text):
        follows, previous_end = line.start() == previous_end + 1, line.end()
        if table and RULER.fullmatch(line[0]):
            continue
        row = _cells(DELIMITED[table.delimiter], page, *line.span()) if table else []
        if table and _is_row(table, len(row), line[0], follows):
            yield from _slots(page, table.columns, row)
        else:
            table = _table_under(page, cues, line)


def _is_row(table: Table, width: int, line: str, follows: bool) -> bool:
    """After an empty line or with a cell missing, it must not be a sentence that happens to have commas."""
    if follows and width == len(table.columns):
        return True
    enough = width == len(table.columns) or (follows and width == len(table.columns) - 1)
    return enough and len(table.columns) > 2 and table.delimiter in ",;\t" and f"{table.delimiter} " not in line


def _table_under(page: Page, cues: Sequence[Cue], line: re.Match[str]) -> Table | None:
    """The table of which this line would be the header."""
    delimiter = next((delimiter for delimiter in DELIMITED if delimiter in line[0].strip()), None)
    if not delimiter or len(line[0]) >= LONGEST_HEADER * (line[0].count(delimiter) + 1):
        return None
    row = _cells(DELIMITED[delimiter], page, *line.span())
    if len(row) < 2:  # a list with a comma after each line
        return None
    # The first line of a pasted table often opens with the request: "Sort this: name,phone".
    is_header = all(HEADER.fullmatch(page.text, start, end) for start, end in row[1:])
    columns = _columns(page, cues, row) if is_header else []
    if delimiter != "|":
        return Table(delimiter, columns) if columns else None
    is_form = sum(map(bool, columns)) == 1 and not RULER.match(page.text, line.end() + 1)  # a label and a value a line
    return Table(delimiter, columns if columns and not is_form else [frozenset()] * len(row))


def _data_frames(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    """As pandas prints one: an index without a header, and each cell ending where its header does."""
    for header in FRAME_HEADER.finditer(page.text):
        names = _cells(FRAME_NAME, page, *header.span(1))
        columns, edges = _columns(page, cues, names), [end - header.start(1) for _, end in names]
        position = header.end(1)
        while columns and (index := FRAME_ROW.match(page.text, position)) and len(index[0]) == len(header[1]) + 1:
            ends = [position + 1 + edge for edge in edges]
            yield from _slots(page, columns, list(pairwise([index.end(1), *ends])))
            position = index.end()


def _html(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    columns: list[frozenset[str]] = []
    for line in HTML_ROW.finditer(page.text):
        row = _cells(HTML_CELL, page, *line.span())
        if "<td" not in line[0]:
            columns = _columns(page, cues, row)
        elif "<th" not in line[0]:
            yield from _slots(page, columns, row)


def _tuples(page: Page, cues: Sequence[Cue], header: re.Pattern[str], row: re.Pattern[str]) -> Iterator[Slot]:
    for names in header.finditer(page.text):
        columns, position = _columns(page, cues, _cells(LISTED_CELL, page, *names.span(1))), names.end()
        while columns and (values := row.match(page.text, position)):
            yield from _slots(page, columns, _cells(LISTED_CELL, page, *values.span(1)))
            position = values.end()


def _cells(cell: re.Pattern[str], page: Page, start: int, end: int) -> Row:
    return [match.span(1) for match in cell.finditer(page.text, start, end) if match.start() < end]


def _columns(page: Page, cues: Sequence[Cue], header: Row) -> list[frozenset[str]]:
    """Each column's kinds, or nothing if no column has one."""
    columns = []
    for start, end in header:
        inside = cues[bisect_left(cues, (start,)) : bisect_left(cues, (end,))]
        cue = next((cue for cue in reversed(inside) if names_field(page, cue, end)), None)
        columns.append(cue.field_kinds & COLUMNS if cue else frozenset())
    return columns if any(columns) else []


def _slots(page: Page, columns: Iterable[frozenset[str]], row: Row) -> Iterator[Slot]:
    for kinds, (start, end) in zip(columns, row, strict=False):
        if kinds and (value := page.text[start:end].strip(" \r\n\"'*`")):
            start = page.text.index(value, start)
            yield from (Slot(kind, start, start + len(value), labelled=True, quoted=True) for kind in kinds)
