"""Give each cell the kind that its column's header names: CSV, Markdown and HTML tables, and SQL inserts."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from pii_trace.annotate.rules.cues import FIELD_NAMES, Cue
from pii_trace.annotate.rules.page import Page, Slot
from pii_trace.annotate.rules.slots import names_field

Row = list[tuple[int, int]]

COLUMNS = FIELD_NAMES | {"role", "heading", "reference", "place"}
LONGEST_HEADER = 40
HEADER = re.compile(r"\s*+(?:[^\s\d@]{1,30}+\d?\s*+){0,5}")
RULER = re.compile(r"\n[ |:]{0,4}--")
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
SQL_CELL = re.compile(r"(\s*+'[^']*+'\s*+|[^,]++)")


def table_slots(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    headers = [cue for cue in cues if cue.kinds & COLUMNS]
    if headers:
        yield from _delimited(page, headers)
        if "<tr" in page.text:
            yield from _html(page, headers)
        if "insert" in page.text:
            yield from _inserts(page, headers)


def _delimited(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    columns: list[frozenset[str]] = []
    cell, width, previous_end = DELIMITED[","], 0, 0
    for line in LINE.finditer(page.text):
        follows, previous_end = line.start() == previous_end + 1, line.end()
        if width and follows and len(row := _cells(cell, page, *line.span())) == width:
            yield from _slots(page, columns, row)
            continue
        width = 0
        delimiter = next((delimiter for delimiter in DELIMITED if delimiter in line[0].strip()), None)
        if delimiter and len(line[0]) < LONGEST_HEADER * (line[0].count(delimiter) + 1):
            cell = DELIMITED[delimiter]
            row = _cells(cell, page, *line.span())
            # The first line of a pasted table often opens with the request: "Sort this: name,phone".
            is_header = all(HEADER.fullmatch(page.text, start, end) for start, end in row[1:])
            columns = _columns(page, cues, row) if is_header else []
            if delimiter == "|" and sum(map(bool, columns)) == 1 and not RULER.match(page.text, line.end()):
                columns = []  # a form, with a label and its value on each line
            width = len(row) if columns or delimiter == "|" else 0


def _html(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    columns: list[frozenset[str]] = []
    for line in HTML_ROW.finditer(page.text):
        row = _cells(HTML_CELL, page, *line.span())
        if "<td" not in line[0]:
            columns = _columns(page, cues, row)
        elif "<th" not in line[0]:
            yield from _slots(page, columns, row)


def _inserts(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    for insert in INSERT.finditer(page.text):
        columns, position = _columns(page, cues, _cells(SQL_CELL, page, *insert.span(1))), insert.end()
        while columns and (values := TUPLE.match(page.text, position)):
            yield from _slots(page, columns, _cells(SQL_CELL, page, *values.span(1)))
            position = values.end()


def _cells(cell: re.Pattern[str], page: Page, start: int, end: int) -> Row:
    return [match.span(1) for match in cell.finditer(page.text, start, end) if match.start() < end]


def _columns(page: Page, cues: Sequence[Cue], header: Row) -> list[frozenset[str]]:
    """Each column's kinds, or nothing if no column has one."""
    columns = []
    for start, end in header:
        before = bisect_left(cues, (end,))
        cue = cues[before - 1] if before else None
        named = cue and cue.start >= start and names_field(page, cue, end)
        columns.append(cue.kinds & COLUMNS if cue and named else frozenset())
    return columns if any(columns) else []


def _slots(page: Page, columns: Iterable[frozenset[str]], row: Row) -> Iterator[Slot]:
    for kinds, (start, end) in zip(columns, row, strict=False):
        if kinds and (value := page.text[start:end].strip(" \r\n\"'*`")):
            start = page.text.index(value, start)
            yield from (Slot(kind, start, start + len(value), labelled=True, quoted=True) for kind in kinds)
