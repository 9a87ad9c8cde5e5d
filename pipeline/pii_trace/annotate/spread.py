"""Spread each marked value to all its other forms, so that one marked mention is enough."""

from collections.abc import Iterable
from dataclasses import replace

from pii_trace.forms import find_forms
from pii_trace.forms.edges import resolve, sound_edges
from pii_trace.forms.neighbours import whole_name
from pii_trace.records import Conversation, Span, Value

ROUNDS = 4  # a form can reveal another: a name an email address, and that a handle


def spread(conversation: Conversation, extra: Iterable[Value] = ()) -> Conversation:
    """The conversation with sound, sorted and disjoint spans on every form of its marked values and of `extra`."""
    turns, language = conversation.turns, conversation.language or "und"
    spans = [sound for span in conversation.spans for sound in sound_edges(span, turns[span.turn], language)]
    spans = resolve(spans, turns, language)
    values = dict.fromkeys(extra)
    searched = 0
    widened: set[Span] = set()
    for _ in range(ROUNDS):
        fresh = [span for span in spans if span not in widened]
        widened.update(fresh)
        wider = [more for span in fresh for more in whole_name(span, turns[span.turn], language) if more != span]
        spans = resolve([*spans, *wider], turns, language) if wider else spans
        values |= dict.fromkeys(replace(conversation, spans=tuple(spans)).values())
        if len(values) == searched:
            break
        searched = len(values)
        # A mark keeps its own label against a form found in the same place.
        marked = set(map(_place, spans))
        found = [span for span in find_forms(values, turns, language) if _place(span) not in marked]
        spans = resolve([*spans, *found], turns, language)
    return replace(conversation, spans=tuple(spans))


def _place(span: Span) -> tuple[int, int, int]:
    return span.turn, span.start, span.end
