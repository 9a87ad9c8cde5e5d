"""Find a date that is written another way, and group the ways."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from pii_trace.forms.respelled.calendars import day_names
from pii_trace.forms.respelled.codes import read_code
from pii_trace.forms.respelled.dates import BUDDHIST_OFFSET, Day, WrittenDate, read_dates, read_marked
from pii_trace.forms.respelled.words import stretches
from pii_trace.records import Value

LONGEST_DATE = 48  # characters


class DateIndex:
    """Some marked dates, ready to be looked for in any number of texts."""

    def __init__(self, values: Sequence[Value], language: str) -> None:
        self.language = language
        self.certain: dict[Day, Value] = {}  # what can be read one way only
        self.likely: dict[Day, Value] = {}
        self.possible: dict[Day, Value] = {}
        self.yearless: dict[Day, Value] = {}
        for value in reversed(values):
            for written in read_marked(value.text, language).dates:
                keys = [reading.day.key for reading in written.readings]
                self.likely |= dict.fromkeys([keys[0], *parts_of(keys[0])], value)
                self.possible |= dict.fromkeys(keys, value)
                if len(keys) == 1:
                    self.certain[keys[0]] = value
                if keys[0].year is None:
                    self.yearless[keys[0]] = value
        for day in self.possible:  # once its year is known, the same day of other years is another date
            if day.year is not None:
                self.yearless.pop(day._replace(year=None), None)
        self.clues = _clues(self.possible)

    def find(self, text: str) -> Iterator[tuple[int, int, Value]]:
        # Reading dates is slow, so only the text around a day's or a year's number is read.
        for first, last in stretches((clue.span() for clue in self.clues.finditer(text)), LONGEST_DATE):
            left = max(0, first - LONGEST_DATE)
            for written in read_dates(text[left : last + LONGEST_DATE], self.language):
                start, end = (left + offset for offset in written.match.span())
                if start < last and end > first and (value := self._value_of(written)):
                    yield start, end, value

    def _value_of(self, written: WrittenDate) -> Value | None:
        first, *other = (reading.day.key for reading in written.readings)
        if first.year is None and first.day is None:
            return None
        # 03/04/2020 and 04/03/2020 are two dates, but either may be "4 March 2020".
        swapped = self.certain.get(other[0]) if other else self.possible.get(first)
        return self.likely.get(first) or swapped or self.yearless.get(first._replace(year=None))


def _clues(days: Collection[Day]) -> re.Pattern[str]:
    """What every spelling of these dates holds one of."""
    numbers = {day.day for day in days if day.day}
    years = {day.year % 100 + offset for day in days if day.year is not None for offset in (0, BUDDHIST_OFFSET)}
    words = [name.rpartition("-")[2] for name, (day, *_) in day_names().items() if day.position + 1 in numbers]
    full_years = [rf"(?:1[89]|2[015]){year % 100:02}" for year in years]
    return re.compile(
        "|".join([*full_years, *(rf"{number}(?<![1-9]{number})(?!\d)" for number in numbers), *words, "月"])
    )


def parts_of(day: Day) -> list[Day]:
    """The partial dates that a whole one may be shortened to."""
    if None in day:
        return []
    return [day._replace(year=None), day._replace(day=None), Day(day.year, None, None), Day(None, day.month, None)]


def group_dates(texts: Sequence[str], language: str) -> list[list[str]]:
    """One entity for each day. A partial date joins a whole one if it fits no other."""
    marked = {text: read_marked(text, language).dates for text in texts}
    options = {text: [r.day.key for r in dates[0].readings] for text, dates in marked.items() if len(dates) == 1}
    days = _settle(options)
    wholes = defaultdict(set)
    for day in days.values():
        for part in parts_of(day):
            wholes[part].add(day)

    def key(text: str) -> object:
        if text not in days:
            several = tuple(written.readings[0].day.key for written in marked[text])
            return several or read_code(text, "secret", language).key or text
        fitting = next((wholes[day] for day in [days[text], *options[text]] if day in wholes), set())
        return next(iter(fitting)) if len(fitting) == 1 else days[text]

    groups: dict[object, list[str]] = {}
    for text in texts:
        groups.setdefault(key(text), []).append(text)
    return list(groups.values())


def _settle(options: dict[str, list[Day]]) -> dict[str, Day]:
    """Read 03/04/2020 as a day that is also written in another layout, or else in the likelier way."""
    days = {text: readings[0] for text, readings in options.items() if len(readings) == 1}
    layouts: dict[Day, set[str]] = {day: set() for day in days.values()}
    for text, readings in options.items():
        if text not in days:
            likelier, other = readings
            layout = "".join(character for character in text if not character.isdecimal())
            is_other = likelier not in layouts and layout not in layouts.get(other, {layout})
            days[text] = other if is_other else likelier
            layouts.setdefault(days[text], set()).add(layout)
    return days
