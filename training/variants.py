"""Copies of the training chats that differ in what should not matter."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from pii_trace.entities import link
from pii_trace.records import Conversation, Span, Turn
from pii_trace.template import fill, make_template
from pii_trace.values import draw_values
from training.chats import file_of

RUN_LENGTHS = (1, 1, 1, 2, 4)  # chats in one copy: people change the subject
LINE = re.compile(r".+")


def variants(chats: Sequence[Conversation], seed: int) -> Iterator[Conversation]:
    """Each chat once, alone or in a run with others of its file and language."""
    for kind, alike in groupby(sorted(chats, key=_kind), _kind):
        rng = random.Random(f"{kind} {seed}")
        varied = [_varied(chat, rng) for chat in alike]
        rng.shuffle(varied)
        while varied:
            length = rng.choice(RUN_LENGTHS)
            yield _joined(varied[:length])
            del varied[:length]


def excerpts(chats: Sequence[Conversation]) -> Iterator[Conversation]:
    """A line or two of each personal chat, alone: a name with nothing around to explain it is most often private."""
    for chat in (chat for chat in chats if chat.spans):
        rng = random.Random(chat.id)
        varied = _varied(chat, rng)
        lines = [(index, *line.span()) for index, turn in enumerate(varied.turns) for line in LINE.finditer(turn.text)]
        for index, start, end in rng.sample(lines, min(2, len(lines))):
            spans = (span for span in varied.spans if span.turn == index and span.start < end and span.end > start)
            yield replace(
                varied,
                turns=(Turn("user", varied.turns[index].text[start:end]),),
                spans=tuple(
                    Span(0, max(span.start - start, 0), min(span.end, end) - start, span.label) for span in spans
                ),
            )


def _kind(chat: Conversation) -> tuple[str, str]:
    return file_of(chat), chat.language or ""


def _varied(chat: Conversation, rng: random.Random) -> Conversation:
    """With other values. Some lose the user's capitals, and some the last reply, which gives names away."""
    if chat.spans:
        linked = link(chat)
        values = draw_values(linked, rng, realistic=rng.random() < 0.8)  # the auditor reads the other sort
        turns, spans = fill(make_template(linked), lambda slot: values[slot.mention])
        chat = replace(chat, turns=turns, spans=spans)
    if rng.random() < 0.3:
        chat = replace(chat, turns=tuple(map(_without_capitals, chat.turns)))
    last = len(chat.turns) - 1
    if rng.random() < 0.3 and last and chat.turns[last].role == "assistant":
        chat = replace(chat, turns=chat.turns[:last], spans=tuple(span for span in chat.spans if span.turn < last))
    return chat


def _without_capitals(turn: Turn) -> Turn:
    small = turn.text.lower()
    return Turn(turn.role, small) if turn.role == "user" and len(small) == len(turn.text) else turn


def _joined(chats: Sequence[Conversation]) -> Conversation:
    turns: list[Turn] = []
    spans: list[Span] = []
    for chat in chats:
        spans += (replace(span, turn=span.turn + len(turns)) for span in chat.spans)
        turns += chat.turns
    return replace(chats[0], turns=tuple(turns), spans=tuple(spans))
