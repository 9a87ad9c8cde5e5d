"""Read dates, whole or partial, and keep where each field is written."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from pii_trace.forms.folding import Folded, fold
from pii_trace.forms.respelled.calendars import ERAS, HAN_DAYS, HAN_DIGITS, ROMAN_MONTHS, day_names, month_names
from pii_trace.forms.respelled.words import WORD_END, WORD_START, any_of, pattern, tables, words

BUDDHIST_OFFSET = 543
FIRST_BUDDHIST_YEAR = 2400
HAN_NUMBERS = {name: day for day, name in enumerate(HAN_DAYS, 1)}
NUMBERED_MONTHS = {name.lower(): month for month, name in enumerate(ROMAN_MONTHS, 1)} | HAN_NUMBERS
HAN_TO_DIGITS = str.maketrans(HAN_DIGITS + "零元", "012345678901")


class Day(NamedTuple):
    """A date, with None for what is not written. A year of two digits is below 100."""

    year: int | None
    month: int | None
    day: int | None

    @property
    def key(self) -> Day:
        return self if self.year is None else self._replace(year=self.year % 100)


class Reading(NamedTuple):
    day: Day
    fields: tuple[str, str]  # the match's groups that hold the month and the day


class WrittenDate(NamedTuple):
    match: regex.Match[str]
    readings: tuple[Reading, ...]  # two for 03/04/2020, the likelier first


class MarkedDates(NamedTuple):
    folded: Folded
    language: str  # of the month names, which may not be the conversation's
    dates: tuple[WrittenDate, ...]


@lru_cache(maxsize=16384)
def read_marked(text: str, language: str, day_first: bool = False) -> MarkedDates:
    """The dates in a text that is said to be one. A bare year or month counts, and so does a foreign month."""
    folded = fold(text, escapes=False)
    beside_number = regex.findall(r"(?<=\d\W{0,2})[\p{L}\p{M}]{3,}|[\p{L}\p{M}]{3,}(?=\W{1,2}\d{4})", folded.text)
    known = month_names(language).keys() | words("dates", "words", language) if beside_number else set()
    if known.isdisjoint(beside_number) and beside_number:
        speakers = (code for code in tables("dates") if not month_names(code).keys().isdisjoint(beside_number))
        language = next(speakers, language)
    return MarkedDates(folded, language, tuple(read_dates(folded.text, language, day_first, is_marked=True)))


def read_dates(text: str, language: str, day_first: bool = False, is_marked: bool = False) -> Iterator[WrittenDate]:
    """The dates in a folded text."""
    for match in _pattern(language, is_marked).finditer(text):
        orders = [("month", "day")]
        if match["first"]:
            orders = [("second", "first"), ("first", "second")]
            if language == "en" and not day_first and "." not in match[0]:
                orders.reverse()
        readings = [Reading(day, order) for order in orders if (day := _day(match, order, language))]
        if readings:
            yield WrittenDate(match, tuple(readings[:1] if readings[0].day == readings[-1].day else readings))


def writes_day_first(dates: Sequence[str], language: str) -> bool:
    """Whether an English conversation shows, by a date such as 25/12/2020, that it puts the day first."""
    fields = {
        written.readings[0].fields[1]
        for text in dates
        for written in read_marked(text, language).dates
        if written.match["second"] and len(written.readings) == 1 and written.match["first"] != written.match["second"]
    }
    return fields == {"first"}


def _day(match: regex.Match[str], order: tuple[str, str], language: str) -> Day | None:
    month_text, day_text = match.group(*order)
    month = _month(month_text, language) if month_text else None
    day = _day_of_month(day_text) if day_text else None
    is_valid = (month is None or 1 <= month <= 12) and (day is None or 1 <= day <= 31)
    return Day(_year(match), month, day) if is_valid else None


def _year(match: regex.Match[str]) -> int | None:
    if not match["year"]:
        return None
    year = int(match["year"].translate(HAN_TO_DIGITS))
    if match["era"]:
        return ERAS[match["era"]] + year - 1
    return year - BUDDHIST_OFFSET if year >= FIRST_BUDDHIST_YEAR else year


def _month(text: str, language: str) -> int:
    if names := month_names(language).get(text):
        return names[0].position + 1
    return int(text) if text.isdecimal() else NUMBERED_MONTHS.get(text, 0)


def _day_of_month(text: str) -> int:
    if text.isdecimal():
        return int(text)
    return HAN_NUMBERS.get(text) or day_names()[text.replace(" ", "-")][0].position + 1


@cache
def _pattern(language: str, is_marked: bool) -> regex.Pattern[str]:
    year = r"(?P<year>(?:1[89]|2[015])\d\d)"
    short_year = r"(?P<year>\d\d)(?![:\d])"
    month, day = r"(?P<month>1[0-2]|0?[1-9])", r"(?P<day>3[01]|[12]\d|0?[1-9])"
    padded = r"(?P<month>1[0-2]|0[1-9])(?P<day>3[01]|[12]\d|0[1-9])"
    name = rf"(?P<month>{any_of(month_names(language))}){WORD_END}"
    ending = rf"(?P<ending>{any_of(words('dates', 'endings', language))}{WORD_END})?"
    day_word = any_of(day_names()).replace(r"\-", "[ -]")
    ordinal = rf"(?:{day}(?!\d){ending}|(?P<day>{day_word}){WORD_END})"
    link = rf"[ ,./-]{{0,3}}(?:{any_of(words('dates', 'links', language))}[ -]?)?"
    any_year = rf"(?:{link}{year}|(?:[/-]|,? ')?{short_year}| {short_year}(?! ?\w))"
    han = any_of(HAN_NUMBERS)
    east_year = rf"(?:(?P<era>{any_of(ERAS)}) ?(?P<year>\d\d?|元)|{year}|(?P<year>\d\d|[{HAN_DIGITS}零]{{4}})) ?[年년]"
    east_month, east_day = rf"(?:{month}|(?P<month>{han})) ?[月월]", rf"(?:{day}|(?P<day>{han})) ?[日일号]"
    gap = r"(?P<gap>[/._ -]|\. )"
    layouts = [
        rf"(?:{east_year} ?)?{east_month}(?: ?{east_day})?",
        rf"(?:{day},? )?thang {month}(?!\d)(?:(?:,? nam |, |[/ ]){year})?",
        rf"{year}{gap}{month}(?P=gap){day}",
        rf"(?P<first>\d\d?){gap}(?P<second>\d\d?)(?:(?P=gap)|(?<=\.\d\d?)\. ?)(?:{year}|(?<! ){short_year})",
        rf"{year}[ /-]{name}{link}{ordinal}",
        rf"{ordinal}{link}{name}{any_year}?",
        rf"{name}{link}{ordinal}(?:{link}{year}|,? '{short_year})?",
        rf"{name}{link}{year}",
        rf"{day}[ .](?P<month>[ivx]{{1,4}})[ .]{year}",
        rf"{year}{padded}",
        rf"(?P<first>[0-3]\d)(?P<second>[0-3]\d){year}",
    ]
    if is_marked:
        layouts += [
            rf"{year}{padded}(?=\d{{4,6}}$)(?P<time>\d+)",
            rf"{year}[/.-]{month}",
            rf"{month}[/.-](?:{year}|(?P<year>3[2-9]|[4-9]\d)(?! ?[ap]\.?m))",
            rf"(?P<first>[0-3]?\d)[/.-](?P<second>[0-3]?\d)(?![:\d]| ?[ap]\.?m|\.? {name})",  # but not "3-5 June"
            rf"(?P<year>\d\d){padded}",
            east_year,
            rf"{year}(?!s\b)",
            name,
        ]
    # A number may touch a letter ("scan20200304"), but a name must start a word.
    return pattern(rf"(?:(?=\d)(?<!\d:?)|(?!\d){WORD_START})(?:{'|'.join(layouts)})(?:(?<!\d)|(?!\d))")
