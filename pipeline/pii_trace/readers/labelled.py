"""Conversations that come with spans: our own records and releases, and the public PII-TRACE layout.

Their text is kept exactly, and so is every turn of a record, because the spans point into them.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from pii_trace.readers.chats import Item, Malformed, role_of
from pii_trace.readers.options import ReadOptions
from pii_trace.records import LABELS, Conversation, Role, Span, Turn

SIDES: tuple[Role, ...] = ("user", "assistant")


def is_pii_trace(item: Item) -> bool:
    turns = item.get("turns")
    return isinstance(turns, list) and any(isinstance(turn, dict) and turn.keys() & SIDES for turn in turns[:1])


def read_record(item: Item, options: ReadOptions) -> Iterator[Conversation]:
    turns = tuple(Turn(role_of(turn["role"], options), _typed(turn["text"], str)) for turn in item["turns"])
    yield _conversation(item, turns, [read_span(span, turns) for span in item.get("spans") or ()])


def read_pii_trace(item: Item, options: ReadOptions) -> Iterator[Conversation]:
    exchanges = sorted(item["turns"], key=lambda exchange: exchange["turn"])
    if len({exchange["turn"] for exchange in exchanges}) < len(exchanges):
        raise Malformed("two turns have the same number")
    said = {(pair["turn"], side): _typed(pair[side], str) for pair in exchanges for side in SIDES if pair.get(side)}
    turns = tuple(Turn(side, text) for (_, side), text in said.items())
    index = {place: number for number, place in enumerate(said)}
    spans = [
        read_span({**span, "turn": index.get((span["turn"], span["source"]), -1)}, turns)
        for span in item.get("spans") or ()
    ]
    yield _conversation(item, turns, spans)


def read_span(span: Item, turns: Sequence[Turn]) -> Span:
    turn, start, end = (_offset(span[key]) for key in ("turn", "start", "end"))
    if not (0 <= turn < len(turns) and 0 <= start < end <= len(turns[turn].text)):
        raise Malformed("a span is out of range")
    if span.get("text") not in (None, turns[turn].text[start:end]):
        raise Malformed("a span's text is not what its offsets cover (they count code points, end excluded)")
    if span["label"] not in LABELS:
        raise Malformed(f"a span's label is not one of {', '.join(LABELS)}")
    return Span(turn, start, end, span["label"], text_id(span.get("entity_id")))


def text_id(value: object) -> str | None:
    return None if value in (None, "") else str(value)


def _conversation(item: Item, turns: tuple[Turn, ...], spans: list[Span]) -> Conversation:
    return Conversation(
        id=text_id(item.get("id")) or "",
        turns=turns,
        language=_typed(item.get("language") or None, str | None),
        spans=tuple(spans),
        sensitive=_typed(item.get("sensitive"), bool | None),
        group=text_id(item.get("group")),
    )


def _offset(value: Any) -> int:
    """A whole number, also as data frames write it: 5.0."""
    if isinstance(value, bool) or int(value) != float(value):
        raise Malformed("a span's offset is not a whole number")
    return int(value)


def _typed(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise Malformed("a field has the wrong type")
    return value
