"""One row per message, in CSV, TSV, Parquet or JSON."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

import regex

from pii_trace.errors import UsageError
from pii_trace.readers.chats import Item, Malformed, Message, Piece, message, plain_name, role_of, up_to_limit
from pii_trace.readers.options import ReadOptions

COLUMNS = {  # in order of preference
    "conversation": ("conversation_id", "thread_id", "chat_id", "session_id", "conversation"),
    "role": ("role", "sender", "author", "speaker"),
    "text": ("content", "text", "message", "body"),
    "order": ("turn", "index", "timestamp", "created_at"),
}
NUMBER = r"[+-]?(?:\d++|\d{{1,3}}(?:[{group}' \xa0\u202f]\d{{3}})++)(?:[{point}]\d++)?(?:[eE][+-]?\d{{1,3}})?"
NUMBERS = {point: regex.compile(NUMBER.format(point=point, group=group)) for point, group in (".,", ",.")}
LONGEST_ORDER = 100
NONE = "none"  # in place of a column's name


def is_row(item: Item, options: ReadOptions) -> bool:
    return _columns_found(item, options) == 3


def is_nearly_row(item: Item, options: ReadOptions) -> bool:
    """`read_row` then names the column that is missing."""
    return _columns_found(item, options) == 2 or any(
        getattr(options, f"{column}_column") and found for column, found in _candidates(tuple(item), options).items()
    )


def read_row(item: Item, options: ReadOptions) -> Iterator[Piece]:
    conversation, role, text, order = (
        "" if name is None or item[name] is None else item[name] for name in _columns(tuple(item), options)
    )
    if options.conversation_column == NONE:
        conversation = "conversation"
    if not (key := str(conversation).strip()):
        raise Malformed("no conversation id")
    if isinstance(text, dict | list):
        raise Malformed("the message is not text")
    yield Piece(key, str(order).strip(), [message(role_of(role, options), str(text))])


def join_rows(pieces: Iterable[Piece], options: ReadOptions) -> Iterator[Message]:
    """The rows' messages in order. Where numbers or dates can be read in two ways, both must give the same order."""
    rows = list(up_to_limit(pieces, lambda row: row.messages[0].kept_length(options)))
    cells = [row.order for row in rows]
    orders = _orders(cells, [partial(_number, point) for point in NUMBERS])
    orders = orders or _orders(cells, [lambda cell: _instant(datetime.fromisoformat(cell))])
    day_first = [options.date_order == "day-first"] if options.date_order else [True, False]
    orders = orders or _orders(cells, [partial(_date, first) for first in day_first])
    if not orders:
        raise UsageError(
            "the order column holds something other than all numbers or all times. "
            "Name another with --order-column, or keep the file's order with --order-column none."
        )
    if len(orders) > 1:
        raise UsageError(
            "the order column can be read in two ways. For dates, give --date-order day-first or month-first; "
            "write numbers without thousands separators."
        )
    order = orders.pop()
    if not all(cells) and order != tuple(range(len(rows))):
        raise UsageError("a row has no place, as its cell in the order column is blank. Fill it in.")
    return (said for index in order for said in rows[index].messages)


def _orders(cells: Sequence[str], readings: Iterable[Callable[[str], Any]]) -> set[tuple[int, ...]]:
    """The order of the rows under each reading that fits every cell. A blank cell follows the row before it."""
    orders = set()
    for reading in readings:
        keys: list[tuple[Any, ...]] = [()]
        try:
            for cell in cells:
                keys.append((reading(cell[:LONGEST_ORDER]),) if cell else keys[-1])
        except (ValueError, OverflowError):
            continue
        orders.add(tuple(sorted(range(len(cells)), key=keys[1:].__getitem__)))
    return orders


def _number(point: str, cell: str) -> Decimal:
    if cell.isdecimal():
        return Decimal(cell)
    if not NUMBERS[point].fullmatch(cell):
        raise ValueError
    return Decimal(regex.sub(rf"[^\deE{point}+-]", "", cell).replace(",", "."))


def _date(day_first: bool, cell: str) -> datetime:
    from dateutil import parser

    year_first = cell[:4].isdecimal()
    moment = parser.parse(cell, dayfirst=day_first and not year_first, tzinfos=_zone)
    # dateutil swaps day and month when it has to, but a reading must hold for every row.
    if (lead := regex.match(r"(\d\d?)[./-]\d\d?[./-]", cell)) and int(lead[1]) != (
        moment.day if day_first else moment.month
    ):
        raise ValueError
    return _instant(moment)


def _zone(name: str | None, offset: int | None) -> int:
    """A zone's abbreviation is ambiguous, and the same throughout a file, so only an offset counts."""
    return offset or 0


def _instant(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _columns_found(item: Item, options: ReadOptions) -> int:
    found = _candidates(tuple(item), options)
    return (
        bool(found["conversation"] or options.conversation_column == NONE) + bool(found["role"]) + bool(found["text"])
    )


@lru_cache(maxsize=64)
def _candidates(names: tuple[str, ...], options: ReadOptions) -> dict[str, list[str]]:
    found = {}
    for column, usual in COLUMNS.items():
        chosen = getattr(options, f"{column}_column")
        wanted = map(plain_name, [chosen] if chosen else usual)
        found[column] = [name for plain in wanted for name in names if plain_name(name) == plain]
    return found


@lru_cache(maxsize=64)
def _columns(names: tuple[str, ...], options: ReadOptions) -> list[str | None]:
    columns: list[str | None] = []
    for column, found in _candidates(names, options).items():
        chosen = getattr(options, f"{column}_column")
        optional = (column, chosen) in (("order", None), ("order", NONE), ("conversation", NONE))
        if not found and not optional:
            expected = f'"{chosen}"' if chosen else " or ".join(COLUMNS[column])
            whole = ", or give none there if the file is one conversation" if column == "conversation" else ""
            raise UsageError(f"no {column} column ({expected}). Name it with --{column}-column{whole}.")
        if len(found) > 1 and plain_name(found[0]) == plain_name(found[1]):
            raise UsageError(f'two columns are called "{found[0]}". Rename one.')
        if len(found) > 1 and column == "text":
            raise UsageError(f'both "{found[0]}" and "{found[1]}" could be the text. Choose with --text-column.')
        columns.append(found[0] if found else None)
    return columns
