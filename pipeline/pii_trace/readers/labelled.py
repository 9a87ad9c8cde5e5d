"""Conversations that come with spans: our own records and releases, and the public PII-TRACE layout.

Their text is kept exactly, and so is every turn of a record, because the spans point into them.
"""

from collections.abc import Iterator, Sequence
from types import UnionType
from typing import Any

from pii_trace.readers.chats import SPEAKERS, Item, Malformed, role_of
from pii_trace.readers.options import ReadOptions
from pii_trace.records import LABELS, Conversation, Span, Turn


def is_pii_trace(item: Item) -> bool:
    turns = item.get("turns")
    return isinstance(turns, list) and any(isinstance(turn, dict) and turn.keys() & SPEAKERS for turn in turns[:1])


def read_record(item: Item, options: ReadOptions) -> Iterator[Conversation]:
    turns = tuple(Turn(role_of(turn["role"], options), _field(turn, "text", str)) for turn in item["turns"])
    yield _conversation(item, turns, [read_span(span, turns) for span in item.get("spans") or ()])


def read_pii_trace(item: Item, options: ReadOptions) -> Iterator[Conversation]:
    exchanges = sorted(item["turns"], key=lambda exchange: exchange["turn"])
    if len({exchange["turn"] for exchange in exchanges}) < len(exchanges):
        raise Malformed("two turns have the same number")
    said = {(pair["turn"], side): _field(pair, side, str) for pair in exchanges for side in SPEAKERS if pair.get(side)}
    turns = tuple(Turn(side, text) for (_, side), text in said.items())
    index = {place: number for number, place in enumerate(said)}
    spans = [
        read_span({**span, "turn": index.get((span["turn"], span["source"]), -1)}, turns)
        for span in item.get("spans") or ()
    ]
    yield _conversation(item, turns, spans)


def read_span(span: Item, turns: Sequence[Turn]) -> Span:
    turn, start, end = (_offset(span, key) for key in ("turn", "start", "end"))
    if not (0 <= turn < len(turns) and 0 <= start < end <= len(turns[turn].text)):
        raise Malformed("a span is out of range")
    if span.get("text") not in (None, turns[turn].text[start:end]):
        raise Malformed("a span's text is not what its offsets cover (they count code points, end excluded)")
    if span.get("label") not in LABELS:
        raise Malformed(f"a span's label is not one of {', '.join(LABELS)}")
    return Span(turn, start, end, span["label"], text_id(span.get("entity_id")))


def text_id(value: object) -> str | None:
    return None if value in (None, "") else str(value)


def _conversation(item: Item, turns: tuple[Turn, ...], spans: list[Span]) -> Conversation:
    return Conversation(
        id=text_id(item.get("id")) or "",
        turns=turns,
        language=_field(item, "language", str) if item.get("language") else None,
        spans=tuple(spans),
        sensitive=_field(item, "sensitive", bool | None),
        group=text_id(item.get("group")),
    )


def _offset(span: Item, key: str) -> int:
    """A whole number, also as data frames write it: 5.0."""
    value = span.get(key)
    try:
        if value is not None and not isinstance(value, bool) and int(value) == float(value):
            return int(value)
    except TypeError, ValueError, OverflowError:
        pass
    raise Malformed(f'a span\'s "{key}" is missing or not a whole number')


def _field(item: Item, key: str, kind: type | UnionType) -> Any:
    if not isinstance(item.get(key), kind):
        raise Malformed(f'"{key}" is missing or has the wrong type')
    return item.get(key)
