"""What the head is told of each token beside the model's hidden state: what the rules and the word lists know."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import regex

from pii_trace.annotate.local.reading import Reading
from pii_trace.annotate.rules.lexicon import FUNCTION_WORD, is_family_name, is_given_in_any_case, zipf
from pii_trace.annotate.rules.name_words import opens_sentence
from pii_trace.annotate.rules.page import Hit
from pii_trace.annotate.rules.vocabulary import UNSPACED, listed
from pii_trace.detector.tags import Floats, Integers
from pii_trace.records import LABELS

# Where a script does not set its words apart, each character and the next stand for one.
WORD = regex.compile(rf"([[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]++)|(?=([{UNSPACED}]{{1,2}})).", regex.V1)
OF_TURN, OF_WORD = 3, 13
CLUES = OF_TURN + OF_WORD + len(LABELS)
GROUPS = 3
PASSAGE = 256  # tokens


class Clues(NamedTuple):
    values: Floats  # (tokens, CLUES)
    groups: Integers  # (tokens, GROUPS): numbers for its word, its turn within its passage, and its passage


def gather_clues(reading: Reading, certain: Sequence[Sequence[Hit]]) -> Clues:
    """`certain` are the rules' hits on each page."""
    count = len(reading.scored.offsets)
    values = np.zeros((count, CLUES), np.float32)
    of_turn, of_word, of_rules = np.split(values, [OF_TURN, OF_TURN + OF_WORD], axis=1)
    words, turns = np.zeros((2, count), np.int64)
    numbers: dict[str, int] = {}
    for turn, page in enumerate(reading.pages):
        tokens = reading.tokens(turn, 0, len(page.text))
        of_turn[tokens] = page.turn.role == "user", page.turn.role == "assistant", page.cased.islower()
        turns[tokens] = turn + 1
        for match in reversed(list(WORD.finditer(page.cased))):  # a token of several words is known by its first
            word, start, tokens = match[1] or match[2], match.start(), reading.tokens(turn, *match.span())
            stands_out = word[0].isupper() and not opens_sentence(page, start)
            of_word[tokens] = *_describe(word, page.language), stands_out, page.in_code(start)
            words[tokens] = numbers.setdefault(word.lower(), len(numbers) + 1)
        for start, end, label in certain[turn]:
            of_rules[reading.tokens(turn, start, end), LABELS.index(label)] = 1
    passages = np.arange(count) // PASSAGE
    return Clues(values, np.stack([words, turns * count + passages, passages], axis=1))


@lru_cache(maxsize=50_000)
def _describe(word: str, language: str) -> tuple[float, ...]:
    small = word.lower()
    frequency = zipf(small, language)
    return (
        frequency / FUNCTION_WORD,
        not frequency,
        is_given_in_any_case(small, language),
        is_family_name(small) or not _unspaced_family_names().isdisjoint((small, small[0])),
        small in listed("places"),
        small in listed("not_names"),
        small in _famous_family_names(),
        word.istitle(),
        word.isupper(),
        word.islower(),
        any(map(str.isdigit, word)),
    )


@cache
def _unspaced_family_names() -> frozenset[str]:
    return listed("chinese_family") | listed("japanese_family") | listed("korean_family")


@cache
def _famous_family_names() -> frozenset[str]:
    return frozenset(name.split()[-1] for name in listed("famous"))
