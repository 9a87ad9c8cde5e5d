"""Scores overall, and by language, label and length."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pii_trace.records import LABELS, Conversation, Span
from pii_trace.scoring.metrics import Counts, Scores, count, pool

LENGTHS = ("under 1,000", "1,000 to 10,000", "over 10,000")

Slices = dict[str, dict[str, Scores]]  # by "language", "label" or "length", and then by the slice's name


def score_slices(
    gold: Sequence[Conversation], predicted: Sequence[Sequence[Span]], resamples: int = 0
) -> tuple[Scores, Slices]:
    pairs = list(zip(gold, predicted, strict=True))
    rows = [count(*pair) for pair in pairs]
    used = {span.label for conversation, spans in pairs for span in (*conversation.spans, *spans)}
    groups: dict[str, dict[str, list[Counts]]] = {
        "language": _grouped(rows, map(language_slice, gold), slice_sizes(gold)["language"]),
        "label": {label: [count(*pair, label) for pair in pairs] for label in LABELS if label in used},
        "length": _grouped(rows, map(length_slice, gold), LENGTHS),
    }
    slices = {kind: {name: pool(part, resamples) for name, part in parts.items()} for kind, parts in groups.items()}
    return pool(rows, resamples), slices


def slice_sizes(gold: Sequence[Conversation]) -> dict[str, dict[str, int]]:
    """Conversations for each language and length, and mentions for each label."""
    lengths = Counter(map(length_slice, gold))
    labels = Counter(span.label for conversation in gold for span in conversation.spans)
    return {
        "language": dict(Counter(map(language_slice, gold)).most_common()),
        "label": {label: labels[label] for label in LABELS if labels[label]},
        "length": {name: lengths[name] for name in LENGTHS if lengths[name]},
    }


def language_slice(conversation: Conversation) -> str:
    return conversation.language or "und"


def length_slice(conversation: Conversation) -> str:
    length = conversation.length
    return LENGTHS[(length >= 1000) + (length > 10_000)]


def _grouped(rows: Sequence[Counts], names: Iterable[str], order: Iterable[str]) -> dict[str, list[Counts]]:
    groups = defaultdict(list)
    for row, name in zip(rows, names, strict=True):
        groups[name].append(row)
    return {name: groups[name] for name in order if name in groups}
