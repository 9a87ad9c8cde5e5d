"""Spread values to their other forms, within what a policy hides."""

from collections.abc import Sequence
from dataclasses import replace

from pii_trace.annotate.spread import spread
from pii_trace.detector.gate.policy import Policy
from pii_trace.forms import find_forms
from pii_trace.forms.edges import resolve
from pii_trace.records import Conversation, Span, Value


def hidden_spans(conversation: Conversation, policy: Policy, known: Sequence[Value] = ()) -> list[Span]:
    """Sorted, disjoint spans on every form of the marked and the known values, none with a label that is allowed."""
    spans = spread(conversation, known).spans
    hidden = [span for span in spans if not policy.allows(span.label)]
    if len(hidden) == len(spans):
        return hidden
    # An allowed span may have swallowed a hidden value, as a URL does the key in it. Only another label's can.
    turns, language = conversation.turns, conversation.language or "und"
    values = [*known, *replace(conversation, spans=(*conversation.spans, *hidden)).values()]
    for label in dict.fromkeys(value.label for value in values):
        forms = find_forms([value for value in values if value.label == label], turns, language)
        hidden += (form for form in forms if not policy.allows(form.label))
    return resolve([*conversation.spans, *hidden], turns, language)
