"""Move dates by the conversation's offset, and write them as they were written."""

import random
from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

import regex
from babel.dates import format_date

from pii_trace.forms.respelled.calendars import (
    ERAS,
    HAN_DAYS,
    HAN_DIGITS,
    ROMAN_MONTHS,
    Name,
    day_names,
    locale_of,
    month_names,
)
from pii_trace.forms.respelled.dates import (
    BUDDHIST_OFFSET,
    FIRST_BUDDHIST_YEAR,
    Day,
    MarkedDates,
    Reading,
    WrittenDate,
    read_marked,
)
from pii_trace.values.kinds.day_shift import completed, moved
from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.loose_dates import loose_patches, says_when
from pii_trace.values.kinds.shapes import in_case_of, ordinal_ending, styled_number
from pii_trace.values.kinds.spelling import Patch, patched

TO_HAN = str.maketrans("0123456789", HAN_DIGITS)
RANGE_START = regex.compile(r"(?r)(?<![\d:./-])(?P<day>\d\d?)(?P<ending>st|nd|rd|th)?(?:\.? ?- ?| to )")
RANGE_END = regex.compile(r"(?: ?- ?| to )(?P<day>\d\d?)(?![\d:]|[./]\d)(?P<ending>st|nd|rd|th)?")


def draw_date(forms: Sequence[str], draw: Draw) -> list[str]:
    marks = [read_marked(form, draw.language, draw.day_first) for form in forms]
    if not any(mark.dates or says_when(mark) for mark in marks):
        return [_any_date(draw.rng, draw.language)] * len(forms)
    # A value that was turned down leaves the common offset, by whole weeks so that weekdays still agree.
    shift = draw.day_shift - 7 * draw.rng.randint(draw.attempt, 60 * draw.attempt**2)
    single = [mark.dates[0] for mark in marks if len(mark.dates) == 1]
    fullest = min(single, key=_vagueness).readings[0].day if single else Day(None, None, None)
    seed = draw.rng.random()
    values = []
    for form, mark in zip(forms, marks, strict=True):
        patches: list[Patch] = []
        loose = {start: (start, end, new) for start, end, new in loose_patches(form, mark, shift, seed)}
        for written in mark.dates:
            # In "20 April and 31 May 2007", the last date lends its year.
            anchor = fullest if len(mark.dates) == 1 else Day(mark.dates[-1].readings[0].day.year, None, None)
            reading = next((r for r in written.readings if r.day[1:] == anchor[1:]), written.readings[0])
            new = moved(reading.day, completed(reading.day, anchor), shift)
            patches += _patches(form, mark, written, reading, new)
            # What ends a range of days moves with its date, unless it is part of another date.
            loose |= {patch[0]: patch for patch in _range_end(form, mark, written, reading, new) if patch[0] in loose}
        values.append(patched(form, [*patches, *loose.values()]))
    return values


def _vagueness(written: WrittenDate) -> tuple[int, int, int]:
    day = written.readings[0].day
    return day.count(None), len(written.readings), -(day.year or 0)


def _any_date(rng: random.Random, language: str) -> str:
    """For a mark such as "last spring", which names no date."""
    day = date(1970, 1, 1) + timedelta(rng.randrange(20_000))
    text = format_date(day, "d MMMM y" if language == "en" else "long", locale_of(language))
    return regex.sub(r"[,'\"]", "", text).replace("\u202f", " ")


def _patches(form: str, mark: MarkedDates, written: WrittenDate, reading: Reading, new: date) -> Iterator[Patch]:
    match = written.match
    month_group, day_group = reading.fields
    numbers = [text for text in match.group(month_group, day_group) if text and text.isdecimal()]
    # "12/25" does not show whether it pads. With a month's name or counter people do not; with numbers alone they do.
    is_numeric = not regex.search(r"\p{L}", match[0]) or "-" in match[0].replace(f"-{match['ending']}", "")
    pads = any(text[0] == "0" for text in numbers) or (is_numeric and all(len(text) == 2 for text in numbers))
    era = max((name for name, first in ERAS.items() if first <= new.year), key=ERAS.__getitem__, default="明治")
    texts = {
        "era": era,
        "year": _year(match["year"] or "", new.year - ERAS[era] + 1 if match["era"] else new.year, bool(match["era"])),
        month_group: _month(match, month_group, new.month, pads, mark.language),
        day_group: _day(match[day_group] or "", new.day, pads),
        "ending": _ending(match["ending"] or "", new.day, mark.language),
    }
    for group, text in texts.items():
        if match[group]:
            start, end = mark.folded.source(*match.span(group))
            old = form[start:end]
            yield start, end, styled_number(text, old) if text.isdecimal() else in_case_of(old, text)


def _range_end(form: str, mark: MarkedDates, written: WrittenDate, reading: Reading, new: date) -> Iterator[Patch]:
    """The 5 of "March 3-5", or the 3 of "3-5 March". It stays within the new month."""
    match, day = written.match, reading.day.day
    if day is None or match["first"] or match["month"].isdecimal():
        return
    other = RANGE_START.match(match.string, 0, match.start()) or RANGE_END.match(match.string, match.end())
    if other:
        number = max(1, min(new.day + int(other["day"]) - day, monthrange(new.year, new.month)[1]))
        start, end = mark.folded.source(other.start("day"), max(other.end("day"), other.end("ending")))
        yield start, end, styled_number(f"{number}{ordinal_ending(number) if other['ending'] else ''}", form[start:end])


def _year(old: str, year: int, in_era: bool) -> str:
    if in_era:
        return str(max(year, 1))
    if not old.isdecimal():
        return str(year).translate(TO_HAN)
    return f"{year + BUDDHIST_OFFSET * (int(old) >= FIRST_BUDDHIST_YEAR):04}"[-len(old) :]


def _month(match: regex.Match[str], group: str, month: int, pads: bool, language: str) -> str:
    old = match[group] or ""
    if names := month_names(language).get(old):
        # "May" may be the full name or the short one. A hyphen or a full stop after it says short.
        is_short = match.string[match.end(group) : match.end(group) + 2].rstrip() in ("-", ".") or "-" in match[0]
        name: Name = min(names, key=lambda name: len("".join(name.names))) if is_short else names[0]
        return name.names[month - 1]
    if old.isdecimal():
        return f"{month:0{1 + pads}}"
    return ROMAN_MONTHS[month - 1] if old.isascii() else HAN_DAYS[month - 1]


def _day(old: str, day: int, pads: bool) -> str:
    if old.isdecimal():
        return f"{day:0{1 + pads}}"
    return day_names()["first"][0].names[day - 1] if old.isascii() else HAN_DAYS[day - 1]


def _ending(old: str, day: int, language: str) -> str:
    if old in ("st", "nd", "rd", "th"):
        return ordinal_ending(day)
    if language == "bn":
        return {1: "লা", 2: "রা", 3: "রা", 4: "ঠা"}.get(day, "ই" if day < 19 else "শে")
    if old in ("ste", "de"):
        return "ste" if day in (1, 8) or day >= 20 else "de"
    if old in ("er", "o", "°"):  # only the first of a month is an ordinal in Romance languages
        return old.replace("o", "º") if day == 1 else ""
    return old.replace("σ", "ς")
