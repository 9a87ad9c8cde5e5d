"""What was found in one text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from pii_trace.detector.gate.passages import Passage, stripped
from pii_trace.detector.transcript import Transcript
from pii_trace.forms.edges import resolve
from pii_trace.records import Role, Span, Turn, Value


@dataclass(eq=False)
class Scanned:
    role: Role
    passage: Passage
    detected: list[Span] = field(default_factory=list)  # as the detector gave them, with labels that merging loses
    spans: list[Span] = field(default_factory=list)  # sorted and disjoint, with the other forms of known values
    sensitive: bool | None = None
    searched: int = 0  # how many of the known values it was searched for

    @property
    def turn(self) -> Turn:
        return Turn(self.role, self.passage.view)

    def value_of(self, span: Span) -> Value:
        return Value(self.passage.view[span.start : span.end], span.label)


def with_finds_of(whole: Scanned, parts: Sequence[Scanned], language: str) -> list[Scanned]:
    """Copies of the parts, each with its share of what was found in them end to end."""
    ends = tuple(accumulate(len(part.passage.view) for part in parts))
    layout = Transcript(whole.passage.view, (0, *ends[:-1]), ends)

    def shares(spans: Iterable[Span]) -> list[list[Span]]:
        by_part: list[list[Span]] = [[] for _ in parts]
        for piece in layout.spans((span.start, span.end, span.label) for span in spans):
            passage = parts[piece.turn].passage
            if passage.view[piece.start : piece.end].strip():
                by_part[piece.turn] += passage.clip([stripped(piece, passage.view)])
        return by_part

    copies = []
    for part, detected, spans in zip(parts, shares(whole.detected), shares(whole.spans), strict=True):
        merged = resolve((replace(span, turn=0) for span in (*part.spans, *spans)), [part.turn], language)
        copies.append(replace(part, detected=[*part.detected, *detected], spans=merged))
    return copies
