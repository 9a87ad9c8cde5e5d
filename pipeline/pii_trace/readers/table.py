"""One row per message, in CSV, TSV, Parquet or JSON."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from pii_trace.errors import UsageError
from pii_trace.readers.chats import (
    Item,
    Malformed,
    Message,
    Piece,
    known_role,
    message,
    plain_name,
    role_of,
    up_to_limit,
)
from pii_trace.readers.options import ReadOptions
from pii_trace.readers.ordering import in_order

COLUMNS = {  # in order of preference
    "conversation": ("conversation_id", "thread_id", "chat_id", "session_id", "conversation"),
    "role": ("role", "sender", "author", "speaker"),
    "text": ("content", "text", "message", "body"),
    "order": ("turn", "index", "timestamp", "created_at"),
}
NONE = "none"  # in place of a column's name


def is_row(item: Item, options: ReadOptions) -> bool:
    return _missing_columns(tuple(item), options) == 0


def is_nearly_row(item: Item, options: ReadOptions) -> bool:
    """`read_row` then names the column that is missing."""
    return _missing_columns(tuple(item), options) == 1 or any(
        _chosen(column, options) and found for column, found in _candidates(tuple(item), options).items()
    )


def has_known_role(item: Item, options: ReadOptions) -> bool:
    return any(known_role(item[name], options) for name in _candidates(tuple(item), options)["role"])


def read_row(item: Item, options: ReadOptions) -> Iterator[Piece]:
    conversation, role, text, order = (
        "" if name is None or item[name] is None else item[name] for name in _columns(tuple(item), options)
    )
    key = "conversation" if options.conversation_column == NONE else str(conversation).strip()
    if not key:
        raise Malformed("no conversation id")
    if isinstance(text, dict | list | bytes):
        raise Malformed("the message is not text")
    yield Piece(key, str(order).strip(), [message(role_of(role, options), str(text))])


def join_rows(pieces: Iterable[Piece], options: ReadOptions) -> Iterator[Message]:
    rows = list(up_to_limit(pieces, lambda row: row.messages[0].kept_length(options)))
    return (row.messages[0] for row in in_order(rows, options))


def _chosen(column: str, options: ReadOptions) -> str | None:
    chosen: str | None = getattr(options, f"{column}_column")
    return chosen


@lru_cache(maxsize=64)
def _missing_columns(names: tuple[str, ...], options: ReadOptions) -> int:
    needed = ("role", "text") if options.conversation_column == NONE else ("conversation", "role", "text")
    return sum(not _candidates(names, options)[column] for column in needed)


@lru_cache(maxsize=64)
def _candidates(names: tuple[str, ...], options: ReadOptions) -> dict[str, list[str]]:
    found = {}
    for column, usual in COLUMNS.items():
        chosen = _chosen(column, options)
        wanted = map(plain_name, [chosen] if chosen else usual)
        found[column] = [name for plain in wanted for name in names if plain_name(name) == plain]
    return found


@lru_cache(maxsize=64)
def _columns(names: tuple[str, ...], options: ReadOptions) -> list[str | None]:
    columns: list[str | None] = []
    for column, found in _candidates(names, options).items():
        chosen = _chosen(column, options)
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
