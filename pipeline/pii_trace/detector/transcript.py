"""A conversation as the one text that a model reads, and spans carried between the two."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pii_trace.records import Label, Span, Turn

SEPARATOR = "\n"


@dataclass(frozen=True, slots=True)
class Transcript:
    text: str
    starts: tuple[int, ...]  # where each turn's own text starts and ends
    ends: tuple[int, ...]

    def spans(self, found: Iterable[tuple[int, int, Label] | tuple[int, int, Label, float]]) -> list[Span]:
        """Spans within turns. One that crosses turns is cut, and the role prefixes are left out."""
        spans = []
        for item in found:
            start, end, label = item[:3]
            for turn in range(bisect_right(self.ends, start), bisect_right(self.starts, end - 1)):
                origin = self.starts[turn]
                left, right = max(start, origin), min(end, self.ends[turn])
                if left < right:
                    spans.append(Span(turn, left - origin, right - origin, label))
        return spans

    def place(self, span: Span) -> tuple[int, int, Label]:
        """Where a turn's span lies in the text."""
        return self.starts[span.turn] + span.start, self.starts[span.turn] + span.end, span.label


def transcribe(turns: Sequence[Turn]) -> Transcript:
    lines, starts, ends = [], [], []
    position = 0
    for turn in turns:
        lines.append(f"{turn.role}: {turn.text}")
        ends.append(position + len(lines[-1]))
        starts.append(ends[-1] - len(turn.text))
        position = ends[-1] + len(SEPARATOR)
    return Transcript(SEPARATOR.join(lines), tuple(starts), tuple(ends))


def system_prompt_length(text: str) -> int:
    """The characters of a transcript before its first spoken turn, if it opens with a system turn."""
    if not text.startswith("system: "):
        return 0
    spoken = (text.find(f"{SEPARATOR}{role}: ") for role in ("user", "assistant"))
    return min((position + len(SEPARATOR) for position in spoken if position >= 0), default=0)
