"""Count, in one conversation, the hits and the total of each ratio."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from pii_trace.records import Conversation, Label, Span

MATCHES = ("char", "overlap", "containment", "exact", "typed")
MENTION_COUNTS = {"1": 1, "2": 2, "3-5": 5, "6-10": 10, "11+": float("inf")}  # the most in each band
CONSISTENCY_RATIOS = ("consistent", "recurring", "cross_turn", *(f"mentions_{band}" for band in MENTION_COUNTS))
RATIOS = (
    *(f"{match}_{side}" for match in MATCHES for side in ("precision", "recall")),
    *CONSISTENCY_RATIOS,
    "false_alarms",
)

Share = tuple[int, int]  # hits, total
Counts = tuple[Share, ...]  # in the order of RATIOS

NO_SHARES: Counts = ((0, 0),) * (len(RATIOS) - 1)  # of all ratios but false alarms


class Mark(NamedTuple):
    """A span, with its offsets counted from the start of the conversation."""

    start: int
    end: int
    label: Label


class Coverage:
    """The characters of a conversation that some spans mark."""

    def __init__(self, conversation: Conversation, spans: Sequence[Span]) -> None:
        if not all(conversation_holds(conversation, span) for span in spans):
            raise ValueError("a span is out of range")
        self.starts = [0, *accumulate(len(turn.text) for turn in conversation.turns)]
        self.marks = {
            Mark(self.starts[span.turn] + span.start, self.starts[span.turn] + span.end, span.label) for span in spans
        }
        self.places = {(start, end) for start, end, _ in self.marks}
        self.mask = bytearray(self.starts[-1])
        for start, end in self.places:
            self.mask[start:end] = b"\1" * (end - start)

    def marked(self, span: Span) -> int:
        start = self.starts[span.turn]
        return self.mask.count(1, start + span.start, start + span.end)

    def covers(self, span: Span) -> bool:
        return self.marked(span) == span.end - span.start

    def bears_out(self, marks: set[Mark]) -> list[Share]:
        """How far these spans agree with the other side's marks, in each sense of MATCHES."""
        places = {(start, end) for start, end, _ in marks}
        shared = characters = touched = contained = reached = 0
        for start, end in sorted(places):
            marked = self.mask.count(1, start, end)
            touched += marked > 0
            contained += marked == end - start
            if end > reached:  # where marks overlap, a character counts once
                shared += self.mask.count(1, max(start, reached), end)
                characters += end - max(start, reached)
                reached = end
        return [
            (shared, characters),
            (touched, len(places)),
            (contained, len(places)),
            (len(places & self.places), len(places)),
            (len(marks & self.marks), len(marks)),
        ]


class Comparison:
    """One conversation's gold spans beside those predicted for it."""

    def __init__(self, conversation: Conversation, predicted: Sequence[Span]) -> None:
        self.conversation = conversation
        self.gold, self.predicted = Coverage(conversation, conversation.spans), Coverage(conversation, predicted)
        self.labels = {span.label for span in (*conversation.spans, *predicted)}

    def count(self, label: Label | None = None) -> Counts:
        """With a label, only its spans are judged, but against the spans of any label."""
        judged = self.labels & {label} if label else self.labels
        false_alarm = (0, 0) if self.gold.marks else (int(bool(judged)), 1)
        if not judged:
            return (*NO_SHARES, false_alarm)
        precision = self.gold.bears_out({mark for mark in self.predicted.marks if mark.label in judged})
        recall = self.predicted.bears_out({mark for mark in self.gold.marks if mark.label in judged})
        matches = [side for pair in zip(precision, recall, strict=True) for side in pair]
        wanted = [span for span in self.conversation.spans if span.label in judged]
        return (*matches, *self._consistency(wanted), false_alarm)

    def _consistency(self, wanted: Sequence[Span]) -> list[Share]:
        outcomes: dict[str, list[bool]] = defaultdict(list)
        for mentions in identifiers(self.conversation, wanted):
            whole = all(map(self.predicted.covers, mentions))
            for ratio in _ratios_of(mentions):
                outcomes[ratio].append(whole)
        return [(sum(outcomes[ratio]), len(outcomes[ratio])) for ratio in CONSISTENCY_RATIOS]


def identifiers(conversation: Conversation, spans: Iterable[Span]) -> list[list[Span]]:
    """The mentions of each identifier. Without entity ids, spans with the same label and text are one identifier."""
    mentions: defaultdict[object, list[Span]] = defaultdict(list)
    for span in dict.fromkeys(spans):
        mentions[span.entity_id or (span.label, conversation.text_of(span).casefold())].append(span)
    return list(mentions.values())


def conversation_holds(conversation: Conversation, span: Span) -> bool:
    turns = conversation.turns
    return 0 <= span.turn < len(turns) and 0 <= span.start < span.end <= len(turns[span.turn].text)


def _ratios_of(mentions: list[Span]) -> Iterator[str]:
    """The consistency ratios in which an identifier with these mentions counts."""
    yield "consistent"
    if len(mentions) > 1:
        yield "recurring"
    if any(span.turn != mentions[0].turn for span in mentions):
        yield "cross_turn"
    yield next(f"mentions_{band}" for band, most in MENTION_COUNTS.items() if len(mentions) <= most)
