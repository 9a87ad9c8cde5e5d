"""How much a folded word looks like a name: Faker's name lists against wordfreq's word frequencies."""

from functools import cache
from typing import Literal

from pii_trace.annotate.rules.vocabulary import listed, vocabulary
from pii_trace.forms import fold
from pii_trace.forms.inflection import CASES
from pii_trace.forms.lexicon import names
from pii_trace.forms.spellings import keys_of

# On the Zipf scale, 3 is once in a million words and 5 is once in ten thousand.
RARE, EVERYDAY = 3.0, 5.0
FURTHER = ("tr", "sv", "da", "no", "fi", "hu", "ro", "hr", "id", "yo", "sw")


def zipf(word: str, language: str) -> float:
    """The higher of its frequencies in the language and in English, or 0 for a rare word."""
    return max(_frequencies(language).get(word, 0.0), _frequencies("en").get(word, 0.0))


def is_given_name(word: str) -> bool:
    return word in _names("given") and word not in listed("not_names")


def is_given_in_any_case(word: str, language: str) -> bool:
    """Also "Agnieszki" and "Сергею"."""
    return is_given_name(word) or (
        language in CASES and len(word) > 3 and any(map(is_given_name, keys_of(word, language)))
    )


def is_listed_name(word: str) -> bool:
    return (word in _names("given") or word in _names("surnames")) and word not in listed("not_names")


def is_family_name(word: str) -> bool:
    return word in _names("surnames")


def could_be_name(word: str, language: str) -> bool:
    """Without help from a capital letter: a listed name that is no everyday word, or a rare word."""
    frequency = zipf(word, language)
    if is_given_name(word):
        return frequency < EVERYDAY + 0.6
    return word not in listed("not_names") and frequency < (EVERYDAY - 0.5 if is_family_name(word) else RARE + 0.3)


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    if language not in wordfreq.available_languages("small"):
        return {}
    bands = wordfreq.get_frequency_list(language, "small")  # band n holds the words at n centibels below 1
    folded = fold("\n".join(" ".join(band) for band in bands), escapes=False).text.split("\n")
    return {word: 9 - band / 100 for band in reversed(range(len(folded))) for word in folded[band].split()}


@cache
def _names(part: Literal["given", "surnames"]) -> frozenset[str]:
    """Of all languages at once: people of every origin turn up in each."""
    return listed(part).union(*(getattr(names(language), part) for language in (*vocabulary(), *FURTHER)))
