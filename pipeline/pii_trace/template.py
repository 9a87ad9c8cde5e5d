"""Take marked values out of a conversation, and put values back in."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pii_trace.records import Conversation, Label, ReleasedSpan, Role, Span, Turn


@dataclass(frozen=True, slots=True)
class Slot:
    """A typed placeholder. It is an object, not text, so text that looks like a placeholder is never taken for one."""

    label: Label
    entity_id: str
    mention: int  # the index of the span that it stands for


@dataclass(frozen=True, slots=True)
class TemplateTurn:
    role: Role
    pieces: tuple[str | Slot, ...]


Template = tuple[TemplateTurn, ...]


def make_template(conversation: Conversation) -> Template:
    """Replace each span by a slot. The spans must be linked: sorted, disjoint and with entity ids."""
    pieces: list[list[str | Slot]] = [[] for _ in conversation.turns]
    cursors = [0] * len(conversation.turns)
    for mention, span in enumerate(conversation.spans):
        if span.entity_id is None or span.start < cursors[span.turn]:
            raise ValueError("spans are not linked")
        before = conversation.turns[span.turn].text[cursors[span.turn] : span.start]
        pieces[span.turn] += [before, Slot(span.label, span.entity_id, mention)]
        cursors[span.turn] = span.end
    return tuple(
        TemplateTurn(turn.role, tuple(piece for piece in [*head, turn.text[cursor:]] if piece))
        for turn, head, cursor in zip(conversation.turns, pieces, cursors, strict=True)
    )


def fill(template: Template, value_of: Callable[[Slot], str]) -> tuple[tuple[Turn, ...], tuple[Span, ...]]:
    """Put a value into each slot. The offsets come from the concatenation itself."""
    turns, spans = [], []
    for index, turn in enumerate(template):
        texts, length = [], 0
        for piece in turn.pieces:
            text = piece if isinstance(piece, str) else value_of(piece)
            if isinstance(piece, Slot):
                spans.append(Span(index, length, length + len(text), piece.label, piece.entity_id))
            texts.append(text)
            length += len(text)
        turns.append(Turn(turn.role, "".join(texts)))
    return tuple(turns), tuple(spans)


def before_fill(
    where: tuple[int, int, int], filled: Sequence[ReleasedSpan], replaced: Sequence[Span]
) -> tuple[int, int, int]:
    """A turn, start and end as they were before the values went in. Part of a value stands for all of it."""
    turn, start, end = where

    def around(offset: int) -> tuple[int, int]:
        count = bisect_left(filled, (turn, offset), key=lambda span: (span.turn, span.start))
        if not count or filled[count - 1].turn != turn:
            return offset, offset
        after, before = filled[count - 1], replaced[count - 1]
        shifted = offset - after.end + before.end
        return (before.start, before.end) if offset < after.end else (shifted, shifted)

    return turn, around(start)[0], around(end)[1]
