"""How much of one text's wording another still has."""

from collections.abc import Iterable

import regex

from pii_trace.records import Conversation
from pii_trace.template import fill, make_template

GRAM_WORDS = 5
SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTERS = regex.compile(rf"([{SPACELESS}])|[[\p{{L}}\p{{M}}]--[{SPACELESS}]]++", regex.V1)

Gram = tuple[str, ...]


def words_of(text: str) -> list[str]:
    """Words in lower case. In scripts without spaces each character stands for half a word."""
    return [match[0] for match in LETTERS.finditer(text.casefold())]


def count_words(text: str) -> float:
    return sum(0.5 if match[1] else 1 for match in LETTERS.finditer(text))


def grams_of(texts: Iterable[str]) -> set[Gram]:
    """Every run of five words within a line."""
    grams: set[Gram] = set()
    for line in (line for text in texts for line in text.splitlines()):
        words = words_of(line)
        size = GRAM_WORDS if count_words(line) > 0.75 * len(words) else 2 * GRAM_WORDS
        grams.update(zip(*(words[offset:] for offset in range(size)), strict=False))
    return grams


def share_kept(before: Iterable[str], after: Iterable[str]) -> float | None:
    """The share of the earlier texts' runs of five words that the later have too; None if they have no such run."""
    grams = grams_of(before)
    return len(grams & grams_of(after)) / len(grams) if grams else None


def wording_kept(source: Conversation, paraphrase: Conversation) -> float | None:
    """Over all of the text but the marked values, so code and tables that were never sent count as kept."""
    return share_kept(_without_values(source), _without_values(paraphrase))


def _without_values(conversation: Conversation) -> list[str]:
    return [turn.text for turn in fill(make_template(conversation), lambda _: " ")[0]]
