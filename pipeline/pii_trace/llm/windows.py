"""Show a long conversation to a model in overlapping windows, and in smaller ones if those do not fit."""

import math
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from pii_trace.llm.calls import TooLong, count_tokens
from pii_trace.llm.loop import together
from pii_trace.records import Turn

TURN_OVERHEAD = 60  # characters of framing around each turn
OVERLAP_SHARE = 0.1
LEAST_OVERLAP = 120  # characters: room for an identifier and the words that introduce it
SMALLEST_WINDOW = 600
WORD_REACH = 40  # how far an edge moves to get out of a word


class Excerpt(NamedTuple):
    turn: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Window:
    """A stretch of a conversation, as if its turns lay end to end, each followed by its framing."""

    turns: Sequence[Turn]
    offsets: Sequence[int]
    start: int
    end: int

    @property
    def divisible(self) -> bool:
        return self.end - self.start > SMALLEST_WINDOW

    def divide(self, parts: int) -> list[Window]:
        """Overlapping parts, without those that hold no text."""
        step = (self.end - self.start) / parts
        margin = round(max(step * OVERLAP_SHARE, LEAST_OVERLAP) / 2)
        edges = [self.start + round(step * part) for part in range(parts + 1)]
        windows = (
            Window(self.turns, self.offsets, max(start - margin, self.start), min(end + margin, self.end))
            for start, end in pairwise(edges)
        )
        return [window for window in windows if any(window.excerpts())]

    def excerpts(self) -> Iterator[Excerpt]:
        """The part of each turn that is in the window, widened to whole words."""
        for index in range(bisect_right(self.offsets, self.start) - 1, bisect_right(self.offsets, self.end - 1)):
            text, offset = self.turns[index].text, self.offsets[index]
            start, end = max(self.start - offset, 0), min(self.end - offset, len(text))
            if text[start:end].strip():
                before = text.rfind(" ", max(start - WORD_REACH, 0), start)
                after = text.find(" ", end, end + WORD_REACH)
                yield Excerpt(index, start if before < 0 else before + 1, end if after < 0 else after)


def windows_of(turns: Sequence[Turn], most_tokens: int) -> list[Window]:
    """Equal windows of at most about `most_tokens`; none where there is no text."""
    offsets = list(accumulate((len(turn.text) + TURN_OVERHEAD for turn in turns), initial=0))
    whole = Window(turns, offsets, 0, offsets[-1])
    tokens = sum(count_tokens(turn.text) + TURN_OVERHEAD // 4 for turn in turns)
    parts = 1 if tokens <= most_tokens else math.ceil(tokens * (1 + OVERLAP_SHARE) / most_tokens)
    return whole.divide(parts)


async def ask_each[T](windows: Sequence[Window], ask: Callable[[Window], Awaitable[T]]) -> list[tuple[Window, T]]:
    """Every window with its answer. One that proves too long is asked about in halves."""

    async def ask_or_divide(window: Window) -> list[tuple[Window, T]]:
        try:
            return [(window, await ask(window))]
        except TooLong:
            return await ask_each(window.divide(2), ask)

    return [answer for answers in await together(map(ask_or_divide, windows)) for answer in answers]
