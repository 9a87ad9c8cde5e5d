"""Scores overall, and by language, label and length."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pii_trace.records import LABELS, Conversation, Span
from pii_trace.scoring.counting import Comparison, Counts
from pii_trace.scoring.metrics import Scores, pool

LENGTHS = ("under 1,000", "1,000 to 10,000", "over 10,000")

Slices = dict[str, dict[str, Scores]]  # by "language", "label" or "length", and then by the slice's name


def score_slices(
    gold: Sequence[Conversation], predicted: Sequence[Sequence[Span]], resamples: int = 0
) -> tuple[Scores, Slices]:
    used = {span.label for spans in (*(each.spans for each in gold), *predicted) for span in spans}
    labels = [label for label in LABELS if label in used]
    overall: Counter[Counts] = Counter()
    sliced: defaultdict[tuple[str, str], Counter[Counts]] = defaultdict(Counter)
    for conversation, spans in zip(gold, predicted, strict=True):
        comparison = Comparison(conversation, spans)
        counts = comparison.count()
        overall[counts] += 1
        sliced["language", _language(conversation)][counts] += 1
        sliced["length", _length(conversation)][counts] += 1
        for label in labels:
            sliced["label", label][comparison.count(label)] += 1
    sizes = slice_sizes(gold)
    names: dict[str, Iterable[str]] = {**sizes, "label": labels}  # a label may occur in the predictions only
    slices = {kind: {name: pool(sliced[kind, name], resamples) for name in names[kind]} for kind in names}
    return pool(overall, resamples), slices


def slice_sizes(gold: Sequence[Conversation]) -> dict[str, dict[str, int]]:
    """Conversations for each language and length, and mentions for each label."""
    lengths = Counter(map(_length, gold))
    labels = Counter(span.label for conversation in gold for span in conversation.spans)
    return {
        "language": dict(Counter(map(_language, gold)).most_common()),
        "label": {label: labels[label] for label in LABELS if labels[label]},
        "length": {name: lengths[name] for name in LENGTHS if lengths[name]},
    }


def _language(conversation: Conversation) -> str:
    return conversation.language or "und"


def _length(conversation: Conversation) -> str:
    short, middle, long = LENGTHS
    length = conversation.length
    return short if length < 1000 else middle if length <= 10_000 else long
