"""Give a password words where it had words: "marmalade1947" should not turn into noise."""

from collections import defaultdict
from functools import cache
from importlib import import_module

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.scripts import language_for
from pii_trace.values.kinds.draw import Draw

LONGEST_PASSWORD = 24  # a longer secret is a key, and any word in it came by chance
WORD = regex.compile(r"\p{Lu}?\p{Ll}{4,}+")
SYLLABLES = regex.compile(r"(?i)(?:[^aeiouyаеиоуыэюя]{0,4}+[aeiouyаеиоуыэюя]){2}|.{0,3}[aeiou].{0,3}$")
# Faker's lists of everyday words. Other languages borrow the English one, as their passwords often do.
LOCALES = {"cs": "cs_CZ", "de": "de_DE", "es": "es_ES", "fr": "fr_FR", "it": "it_IT", "nl": "nl_NL", "ru": "ru_RU"}
LONGEST_WORD = 9


def with_words(key: str, written: str, draw: Draw) -> str:
    """The new key, with a word of the same length wherever the source's symbols, as `written`, spell one."""
    if len(written) != len(key):
        return key
    for word in WORD.finditer(written):
        if SYLLABLES.match(word[0]):
            by_length = _words(LOCALES.get(language_for(word[0], draw.language), "en_US"))
            size = len(word[0])
            sizes = [size] if size <= LONGEST_WORD else [size // 2, size - size // 2]
            new = "".join(draw.rng.choice(by_length[size] or [""]) for size in sizes)
            if len(new) == size and new.isascii() == fold_word(word[0]).isascii():
                key = key[: word.start()] + new + key[word.end() :]
    return key


@cache
def _words(locale: str) -> dict[int, list[str]]:
    by_length = defaultdict(list)
    for word in import_module(f"faker.providers.lorem.{locale}").Provider.word_list:
        if word.isalpha() and fold_word(word) == word.lower():
            by_length[len(word)].append(word.lower())
    return by_length
