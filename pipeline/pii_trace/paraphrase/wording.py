"""How much of one text's wording another still has."""

import re
from dataclasses import dataclass

import regex

from pii_trace.records import Conversation
from pii_trace.template import fill, make_template

GRAM_WORDS = 5
SPACELESS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
WORD = regex.compile(rf"{SPACELESS.pattern}|[[\p{{L}}\p{{M}}]--{SPACELESS.pattern}]++", regex.V1)
ASCII_WORD = re.compile(r"[a-z]+")  # finds the same in ASCII text, several times as fast

Gram = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Wording:
    words: list[str]  # in lower case
    length: float  # in words
    grams: set[Gram]  # every run of five words within a line


def wording_of(text: str) -> Wording:
    words: list[str] = []
    grams: set[Gram] = set()
    length = 0.0
    for line in filter(None, text.splitlines()):
        on_line, count = _words_and_count(line)
        size = GRAM_WORDS if count > 0.75 * len(on_line) else 2 * GRAM_WORDS
        grams.update(zip(*(on_line[offset:] for offset in range(size)), strict=False))
        words += on_line
        length += count
    return Wording(words, length, grams)


def count_words(text: str) -> float:
    return _words_and_count(text)[1]


def share_kept(before: set[Gram], after: set[Gram]) -> float | None:
    """The share of the earlier runs of words that are among the later; None if there were none."""
    return len(before & after) / len(before) if before else None


def wording_kept(source: Conversation, paraphrase: Conversation) -> float | None:
    """Over all of the text but the marked values, so code and tables that were never sent count as kept."""
    return share_kept(_grams_around_values(source), _grams_around_values(paraphrase))


def _words_and_count(text: str) -> tuple[list[str], float]:
    """In scripts without spaces each character stands for half a word."""
    if text.isascii():
        words = ASCII_WORD.findall(text.lower())
        return words, len(words)
    words = WORD.findall(text.casefold())
    return words, len(words) - len(SPACELESS.findall(text)) / 2


def _grams_around_values(conversation: Conversation) -> set[Gram]:
    turns, _ = fill(make_template(conversation), lambda _: " ")
    return wording_of("\n".join(turn.text for turn in turns)).grams
