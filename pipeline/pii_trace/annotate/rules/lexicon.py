"""How much a folded word looks like a name: the name lists against wordfreq's word frequencies."""

from functools import cache
from typing import Literal

from pii_trace.annotate.rules.vocabulary import listed, vocabulary
from pii_trace.forms import fold
from pii_trace.forms.inflection import CASES
from pii_trace.forms.lexicon import names
from pii_trace.forms.spellings import keys_of

# Bounds on the Zipf scale, where 3 is once in a million words and 6 is once in a thousand. wordfreq counts names as
# words, so a name can be as frequent as any of these English examples.
RARE = 3.4  # "cubicle"
UNUSUAL = 3.8  # "pencil"
UNCOMMON = 4.2  # "lawn"
COMMON = 4.6  # "kitchen"
EVERYDAY = 5.0  # "street"
FUNCTION_WORD = 5.6  # "under"
FURTHER_LANGUAGES = ("hr", "yo", "sw")  # their names count, though they have no cue words


def zipf(word: str, language: str) -> float:
    """The higher of its frequencies in the language and in English, or 0 if both are below 3."""
    return max(_frequencies(language).get(word, 0.0), _frequencies("en").get(word, 0.0))


def is_given_name(word: str) -> bool:
    return word in _names("given") and word not in listed("not_names")


def is_family_name(word: str) -> bool:
    return word in _names("surnames") and word not in listed("not_names")


def is_listed_name(word: str) -> bool:
    return is_given_name(word) or is_family_name(word)


def is_given_in_any_case(word: str, language: str) -> bool:
    """Also "Agnieszki" and "Сергею"."""
    may_be_inflected = language in CASES and len(word) > 3
    return is_given_name(word) or (may_be_inflected and any(map(is_given_name, keys_of(word, language))))


def could_be_name(word: str, language: str) -> bool:
    """Without help from a capital letter. The better known as a name, the more frequent it may be."""
    bound = FUNCTION_WORD if is_given_name(word) else COMMON if is_family_name(word) else RARE
    return zipf(word, language) < bound and word not in listed("not_names")


def could_be_surname(word: str, language: str) -> bool:
    """With a capital letter and after a given name, even a frequent one such as "Smith" is."""
    return is_family_name(word) or word in listed("surnames_too") or could_be_name(word, language)


@cache
def _frequencies(language: str) -> dict[str, float]:
    """By folded word, so that "Grusse" is as ordinary as "Grüße"."""
    import wordfreq

    if language not in wordfreq.available_languages("small"):
        return {}
    bands = wordfreq.get_frequency_list(language, "small")  # band n holds the words at n centibels below 1
    folded = fold("\n".join(" ".join(band) for band in bands), escapes=False).text.split("\n")
    return {word: 9 - band / 100 for band in reversed(range(len(folded))) for word in folded[band].split()}


@cache
def _names(part: Literal["given", "surnames"]) -> frozenset[str]:
    """Of all languages at once: people of every origin turn up in each."""
    return listed(part).union(*(getattr(names(language), part) for language in (*vocabulary(), *FURTHER_LANGUAGES)))
