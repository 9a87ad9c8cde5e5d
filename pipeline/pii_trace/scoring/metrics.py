"""The metrics. Each is a ratio of counts pooled over conversations, or the F1 of two such ratios."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pii_trace.records import Conversation, Span
from pii_trace.scoring.counting import MATCHES, RATIOS, Comparison, Counts

BOOTSTRAP_CELLS = 4_000_000  # the most resampling weights held in memory at once

Array = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Score:
    value: float | None  # None when there was nothing to count
    interval: tuple[float, float] | None = None  # 95%
    hits: int | None = None  # an F1 has neither hits nor a total
    total: int | None = None


Scores = dict[str, Score]  # for each of RATIOS, and "char_f1" and so on for each of MATCHES


def score(gold: Sequence[Conversation], predicted: Sequence[Sequence[Span]], resamples: int = 0) -> Scores:
    """Score the spans predicted for each conversation. With `resamples`, add bootstrap intervals."""
    return pool(Counter(Comparison(*pair).count() for pair in zip(gold, predicted, strict=True)), resamples)


def pool(occurrences: Counter[Counts], resamples: int = 0) -> Scores:
    """Many conversations have the same counts, so it is enough to know how often each distinct row occurs."""
    distinct = np.array(list(occurrences), dtype=np.float64).reshape(len(occurrences), 2 * len(RATIOS))
    repeats = np.array(list(occurrences.values()), dtype=np.float64)
    totals = (repeats @ distinct).reshape(len(RATIOS), 2)
    support = dict(zip(RATIOS, totals.astype(int).tolist(), strict=True))
    samples = _values(_resample(distinct, repeats, resamples)) if resamples and occurrences.total() > 1 else {}
    return {
        name: Score(None if np.isnan(value) else float(value), _interval(samples.get(name)), *support.get(name, ()))
        for name, value in _values(totals).items()
    }


def _values(totals: Array) -> dict[str, Array]:
    """Every metric, for totals of the shape [..., ratio, (hits, total)]; NaN where there is nothing to count."""
    with np.errstate(invalid="ignore"):
        values = dict(zip(RATIOS, (totals[..., 0] / totals[..., 1]).T, strict=True))
        for match in MATCHES:
            precision, recall = np.nan_to_num(values[f"{match}_precision"]), values[f"{match}_recall"]
            values[f"{match}_f1"] = np.where(recall == 0, 0.0, 2 * precision * recall / (precision + recall))
    return values


def _resample(distinct: Array, repeats: Array, resamples: int) -> Array:
    """Totals of whole conversations drawn with replacement, because errors within a conversation go together."""
    rng, size = np.random.default_rng(0), int(repeats.sum())
    step = max(1, BOOTSTRAP_CELLS // len(distinct))
    totals = [
        rng.multinomial(size, repeats / size, min(step, resamples - done)).astype(np.float64) @ distinct
        for done in range(0, resamples, step)
    ]
    return np.concatenate(totals).reshape(resamples, len(RATIOS), 2)


def _interval(samples: Array | None) -> tuple[float, float] | None:
    if samples is None or np.isnan(samples).all():
        return None
    low, high = np.nanpercentile(samples, [2.5, 97.5])
    return float(low), float(high)
