"""Look for the words of one kind near a position."""

from functools import cache

import regex

from pii_trace.annotate.rules.page import Page
from pii_trace.annotate.rules.vocabulary import LETTER, words

QUESTION = 150  # characters


def mentions(page: Page, kind: str, start: int, end: int) -> bool:
    return bool(phrases(kind, page.language).search(page.text, max(0, start), end))


def asked_for(previous: Page | None, kind: str) -> bool:
    """Whether the assistant's turn before closes with such a word."""
    if not previous or previous.turn.role != "assistant":
        return False
    return mentions(previous, kind, len(previous.text) - QUESTION, len(previous.text))


def follows(page: Page, kind: str, position: int, gap: str = " ") -> bool:
    """Whether such a word stands before `position`, with only the pattern `gap` between."""
    return bool(_before(kind, page.language, gap).match(page.text, max(0, position - 60), position))


@cache
def phrases(kind: str, language: str) -> regex.Pattern[str]:
    return regex.compile(_source(kind, language), regex.V1)


@cache
def _before(kind: str, language: str, gap: str) -> regex.Pattern[str]:
    return regex.compile(_source(kind, language) + gap, regex.V1 | regex.REVERSE)


def _source(kind: str, language: str) -> str:
    spelled = (regex.escape(phrase, literal_spaces=True) for phrase in sorted(words(kind, language), reverse=True))
    options = "|".join(phrase.replace(r"\*", f"{LETTER}{{0,12}}").replace(" ", "[ _-]") for phrase in spelled)
    return rf"(?:(?<!{LETTER})|(?!{LETTER}))(?:{options})(?:(?!{LETTER})|(?<!{LETTER}))"
