"""Tokens, and the overlapping windows in which a model reads a text of any length."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from pii_trace.detector.tags import Integers

TOKENIZED_AT_ONCE = 100_000
SURROGATE = re.compile("[\ud800-\udfff]")


class Tokens(NamedTuple):
    ids: Integers
    offsets: Integers


class Window(NamedTuple):
    """The tokens that the model reads, and those among them whose scores are kept."""

    start: int
    end: int
    keep_start: int
    keep_end: int

    @property
    def kept(self) -> slice:
        """The kept tokens, counted from the window's start."""
        return slice(self.keep_start - self.start, self.keep_end - self.start)


def whole_text(tokenizer: Tokenizer) -> Tokenizer:
    """Set a tokenizer to read all of a text, and to read `[SEP]` and its like as plain text."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def tokenize(tokenizer: Tokenizer, text: str) -> Tokens:
    """A long text goes in parts, cut before a space where there is one: the tokenizer needs 250 bytes a token."""
    ids, offsets = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    start = 0
    while start < len(text):
        end = start + TOKENIZED_AT_ONCE
        if end < len(text) and (space := text.rfind(" ", end - TOKENIZED_AT_ONCE // 2, end)) > 0:
            end = space
        encoding = tokenizer.encode(SURROGATE.sub("\ufffd", text[start:end]), add_special_tokens=False)
        ids.append(np.array(encoding.ids, np.int64))
        offsets.append(start + np.fromiter(chain.from_iterable(encoding.offsets), np.int64))
        start = end
    return Tokens(np.concatenate(ids), np.concatenate(offsets).reshape(-1, 2))


def windows(length: int, size: int, margin: int, first: int = 0) -> list[Window]:
    """Windows that keep each token from `first` on exactly once, at least `margin` tokens from any cut.

    With a margin of a quarter of the size, they overlap by half.
    """
    result = []
    while first < length:
        start = max(0, first - margin)
        end = min(length, start + size)
        result.append(Window(start, end, first, end if end == length else end - margin))
        first = result[-1].keep_end
    return result


def even_groups[T](items: Sequence[T], sizes: Sequence[int], count: int) -> list[list[T]]:
    """At most `count` runs of consecutive items, of about the same total size."""
    groups: defaultdict[int, list[T]] = defaultdict(list)
    total = sum(sizes)
    for item, size, end in zip(items, sizes, accumulate(sizes), strict=True):
        groups[(2 * end - size) * count // (2 * total)].append(item)
    return list(groups.values())


def similar_batches(lengths: Sequence[int], limit: int) -> list[list[int]]:
    """Indices in batches of similar length, each within `limit` tokens once padded; a longer item goes alone."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[batches[-1][0]] if batches else 0
        if longest and (len(batches[-1]) + 1) * longest <= limit and 2 * lengths[index] >= longest:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
