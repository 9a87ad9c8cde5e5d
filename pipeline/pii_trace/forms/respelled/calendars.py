"""The names of months, weekdays and days in a language, from CLDR and data/dates.toml."""

from functools import cache
from typing import NamedTuple

from babel import Locale, localedata

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.words import entries, tables

ROMAN_MONTHS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
HAN_DIGITS = "〇一二三四五六七八九"
HAN_DAYS = tuple(
    ("", "十", "二十", "三十")[day // 10] + HAN_DIGITS[day % 10].removeprefix("〇") for day in range(1, 32)
)
ERAS = {"明治": 1868, "大正": 1912, "昭和": 1926, "平成": 1989, "令和": 2019}  # and their first years


class Name(NamedTuple):
    """One of a set of names that are written alike, such as the abbreviated months."""

    position: int
    names: tuple[str, ...]


Names = dict[str, list[Name]]  # by folded spelling, the full name first


@cache
def month_names(language: str) -> Names:
    sets = [names for code in (language, "en") for names in _cldr_sets(code, "months") + _own_sets(code, "months")]
    others = tables("dates").get(language, {}).get("locales", "").split()
    sets += [names for code in others for names in _cldr_sets(code, "months")]
    # Months that are only numbered ("3月", "tháng 3") are read as numbers.
    return _index([names for names in sets if language != "zh" or names[0].isascii()])


@cache
def weekday_names(language: str) -> Names:
    return _index([names for code in (language, "en") for names in _cldr_sets(code, "days")])


@cache
def day_names() -> Names:
    return _index([tuple(tables("dates")["en"]["days"].split())])


def locale_of(language: str) -> Locale:
    return Locale.parse(language if language.isalpha() and localedata.exists(language) and language != "und" else "en")


def _cldr_sets(code: str, kind: str) -> list[tuple[str, ...]]:
    contexts = getattr(Locale.parse(code) if "_" in code else locale_of(code), kind)
    return [
        tuple(name.rstrip(".॰") for _, name in sorted(contexts[context][width].items()))
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    ]


def _own_sets(code: str, kind: str) -> list[tuple[str, ...]]:
    listings = tables("dates").get(code, {}).get(kind, [])
    return [tuple(entry[0] for entry in entries(listing)) for listing in listings]


def _index(sets: list[tuple[str, ...]]) -> Names:
    index: Names = {}
    for names in dict.fromkeys(sets):
        if not any(character.isdecimal() for character in "".join(names)):
            for position, name in enumerate(names):
                index.setdefault(fold_word(name), []).append(Name(position, names))
    return index
