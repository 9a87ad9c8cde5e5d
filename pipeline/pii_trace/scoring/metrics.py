"""The metrics. Each is a ratio of counts pooled over conversations, or the F1 of two such ratios."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from pii_trace.records import Conversation, Label, Span

MATCHES = ("char", "overlap", "containment", "exact", "typed")
MENTION_COUNTS = {"1": (1, 1), "2": (2, 2), "3-5": (3, 5), "6-10": (6, 10), "11+": (11, float("inf"))}
RATIOS = (
    *(f"{match}_{side}" for match in MATCHES for side in ("precision", "recall")),
    "consistent",
    "recurring",
    "cross_turn",
    *(f"mentions_{band}" for band in MENTION_COUNTS),
    "false_alarms",
)
BOOTSTRAP_CELLS = 4_000_000  # the most resampling weights held in memory at once

Counts = NDArray[np.float64]  # [..., ratio, (hits, total)], the ratios in the order of RATIOS

NOTHING: Counts = np.zeros((len(RATIOS), 2))
RIGHTLY_UNMARKED: Counts = np.array([(0, ratio == "false_alarms") for ratio in RATIOS], dtype=np.float64)


@dataclass(frozen=True, slots=True)
class Score:
    value: float | None  # None when there was nothing to count
    interval: tuple[float, float] | None = None  # 95%
    hits: int | None = None  # an F1 has neither hits nor a total
    total: int | None = None


Scores = dict[str, Score]  # for each of RATIOS, and "char_f1" and so on for each of MATCHES


def score(gold: Sequence[Conversation], predicted: Sequence[Sequence[Span]], resamples: int = 0) -> Scores:
    """Score the spans predicted for each conversation. With `resamples`, add bootstrap intervals."""
    return pool([count(*pair) for pair in zip(gold, predicted, strict=True)], resamples)


class Coverage:
    """The characters of a conversation that some spans mark."""

    def __init__(self, conversation: Conversation, spans: Iterable[Span]) -> None:
        self.starts = [0, *accumulate(len(turn.text) for turn in conversation.turns)]
        self.mask = bytearray(self.starts[-1])
        for span in spans:
            if not conversation_holds(conversation, span):
                raise ValueError("a span is out of range")
            start = self.starts[span.turn]
            self.mask[start + span.start : start + span.end] = b"\1" * (span.end - span.start)

    def marked(self, span: Span) -> int:
        start = self.starts[span.turn]
        return self.mask.count(1, start + span.start, start + span.end)

    def covers(self, span: Span) -> bool:
        return self.marked(span) == span.end - span.start

    def shared_with(self, other: "Coverage") -> tuple[int, int]:
        """How many of these characters the other marks too, and how many there are."""
        return (int.from_bytes(self.mask) & int.from_bytes(other.mask)).bit_count(), self.mask.count(1)


def count(gold: Conversation, predicted: Sequence[Span], label: Label | None = None) -> Counts:
    """One conversation's counts. With a label, only its spans are judged, but against the spans of any label."""
    wanted = [span for span in gold.spans if label in (None, span.label)]
    claimed = [span for span in predicted if label in (None, span.label)]
    if not wanted and not claimed:
        return NOTHING if gold.spans else RIGHTLY_UNMARKED
    in_gold, in_predicted = Coverage(gold, gold.spans), Coverage(gold, predicted)
    precision = _agreement(gold, claimed, gold.spans, in_gold)
    recall = _agreement(gold, wanted, predicted, in_predicted)
    found = [(mentions, all(map(in_predicted.covers, mentions))) for mentions in identifiers(gold, wanted)]
    return np.array(
        [
            *(side for pair in zip(precision, recall, strict=True) for side in pair),
            _share(whole for _, whole in found),
            _share(whole for mentions, whole in found if len(mentions) > 1),
            _share(whole for mentions, whole in found if len({span.turn for span in mentions}) > 1),
            *(
                _share(whole for mentions, whole in found if least <= len(mentions) <= most)
                for least, most in MENTION_COUNTS.values()
            ),
            _share([] if gold.spans else [bool(claimed)]),
        ],
        dtype=np.float64,
    )


def identifiers(conversation: Conversation, spans: Iterable[Span]) -> list[list[Span]]:
    """The mentions of each identifier. Without entity ids, spans with the same label and text are one identifier."""
    mentions: defaultdict[object, list[Span]] = defaultdict(list)
    for span in dict.fromkeys(spans):
        mentions[span.entity_id or (span.label, conversation.text_of(span).casefold())].append(span)
    return list(mentions.values())


def pool(rows: Sequence[Counts], resamples: int = 0) -> Scores:
    """Turn the counts of many conversations into scores."""
    # Many conversations have the same counts, so it is enough to know how often each distinct row occurs.
    occurrences = Counter(row.tobytes() for row in rows)
    distinct = np.frombuffer(b"".join(occurrences)).reshape(len(occurrences), NOTHING.size)
    repeats = np.array(list(occurrences.values()), dtype=np.float64)
    totals = (repeats @ distinct).reshape(NOTHING.shape)
    support = dict(zip(RATIOS, totals.astype(int).tolist(), strict=True))
    samples = _values(_resample(distinct, repeats, resamples)) if resamples and len(rows) > 1 else {}
    return {
        name: Score(None if np.isnan(value) else float(value), _interval(samples.get(name)), *support.get(name, ()))
        for name, value in _values(totals).items()
    }


def conversation_holds(conversation: Conversation, span: Span) -> bool:
    turns = conversation.turns
    return 0 <= span.turn < len(turns) and 0 <= span.start < span.end <= len(turns[span.turn].text)


def _agreement(
    conversation: Conversation, spans: Sequence[Span], others: Sequence[Span], in_others: Coverage
) -> list[tuple[int, int]]:
    """How far the other side bears these spans out, in each sense of MATCHES."""
    if not spans:
        return [(0, 0)] * len(MATCHES)
    places = {(span.turn, span.start, span.end): span for span in spans}
    typed = {(span.turn, span.start, span.end, span.label) for span in spans}
    others_typed = {(span.turn, span.start, span.end, span.label) for span in others}
    return [
        Coverage(conversation, spans).shared_with(in_others),
        _share(in_others.marked(span) > 0 for span in places.values()),
        _share(map(in_others.covers, places.values())),
        (len(places.keys() & {other[:3] for other in others_typed}), len(places)),
        (len(typed & others_typed), len(typed)),
    ]


def _share(outcomes: Iterable[bool]) -> tuple[int, int]:
    listed = list(outcomes)
    return sum(listed), len(listed)


def _values(totals: Counts) -> dict[str, Counts]:
    """Every metric, for one set of totals or for a stack of them; NaN where there is nothing to count."""
    with np.errstate(invalid="ignore"):
        values = dict(zip(RATIOS, (totals[..., 0] / totals[..., 1]).T, strict=True))
        for match in MATCHES:
            precision, recall = np.nan_to_num(values[f"{match}_precision"]), values[f"{match}_recall"]
            values[f"{match}_f1"] = np.where(recall == 0, 0.0, 2 * precision * recall / (precision + recall))
    return values


def _resample(distinct: Counts, repeats: Counts, resamples: int) -> Counts:
    """Totals of whole conversations drawn with replacement, because errors within a conversation go together."""
    rng, size, step = np.random.default_rng(0), int(repeats.sum()), max(1, BOOTSTRAP_CELLS // len(distinct))
    totals = [
        rng.multinomial(size, repeats / size, min(step, resamples - done)).astype(np.float64) @ distinct
        for done in range(0, resamples, step)
    ]
    return np.concatenate(totals).reshape(resamples, *NOTHING.shape)


def _interval(samples: Counts | None) -> tuple[float, float] | None:
    if samples is None or np.isnan(samples).all():
        return None
    low, high = np.nanpercentile(samples, [2.5, 97.5])
    return float(low), float(high)
