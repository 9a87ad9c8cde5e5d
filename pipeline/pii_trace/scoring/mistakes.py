"""A detector's worst mistakes, in context. These quote the gold, so they go on the page and nowhere else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pii_trace.records import Conversation, Label, Span
from pii_trace.scoring.metrics import Coverage, identifiers

MOST_SHOWN = 8
CONTEXT = 70
LONGEST_SHOWN = 160


@dataclass(frozen=True, slots=True)
class Mistake:
    conversation: str
    label: Label
    wrong: int  # mentions of this identifier
    mentions: int
    before: str
    pieces: list[tuple[bool, str]]  # the first wrong mention, cut where the other side starts or stops marking it
    after: str


def worst_misses(gold: Sequence[Conversation], predicted: Sequence[Sequence[Span]]) -> list[Mistake]:
    """The identifiers with the most mentions left wholly or partly unmarked."""
    return _worst(gold, [each.spans for each in gold], predicted, partly=True)


def worst_false_marks(gold: Sequence[Conversation], predicted: Sequence[Sequence[Span]]) -> list[Mistake]:
    """The values most often marked where the gold has nothing."""
    return _worst(gold, predicted, [each.spans for each in gold], partly=False)


def _worst(
    gold: Sequence[Conversation], judged: Sequence[Sequence[Span]], others: Sequence[Sequence[Span]], partly: bool
) -> list[Mistake]:
    def candidates() -> Iterator[tuple[tuple[int, int], Mistake]]:
        """One for each conversation, so that a single hard conversation does not fill the list."""
        for conversation, spans, other in zip(gold, judged, others, strict=True):
            coverage = Coverage(conversation, other)
            faults = [
                ((len(wrong), sum(span.end - span.start - coverage.marked(span) for span in wrong)), wrong, mentions)
                for mentions in identifiers(conversation, spans)
                if (wrong := [s for s in mentions if not (coverage.covers(s) if partly else coverage.marked(s))])
            ]
            if faults:
                weight, wrong, mentions = max(faults, key=lambda fault: fault[0])
                yield weight, _mistake(conversation, wrong, len(mentions), coverage)

    by_value: dict[str, Mistake] = {}
    for _, mistake in sorted(candidates(), key=lambda pair: pair[0], reverse=True):
        by_value.setdefault("".join(text for _, text in mistake.pieces).casefold(), mistake)
    return list(by_value.values())[:MOST_SHOWN]


def _mistake(conversation: Conversation, wrong: list[Span], mentions: int, coverage: Coverage) -> Mistake:
    span = wrong[0]
    text, offset = conversation.turns[span.turn].text, coverage.starts[span.turn]
    end = min(span.end, span.start + LONGEST_SHOWN)
    runs = groupby(range(span.start, end), key=lambda index: bool(coverage.mask[offset + index]))
    return Mistake(
        conversation.id,
        span.label,
        len(wrong),
        mentions,
        before="…" * (span.start > CONTEXT) + text[max(0, span.start - CONTEXT) : span.start],
        pieces=[(marked, "".join(text[index] for index in run)) for marked, run in runs],
        after="…" if end < span.end else text[end : end + CONTEXT] + "…" * (end + CONTEXT < len(text)),
    )
