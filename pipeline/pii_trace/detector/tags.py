"""The 37 token tags: O, then B(egin), I(nside), E(nd) and S(ingle) for each label."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pii_trace.records import LABELS, Label

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = range(4)
TAGS = ("O", *(f"{position}-{label}" for label in LABELS for position in "BIES"))
IMPOSSIBLE = -1e4  # the logit of a tag that a model lacks; finite, so that sums and differences stay numbers


@dataclass(frozen=True, slots=True, eq=False)
class Scored:
    """What a model makes of each token of a text."""

    text: str
    offsets: Integers  # (tokens, 2): code points, end excluded
    logits: Floats  # (tokens, 37), in the order of TAGS
    hidden: Floats | None = None  # (tokens, width): what the head read, when asked for


def tag_id(label: Label, position: int) -> int:
    return 1 + 4 * LABELS.index(label) + position


def label_of(tag: int) -> Label:
    return LABELS[(tag - 1) // 4]


def may_follow(previous: int, tag: int) -> bool:
    """Whether two tags may be neighbours. Each end of a text counts as O."""
    is_open = previous != OUTSIDE and (previous - 1) % 4 in (BEGIN, INSIDE)
    continues = tag != OUTSIDE and (tag - 1) % 4 in (INSIDE, END)
    return is_open == continues and (not is_open or label_of(previous) == label_of(tag))


def tag_tokens(offsets: Integers, spans: Iterable[tuple[int, int, Label]]) -> Integers:
    """The gold tag of each token. A token belongs to the first span that it touches."""
    tags = np.full(len(offsets), OUTSIDE, np.int64)
    starts, ends = np.ascontiguousarray(offsets.T)
    free = 0
    for start, end, label in sorted(spans):
        first = max(free, int(ends.searchsorted(start, "right")))
        last = int(starts.searchsorted(end, "left")) - 1
        if first == last:
            tags[first] = tag_id(label, SINGLE)
        elif first < last:
            tags[first:last] = tag_id(label, INSIDE)
            tags[first], tags[last] = tag_id(label, BEGIN), tag_id(label, END)
        free = max(free, last + 1)
    return tags
