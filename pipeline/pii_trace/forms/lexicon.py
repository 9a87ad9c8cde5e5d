"""What is known of words and names in each language: the package's lists, Faker's names and wordfreq's counts."""

import importlib
import math
import pkgutil
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from pii_trace.forms.folding import fold_word
from pii_trace.forms.han import simplified
from pii_trace.forms.scripts import language_for, script_of

Gender = Literal["m", "f"]

# Frequencies are on the Zipf scale: 3 is once in a million words, and 6 once in a thousand.
EVERYDAY = 3.3
EVERYDAY_FOR_A_NAME = 4.6  # popular names are frequent too, so they need more to count as words
VERY_FREQUENT = 5.6
# People of every origin turn up in every language, so names in Latin letters are looked up in these as well.
WIDESPREAD = ("en", "es", "de", "fr", "it", "pt", "pl", "tr", "sv")
FAKER_LOCALES = {"en": "en_US", "de": "de_DE", "es": "es_ES", "fr": "fr_FR", "nl": "nl_NL", "pt": "pt_BR"}


@dataclass(frozen=True, slots=True)
class Names:
    """A language's names, folded. A given name that both sexes bear has no gender."""

    given: dict[str, Gender | None]
    popular: frozenset[str]  # the given names of the main country
    surnames: frozenset[str]
    popular_surnames: frozenset[str]
    latin: dict[str, str]
    kana: dict[str, str]
    nicknames: dict[str, list[list[str]]]  # the groups that a name is in: lower case, and the formal name first


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def listed(language: str, *kinds: str) -> frozenset[str]:
    """The folded words of these kinds in data/words.toml, for a language and for English."""
    lists = [table("words").get(code, {}).get(kind, "") for code in (language, "en") for kind in kinds]
    return frozenset(fold_word(" ".join(lists)).split())


@lru_cache(maxsize=50_000)
def frequency(word: str, language: str) -> float:
    """The Zipf frequency of a word as it is spelled, or 0 if it is rarer than 3. Latin words count as English too."""
    spelled = unicodedata.normalize("NFKC", word).casefold()
    home = language_for(word, language)
    share = _frequencies(home).get(simplified(spelled) if home == "zh" else spelled, 0.0)
    if spelled.isascii():
        share = max(share, _frequencies("en").get(spelled, 0.0))
    return math.log10(share) + 9 if share else 0.0


@lru_cache(maxsize=50_000)
def is_ordinary(word: str, language: str) -> bool:
    """Whether a name is also an everyday word, like "Will" or "Вера"."""
    language, folded = language_for(word, language), fold_word(word)
    if folded in listed(language, "ordinary"):
        return True
    zipf = frequency(word, language)
    if zipf < EVERYDAY:
        return False
    known = names(language)
    if language in table("words") and (folded in known.given or folded in known.surnames):  # the list has covered it
        return zipf >= VERY_FREQUENT
    return zipf >= EVERYDAY_FOR_A_NAME or not is_given(word, language)


@lru_cache(maxsize=50_000)
def is_given(word: str, language: str) -> bool:
    folded = fold_word(word)
    if folded in names(language_for(word, language)).given:
        return True
    return script_of(word) == "LATIN" and folded in _widespread_given()


@lru_cache(maxsize=50_000)
def is_surname(word: str, language: str) -> bool:
    folded = fold_word(word)
    if folded in names(language_for(word, language)).surnames:
        return True
    return script_of(word) == "LATIN" and folded in _widespread_surnames()


def is_listed_name(word: str, language: str) -> bool:
    return is_given(word, language) or is_surname(word, language)


def is_popular(word: str, language: str) -> bool:
    """Whether a word is among the usual given names of a language's main country, or of English."""
    return any(fold_word(word) in names(code).popular for code in (language_for(word, language), "en"))


def gender_of(word: str, language: str) -> Gender | None:
    folded = fold_word(word)
    if folded in (own := names(language_for(word, language)).given):
        return own[folded]
    if script_of(word) == "LATIN" and folded in _widespread_given():
        return _widespread_given()[folded]
    return _romanised_genders().get(folded)


@cache
def names(language: str) -> Names:
    own = table("names").get(language, {})
    groups = [entry.lower().split("/") for entry in own.get("nicknames", "").split()]
    given = _given_names(language)
    for formal, *informal in (map(fold_word, group) for group in groups):
        gender = given.get(formal)
        given |= {name: gender if given.get(name, gender) == gender else None for name in informal}
    popular = _folded(*faker_names(language, "first_names_male"), *faker_names(language, "first_names_female"))
    drawn_surnames = _folded(*own.get("surnames", "").split())
    other_surnames = _folded(*faker_names(language, "last_names", everywhere=True), *own.get("known", "").split())
    spelled = [entry.split("=") for entries in own.values() for entry in entries.split() if "=" in entry]
    return Names(
        given=given,
        popular=frozenset(popular | _own_given_names(language).keys()),
        surnames=frozenset(drawn_surnames | other_surnames),
        popular_surnames=frozenset(drawn_surnames | _folded(*faker_names(language, "last_names"))),
        latin={fold_word(native): latin for native, latin, *_ in spelled},
        kana={native: kana[0] for native, _, *kana in spelled if kana},
        nicknames={name: [group for group in groups if name in group] for name in chain(*groups)},
    )


def _given_names(language: str) -> dict[str, Gender | None]:
    men, women = (_folded(*faker_names(language, f"first_names_{sex}", everywhere=True)) for sex in ("male", "female"))
    return {
        **dict.fromkeys(men, "m"),
        **dict.fromkeys(women, "f"),
        **dict.fromkeys(men & women),
        **_own_given_names(language),
    }


def _own_given_names(language: str) -> dict[str, Gender]:
    own, foreign = (table("names").get(locale, {}) for locale in (language, f"{language}-foreign"))
    men, women = (
        _folded(*f"{own.get(drawn, '')} {own.get(known, '')} {foreign.get(drawn, '')}".split())
        for drawn, known in (("male", "men"), ("female", "women"))
    )
    return {**dict.fromkeys(men, "m"), **dict.fromkeys(women, "f")}


def faker_names(language: str, attribute: str, everywhere: bool = False) -> list[str]:
    """One of Faker's lists, from the language's main locale or from all of them. Empty if it has no such locale."""
    locales = [locale for locale in _faker_locales() if locale.split("_")[0] == language]
    if not everywhere:
        locales = [FAKER_LOCALES[language]] if language in FAKER_LOCALES else locales[-1:]
    providers = [importlib.import_module(f"faker.providers.person.{locale}").Provider for locale in locales]
    # Only a locale's own lists: inherited ones are Faker's English fallback.
    lists = [vars(provider).get(attribute) for provider in providers]
    return [name for found in lists if isinstance(found, tuple | list | dict) for name in found]


@cache
def _romanised_genders() -> dict[str, Gender]:
    kinds: dict[str, Gender] = {"male": "m", "female": "f"}
    lists = ((own.get(kind, "").lower(), gender) for own in table("names").values() for kind, gender in kinds.items())
    return {entry.split("=")[1]: gender for entries, gender in lists for entry in entries.split() if "=" in entry}


@cache
def _widespread_given() -> dict[str, Gender | None]:
    """The first language to list a name gives its gender."""
    return {name: gender for code in reversed(WIDESPREAD) for name, gender in names(code).given.items()}


@cache
def _widespread_surnames() -> frozenset[str]:
    return frozenset(name for code in WIDESPREAD for name in names(code).surnames)


def _folded(*entries: str) -> set[str]:
    return {fold_word(entry.partition("=")[0]) for entry in entries}


@cache
def _faker_locales() -> list[str]:
    from faker.providers import person

    return sorted(module.name for module in pkgutil.iter_modules(person.__path__))


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    available = language in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(language, "small") if available else {}
