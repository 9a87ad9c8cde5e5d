"""From per-token logits to spans, by a Viterbi search over the legal sequences of tags."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pii_trace.detector.jit import compiled
from pii_trace.detector.tags import BEGIN, END, OUTSIDE, SINGLE, TAGS, Floats, Integers, Scored, label_of, may_follow
from pii_trace.errors import PiiTraceError
from pii_trace.records import LABELS, Label

LEGAL = np.array([[may_follow(previous, tag) for tag in range(len(TAGS))] for previous in range(len(TAGS))])


class Found(NamedTuple):
    start: int
    end: int
    label: Label
    confidence: float  # the mean probability, over its tokens, of being PII of any kind


def decode(scored: Scored, bias: float | Mapping[Label, float] = 0.0) -> list[Found]:
    """Sorted, disjoint spans without white space at their edges.

    `bias` is the operating point: it is added to the logits of every label, or of those it names. Above zero, more is
    marked.
    """
    if not np.isfinite(scored.logits).all():
        raise PiiTraceError("The model gave scores that are not numbers. Its weights may be damaged.")
    by_label = [bias.get(label, 0.0) if isinstance(bias, Mapping) else bias for label in LABELS]
    tags = best_tags(scored.logits + np.array([0, *np.repeat(by_label, 4)], np.float32))
    position = np.where(tags == OUTSIDE, -1, (tags - 1) % 4)
    firsts = np.flatnonzero((position == BEGIN) | (position == SINGLE))
    lasts = np.flatnonzero((position == END) | (position == SINGLE))

    found: list[Found] = []
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        # Byte-level tokens can share a character, and so can the spans on either side of it.
        start = max(int(scored.offsets[first, 0]), found[-1].end if found else 0)
        text = scored.text[start : scored.offsets[last, 1]]
        if trimmed := text.strip():
            start += len(text) - len(text.lstrip())
            confidence = float(pii_probability(scored.logits[first : last + 1]).mean())
            found.append(Found(start, start + len(trimmed), label_of(int(tags[first])), confidence))
    return found


def pii_probability(logits: Floats) -> Floats:
    """Each token's probability of any tag but O."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(1 - odds[:, OUTSIDE] / odds.sum(axis=1))


def best_tags(logits: Floats) -> Integers:
    """The legal sequence of tags with the highest sum of logits."""
    return _viterbi(np.ascontiguousarray(logits, np.float32), LEGAL)


@compiled
def _viterbi(logits: Floats, legal: NDArray[np.bool_]) -> Integers:
    length, width = logits.shape
    came_from = np.zeros((length + 1, width), np.uint8)
    best, following = np.full(width, -np.inf), np.empty(width)
    best[OUTSIDE] = 0.0
    for token in range(length + 1):  # one step more, into the O that follows the text
        for tag in range(width):
            top, source = -np.inf, 0
            for previous in range(width):
                if legal[previous, tag] and best[previous] > top:
                    top, source = best[previous], previous
            came_from[token, tag] = source
            following[tag] = top + logits[token, tag] if token < length else top
        best, following = following, best
    tags = np.full(length + 1, OUTSIDE, np.int64)
    for token in range(length, 0, -1):
        tags[token - 1] = came_from[token, tags[token]]
    return tags[:length]
