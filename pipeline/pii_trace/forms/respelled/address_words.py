"""Cut a folded address into words, and tell the generic ones."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.calendars import locale_of
from pii_trace.forms.respelled.words import JOINING, LETTER, any_of, entries, pattern, tables, words

WORD = (
    r"\d{2,3}-\d{3,4}(?![\d-])|\d{4,5}-\d{3}(?!\d)|\d++"  # a postcode with a hyphen is one number
    rf"|{LETTER}++|[[{JOINING}]&&[\p{{L}}\p{{M}}]]++|\p{{N}}"
)
SPACED_POSTCODES = frozenset({"cs", "sk", "el", "sv"})  # "602 00"
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
LONGEST_PHRASE = 3  # in words


class Generic(NamedTuple):
    kind: Literal["street", "unit", "filler"]
    key: str  # the same for "Street" and "St"
    language: str


class Region(NamedTuple):
    """A state or province."""

    spellings: list[str]
    written: int  # which of the spellings this is
    peers: list[list[str]]


@cache
def generic_words(language: str) -> dict[str, Generic]:
    """By folded spelling. Of other Latin-script languages only the kinds of street count: "Los" may start a name."""
    generic: dict[str, Generic] = {}
    all_tables = tables("addresses")
    for code in (language, *all_tables):
        table = all_tables.get(code, {})
        for kind in ("street", "unit", "filler"):
            for entry in entries(table.get(f"{kind}s", "")):
                for spelling in map(fold_word, entry):
                    if (
                        code in (language, "en")
                        or (kind == "street" and "local" not in table)
                        or not spelling.isascii()
                    ):
                        generic.setdefault(spelling, Generic(kind, fold_word(entry[0]), code))
    return generic


@cache
def regions() -> dict[str, Region]:
    rows = [entries(row) for table in tables("addresses").values() for row in table.get("regions", ())]
    return {
        fold_word(spelling): Region(entry, index, row)
        for row in rows
        for entry in row
        for index, spelling in enumerate(entry)
    }


@cache
def countries(language: str) -> frozenset[str]:
    territories = [locale_of(code).territories for code in (language, "en")]
    names = {fold_word(name) for table in territories for code, name in table.items() if code.isalpha()}
    return frozenset(names) | words("addresses", "countries")


def split_address(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Words and numbers, with joined generic words apart, and the words of "New York" together."""
    known = (generic_words(language), regions(), countries(language))
    found = list(_word_pattern(language in SPACED_POSTCODES).finditer(text))
    taken = 0
    for index, word in enumerate(found):
        start = word.start()
        if start < taken:
            continue
        phrases = (text[start : last.end()] for last in reversed(found[index : index + LONGEST_PHRASE]))
        if phrase := next((phrase for phrase in phrases if any(phrase in table for table in known)), None):
            taken = start + len(phrase)
            yield start, taken
        else:
            cuts = sorted({0, *_cuts(word[0], text[start - 1 : start].isdecimal(), language), len(word[0])})
            yield from ((start + left, start + right) for left, right in pairwise(cuts))


def _cuts(word: str, after_number: bool, language: str) -> Iterator[int]:
    at_end, anywhere = _joined_words(language)
    if not UNSPACED.match(word):
        yield from (suffix.start() for suffix in at_end.finditer(word))
        return
    for part in anywhere.finditer(word):
        if part.span() != (0, 1) or after_number:  # "市川市" starts with a name
            yield from part.span()


@cache
def _word_pattern(spaced_postcodes: bool) -> regex.Pattern[str]:
    return pattern(r"\d{3} \d\d(?![\d/])|" * spaced_postcodes + WORD)


@cache
def _joined_words(language: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    codes = [code for code, table in tables("addresses").items() if code == language or "local" not in table]
    suffixes = {suffix for code in codes for suffix in words("addresses", "suffixes", code)}
    return pattern(rf"(?<=\p{{L}}{{3}}|\p{{Hangul}}){any_of(suffixes)}$"), pattern(any_of([*suffixes, *regions()]))
