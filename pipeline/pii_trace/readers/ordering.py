"""Put a conversation's rows in the order of a column of numbers or times."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

import regex

from pii_trace.errors import UsageError
from pii_trace.readers.chats import Piece
from pii_trace.readers.options import ReadOptions

NUMBER = r"[+-]?(?:\d++|\d{{1,3}}(?:[{group}' \xa0\u202f]\d{{3}})++)(?:[{point}]\d++)?(?:[eE][+-]?\d{{1,3}})?"
NUMBERS = {point: regex.compile(NUMBER.format(point=point, group=group)) for point, group in (".,", ",.")}
DAY_AND_CLOCK = regex.compile(r"(?P<day>\d++[./-]\d++[./-]\d++),?\s++(?P<clock>\d++:.*+)")
DAY_OR_MONTH_FIRST = regex.compile(r"(\d\d?)[./-]\d\d?[./-]")
LONGEST_CELL = 100


def in_order(rows: Sequence[Piece], options: ReadOptions) -> list[Piece]:
    """Where numbers or dates can be read in two ways, both must give the same order."""
    cells = [row.order for row in rows]
    orders = _possible_orders(cells, options)
    if not orders:
        odd = next((row for row in rows if not _possible_orders([row.order], options)), rows[0])
        raise UsageError(
            f"{odd.position}: in this conversation, the order column holds something other than all numbers or all "
            "times. Name another with --order-column, or keep the file's order with --order-column none."
        )
    if len(orders) > 1:
        raise UsageError(
            f"{rows[0].position}: in this conversation, the order column can be read in two ways. For dates, give "
            "--date-order day-first or month-first; write numbers without thousands separators."
        )
    order = orders.pop()
    if not all(cells) and order != tuple(range(len(rows))):
        blank = rows[cells.index("")]
        raise UsageError(
            f"{blank.position}: this row has no place, as its cell in the order column is blank. Fill it in."
        )
    return [rows[index] for index in order]


def iso_time(text: str) -> datetime:
    return with_zone(datetime.fromisoformat(text.removesuffix(" UTC")))


def with_zone(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _possible_orders(cells: Sequence[str], options: ReadOptions) -> set[tuple[int, ...]]:
    day_first = [options.date_order == "day-first"] if options.date_order else [True, False]
    return (
        _orders(cells, [partial(_number, point) for point in NUMBERS])
        or _orders(cells, [iso_time])
        or _orders(cells, [partial(_local_time, first) for first in day_first])
    )


def _orders(cells: Sequence[str], readings: Iterable[Callable[[str], Any]]) -> set[tuple[int, ...]]:
    """The order of the rows under each reading that fits every cell. A blank cell follows the row before it."""
    orders = set()
    for reading in readings:
        key: tuple[Any, ...] = ()
        keys = []
        try:
            for cell in cells:
                key = (reading(cell[:LONGEST_CELL]),) if cell else key
                keys.append(key)
        except ValueError, OverflowError:
            continue
        orders.add(tuple(sorted(range(len(cells)), key=keys.__getitem__)))
    return orders


def _number(point: str, cell: str) -> Decimal:
    if cell.isdecimal():
        return Decimal(cell)
    if not NUMBERS[point].fullmatch(cell):
        raise ValueError
    return Decimal(regex.sub(rf"[^\deE{point}+-]", "", cell).replace(",", "."))


def _local_time(day_first: bool, cell: str) -> datetime:
    """dateutil is slow, but days and clock times each recur, so they are parsed apart where they can be."""
    if parts := DAY_AND_CLOCK.fullmatch(cell):
        return datetime.combine(_parse(day_first, parts["day"]), _parse(False, parts["clock"]).timetz())
    return _parse(day_first, cell)


@lru_cache(maxsize=100_000)  # a day has 86,400 seconds
def _parse(day_first: bool, text: str) -> datetime:
    from dateutil import parser

    year_first = text[:4].isdecimal()
    moment = parser.parse(text, dayfirst=day_first and not year_first, tzinfos=_zone)
    # dateutil swaps day and month when it has to, but a reading must hold for every row.
    lead = DAY_OR_MONTH_FIRST.match(text)
    if lead and int(lead[1]) != (moment.day if day_first else moment.month):
        raise ValueError
    return with_zone(moment)


def _zone(name: str | None, offset: int | None) -> int:
    """A zone's abbreviation is ambiguous, and the same throughout a file, so only an offset counts."""
    return offset or 0
