"""Many token sequences laid end to end, so that one pass reads them all with next to no padding."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pii_trace.detector.tags import Floats, Integers

BLOCK = 32  # attention takes this many queries at a time, against the keys within their band


class Pack(NamedTuple):
    """One entry for each row. A sequence starts on a new block, so its arithmetic is the same wherever it lies."""

    ids: Integers
    positions: Integers
    first_key: Integers  # the rows that this one attends to, end excluded; padding attends to none
    end_key: Integers
    tokens: Integers  # the rows that are not padding


def lay_out(sequences: Sequence[Integers], band: int, multiple: int = BLOCK) -> Pack:
    lengths = np.array([len(sequence) for sequence in sequences])
    room = round_up(lengths, BLOCK)
    position = np.concatenate([np.arange(length) for length in lengths])
    tokens = np.repeat(room.cumsum() - room, lengths) + position
    rows = np.arange(round_up(int(room.sum()), multiple))
    pack = Pack(np.zeros_like(rows), np.zeros_like(rows), rows, rows.copy(), tokens)
    pack.ids[tokens] = np.concatenate(sequences)
    pack.positions[tokens] = position
    pack.first_key[tokens] -= np.minimum(position, band)
    pack.end_key[tokens] += np.minimum(np.repeat(lengths, lengths) - position, band + 1)
    return pack


def by_expert(rows: Integers, chosen: Integers, shares: Floats, limit: int) -> Iterator[tuple[int, Integers, Floats]]:
    """Each expert, with up to `limit` at a time of the rows that chose it and the share that they gave it."""
    order = chosen.ravel().astype(np.int16).argsort(kind="stable")  # 16 bits get a radix sort
    rows, shares = rows[order // chosen.shape[1]], shares.ravel()[order]
    for expert, (start, end) in enumerate(pairwise([0, *np.bincount(chosen.ravel()).cumsum().tolist()])):
        for first in range(start, end, limit):
            part = slice(first, min(end, first + limit))
            yield expert, rows[part], shares[part]


def round_up[Count: (int, Integers)](count: Count, multiple: int) -> Count:
    return count + -count % multiple
