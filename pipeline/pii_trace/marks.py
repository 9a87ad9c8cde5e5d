"""Decide what is replaced in a record: the annotators' spans, reviewers' edits, known values and repairs."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import regex

from pii_trace.annotate.spread import spread
from pii_trace.entities import link
from pii_trace.outcomes import Draft, Edits
from pii_trace.records import Conversation, Span, Turn, Value


def occurrences(text: str, turns: Sequence[Turn]) -> Iterator[tuple[int, int, int]]:
    """The turn, start and end of each exact occurrence."""
    for index, turn in enumerate(turns):
        start = turn.text.find(text) if text else -1
        while start >= 0:
            yield index, start, start + len(text)
            start = turn.text.find(text, start + len(text))


def covered_by(texts: Iterable[str], turns: Sequence[Turn]) -> Callable[[int, int, int], bool]:
    """A test of whether a turn, start and end lie wholly within an occurrence of one of `texts`."""
    places = sorted(place for text in texts for place in occurrences(text, turns))
    starts = [(turn, start) for turn, start, _ in places]
    reach = list(accumulate(((turn, end) for turn, _, end in places), max))
    return lambda turn, start, end: (
        (count := bisect_right(starts, (turn, start))) > 0 and reach[count - 1] >= (turn, end)
    )


def relevant(edits: Edits, draft: Draft) -> Edits:
    """Without the texts that were called harmless everywhere and do not occur here."""
    if not edits.harmless:
        return edits
    turns = (*draft.source.turns, *draft.working.turns)
    return replace(edits, harmless=tuple(text for text in edits.harmless if any(occurrences(text, turns))))


def with_edits(conversation: Conversation, edits: Edits) -> Conversation:
    """Drop the spans that a reviewer called harmless, relabel, and add a span wherever a marked text stands."""
    spans = _without_harmless(conversation, edits).spans
    for value in edits.marked:
        entities = {span.entity_id for span in spans if conversation.text_of(span) == value.text}
        spans = (
            *(
                replace(span, label=value.label, entity_id=None) if span.entity_id in entities else span
                for span in spans
            ),
            *_literal_spans(value, conversation.turns),
        )
    return replace(conversation, spans=spans)


def mark(conversation: Conversation, extra: Iterable[Value], edits: Edits) -> Conversation:
    """Spread the spans and `extra` to all their forms, and group them into entities."""
    return link(_without_harmless(spread(conversation, extra), edits))


def _without_harmless(conversation: Conversation, edits: Edits) -> Conversation:
    if not edits.harmless:
        return conversation
    harmless = covered_by(edits.harmless, conversation.turns)
    marked = {value.text for value in edits.marked}
    spans = tuple(
        span
        for span in conversation.spans
        if not harmless(span.turn, span.start, span.end) or conversation.text_of(span) in marked
    )
    return replace(conversation, spans=spans)


def _literal_spans(value: Value, turns: Sequence[Turn]) -> list[Span]:
    """Whole words where there are any, so that marking "Ann" leaves "Annual" alone."""
    places = list(occurrences(value.text, turns))
    inside_word = regex.compile(r"(?<=[\p{Lu}\p{Ll}])[\p{Lu}\p{Ll}]|(?<=\d)\d")
    whole = [
        (turn, start, end)
        for turn, start, end in places
        if not inside_word.match(turns[turn].text, start) and not inside_word.match(turns[turn].text, end)
    ]
    return [Span(*place, value.label) for place in whole or places]
