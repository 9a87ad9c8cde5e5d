"""A detector's worst mistakes, in context. These quote the gold, so they go on the page and nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from pii_trace.records import Conversation, Label, Span
from pii_trace.scoring.counting import Coverage, identifiers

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


class Fault(NamedTuple):
    """An identifier on which the two sides disagree."""

    conversation: Conversation
    others: Sequence[Span]  # the other side's spans
    wrong: list[Span]
    mentions: int
    characters: int  # of the wrong mentions, that the other side leaves unmarked


def worst_misses(gold: Sequence[Conversation], predicted: Sequence[Sequence[Span]]) -> list[Mistake]:
    """The identifiers with the most mentions left wholly or partly unmarked."""
    return _worst(gold, [each.spans for each in gold], predicted, partly=True)


def worst_false_marks(gold: Sequence[Conversation], predicted: Sequence[Sequence[Span]]) -> list[Mistake]:
    """The values most often marked where the gold has nothing."""
    return _worst(gold, predicted, [each.spans for each in gold], partly=False)


def _worst(
    gold: Sequence[Conversation], judged: Sequence[Sequence[Span]], others: Sequence[Sequence[Span]], partly: bool
) -> list[Mistake]:
    """One for each conversation and each value, so that a single hard case does not fill the list."""
    faults = filter(None, (_worst_fault(*sides, partly) for sides in zip(gold, judged, others, strict=True)))
    by_value: dict[str, Fault] = {}
    for fault in sorted(faults, key=_weight, reverse=True):
        by_value.setdefault(fault.conversation.text_of(fault.wrong[0])[:LONGEST_SHOWN].casefold(), fault)
    return [_in_context(fault) for fault in list(by_value.values())[:MOST_SHOWN]]


def _worst_fault(
    conversation: Conversation, spans: Sequence[Span], others: Sequence[Span], partly: bool
) -> Fault | None:
    if not spans:
        return None
    coverage, faults = Coverage(conversation, others), []
    is_right = coverage.covers if partly else coverage.marked
    for mentions in identifiers(conversation, spans):
        if wrong := [span for span in mentions if not is_right(span)]:
            characters = sum(span.end - span.start - coverage.marked(span) for span in wrong)
            faults.append(Fault(conversation, others, wrong, len(mentions), characters))
    return max(faults, key=_weight, default=None)


def _weight(fault: Fault) -> tuple[int, int]:
    return len(fault.wrong), fault.characters


def _in_context(fault: Fault) -> Mistake:
    conversation, span = fault.conversation, fault.wrong[0]
    coverage = Coverage(conversation, fault.others)
    text, offset = conversation.turns[span.turn].text, coverage.starts[span.turn]
    end = min(span.end, span.start + LONGEST_SHOWN)
    runs = groupby(range(span.start, end), key=lambda index: bool(coverage.mask[offset + index]))
    return Mistake(
        conversation.id,
        span.label,
        len(fault.wrong),
        fault.mentions,
        before="…" * (span.start > CONTEXT) + text[max(0, span.start - CONTEXT) : span.start],
        pieces=[(marked, "".join(text[index] for index in run)) for marked, run in runs],
        after="…" if end < span.end else text[end : end + CONTEXT] + "…" * (end + CONTEXT < len(text)),
    )
