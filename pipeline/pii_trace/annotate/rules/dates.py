"""Dates, in figures or with the month's name, and which of them a cue makes a birth date."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import regex

from pii_trace.annotate.rules.cues import Cue
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import is_unspaced, words
from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.words import any_of
from pii_trace.forms.respelled.words import words as ordinals

YEAR = r"(?:1[89]|20|25)\d\d"  # Thai years count from 543 BC
DAY = r"(?:[12]\d|3[01]|0?[1-9])"
IN_FIGURES = (
    rf"{YEAR}(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d\d?|\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)(?:{YEAR}|\d\d)"
    rf"|(?:(?:{YEAR}|(?:昭和|平成|令和)?\d\d) ?[年년] ?)?\d\d? ?[月월] ?\d\d? ?[日号일]"
    rf"|\d\d? thang \d\d?(?:,? (?:nam )?{YEAR})?"
)
WITHOUT_SEPARATORS = re.compile(r"\d{8}\b|\d{6}\b|\d\d? \d\d? \d{4}\b|\d\d?/\d\d?\b")
YEAR_ALONE = re.compile(rf"(?<!\d){YEAR}(?!\d)")
ENDS_WITH_DATE = regex.compile(rf"(?r)(?:{IN_FIGURES}|{YEAR}[年년]) ?")
REACH = 40  # characters between the cue and the date


def read_birth_date(page: Page, slot: Slot) -> Iterator[Hit]:
    if slot.labelled or not _is_general_knowledge(page, slot.start):
        yield from _date_after(page, slot)


def before_born(page: Page, cue: Cue) -> Iterator[Hit]:
    """As in 1988年4月2日生まれ."""
    if not _is_general_knowledge(page, cue.start):
        yield from _date_before(page, cue)


def every_birth_date(page: Page, cues: Sequence[Cue], slots: Sequence[Slot]) -> Iterator[Hit]:
    """For a turn that is known to be about a private person."""
    yield from (hit for slot in slots if slot.kind == "birth" for hit in _date_after(page, slot))
    yield from (hit for cue in cues if "born_last" in cue.kinds for hit in _date_before(page, cue))


def _date_after(page: Page, slot: Slot) -> Iterator[Hit]:
    text, start = page.text, slot.start
    date = date_pattern(page.language).search(text, start, slot.end if slot.labelled else slot.end + REACH)
    if date and not slot.asked and date.start() - start > REACH:
        date = None
    if not date and (slot.labelled or slot.asked):
        date = WITHOUT_SEPARATORS.match(text, start, slot.end)
    date = date or WITHOUT_SEPARATORS.match(text, skip_fillers(page, start), slot.end)
    if date := date or YEAR_ALONE.search(text, start, start + len(" in 1999  ")):
        yield Hit(*date.span(), "private_date")


def _date_before(page: Page, cue: Cue) -> Iterator[Hit]:
    if match := ENDS_WITH_DATE.match(page.text, endpos=cue.start):
        yield Hit(match.start(), match.start() + len(match[0].rstrip()), "private_date")


@cache
def date_pattern(language: str) -> re.Pattern[str]:
    month = rf"{any_of(_months('en') | _months(language))}(?![^\W\d])"
    day, year = rf"{DAY}(?:st|nd|rd|th|er|o|\.|-?го)?", rf"\.?,?[ -](?:del? |of |พ\.ศ\. ?)?(?:{YEAR}|'\d\d)"
    day = rf"(?:{day}|{any_of(ordinals('dates', 'days', 'en'))})"
    named = rf"{day}[ -]?(?:of |de |ב)?{month}(?:{year})?|(?<![^\W\d]){month}(?:\.? (?:the )?{day}(?:{year})?|{year})"
    compact = rf"\d\d?-{month}-\d\d(?!\d)|\d\d{month}(?:{YEAR}|\d\d)"  # "12-Mar-85", "12MAR1985"
    return re.compile(rf"(?<![\d./])(?<![a-z\d]-)(?:{IN_FIGURES}|{compact}|{named})(?<!\.)(?!\d|[./-]\d)")


def _is_general_knowledge(page: Page, position: int) -> bool:
    """Without a "your", the assistant gives a public figure's. If the user gave it, it is spread here from there."""
    if page.turn.role != "assistant":
        return False
    before, your = page.text[max(0, position - 60) : position], words("your", page.language)
    return your.isdisjoint(re.findall(r"\w+", before)) and not any(word in before for word in filter(is_unspaced, your))


@cache
def weekdays(language: str) -> frozenset[str]:
    from babel import dates, localedata

    codes = filter(localedata.exists, ("en", language))
    names = (fold_word(name) for code in codes for name in dates.get_day_names("wide", locale=code).values())
    return frozenset(form for name in names for form in (name, name.removesuffix("日").removesuffix("-feira")))


def _months(language: str) -> set[str]:
    from babel import dates, localedata

    if not localedata.exists(language):
        return set()
    tables = [
        dates.get_month_names(width, context, language)
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    ]
    names = {fold_word(name).rstrip(".") for table in tables for name in table.values()} | {"sept"}
    return {name for name in names if not any(map(str.isdigit, name))}
