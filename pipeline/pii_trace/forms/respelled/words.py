"""The word lists in data/, and patterns made of them."""

import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

import regex

from pii_trace.forms.folding import fold_word

Subject = Literal["numbers", "dates", "addresses"]

# Scripts that join words, or attach particles to them. A neighbour in one of these does not continue a word.
JOINING = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{JOINING}]]"
WORD_START = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
WORD_END = rf"(?:(?!{LETTER})|(?<!{LETTER}))"
_SAME_RUN = regex.compile(rf"\d\d|{LETTER}{{2}}", regex.V1)
_SAME_WORD = regex.compile(rf"(?:\d|{LETTER}){{2}}", regex.V1)


@cache
def tables(subject: Subject) -> dict[str, dict[str, Any]]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{subject}.toml").read_text("utf-8"))


def entries(listing: str) -> list[list[str]]:
    """Each entry's spellings, as written."""
    return [entry.replace("_", " ").split("|") for entry in listing.split()]


@cache
def words(subject: Subject, name: str, language: str | None = None) -> frozenset[str]:
    """Every folded spelling in one list: of a language and English, or else of all languages."""
    chosen = [table for code, table in tables(subject).items() if language is None or code in (language, "en")]
    return frozenset(fold_word(word) for table in chosen for entry in entries(table.get(name, "")) for word in entry)


def any_of(options: Iterable[str]) -> str:
    """A pattern that prefers the longest option, and never matches when there is none."""
    ordered = sorted(options, key=lambda option: (-len(option), option))
    return f"(?:{'|'.join(regex.escape(option, literal_spaces=True) for option in ordered) or '(?!)'})"


def pattern(source: str) -> regex.Pattern[str]:
    """Compile with set operations, which LETTER needs."""
    return regex.compile(source, regex.V1)


def stretches(clues: Iterable[tuple[int, int]], gap: int) -> Iterator[tuple[int, int]]:
    """Runs of clues, given in the order of their ends, that lie within `gap` characters of each other."""
    first = last = -1
    for start, end in clues:
        if first >= 0 and start - last > gap:
            yield first, last
            first = -1
        first, last = start if first < 0 else min(first, start), end
    if first >= 0:
        yield first, last


def splits_run(text: str, index: int) -> bool:
    """Whether `index` lies between two digits or between two letters of one word."""
    return index > 0 and _SAME_RUN.match(text, index - 1) is not None


def splits_token(text: str, index: int) -> bool:
    """Whether `index` lies inside a word, with digits counted as letters."""
    return index > 0 and _SAME_WORD.match(text, index - 1) is not None
