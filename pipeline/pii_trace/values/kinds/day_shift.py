"""Choose the one offset by which all dates of a conversation move."""

import random
from collections.abc import Sequence
from datetime import date, timedelta

from pii_trace.forms.respelled.date_search import parts_of
from pii_trace.forms.respelled.dates import Day, read_marked, writes_day_first
from pii_trace.values.kinds.loose_dates import is_lone_weekday

FEWEST_WEEKS = 53  # so that every year changes
MOST_WEEKS = 208
TRIES = 40
TRIES_A_RANGE = 4  # after these the range grows, to about a century in the end
LEAP_YEAR = 2024
LAST_SHORT_YEAR = 40  # "'41" is 1941


def draw_day_shift(dates: Sequence[str], language: str, rng: random.Random) -> int:
    """Days to add: one to four years back, or further if some dates would land on others.

    It is a whole number of weeks, so that a weekday outside the marks stays right, unless a weekday is marked itself.
    """
    day_first = writes_day_first(dates, language)
    marks = [read_marked(text, language, day_first) for text in dict.fromkeys(dates)]
    written = [each for mark in marks for each in mark.dates]
    days = {each.readings[0].day: completed(each.readings[0].day, Day(None, None, None)) for each in written}
    taken = {reading.day.key for each in written for reading in each.readings}
    taken_parts = {part for day in taken for part in parts_of(day)[:2]}
    odd_days = rng.randint(1, 6) if any(map(is_lone_weekday, marks)) else 0

    def clashes(shift: int) -> int:
        count = 0
        for day, whole in days.items():
            new = moved(day, whole, shift)
            shown = Day(*(None if old is None else part for old, part in zip(day, new.timetuple(), strict=False))).key
            swapped = Day(shown.year, shown.day, shown.month)
            count += shown in taken_parts or not taken.isdisjoint([shown, swapped, *parts_of(shown)])
            count += day.day is not None and (new.day == day.day or new.month == day.month) and len(days) < 4
        return count

    fewest = (len(days) * 2 + 1, 0)
    for attempt in range(TRIES):
        shift = -7 * rng.randint(FEWEST_WEEKS, round(MOST_WEEKS * 1.43 ** (attempt // TRIES_A_RANGE))) - odd_days
        fewest = min(fewest, (clashes(shift), -shift))
        if not fewest[0]:
            break
    return -fewest[1]


def completed(day: Day, anchor: Day) -> date:
    """A date for a partial one: from a fuller mention, or else the middle of its month or year."""
    year = day.year if day.year is not None else anchor.year
    if year is not None and year < 100:
        century = (
            anchor.year // 100 * 100 if anchor.year and anchor.year > 100 else 1900 + 100 * (year <= LAST_SHORT_YEAR)
        )
        year += century
    first = date(year or LEAP_YEAR, day.month or anchor.month or 7, 1)
    return first + timedelta((day.day or anchor.day or 15) - 1)  # 31 April is 1 May


def moved(day: Day, whole: date, shift: int) -> date:
    """Shifted, and further if what `day` shows of the date would not change."""
    new = whole + timedelta(max(shift, (date(1000, 1, 1) - whole).days))
    while all(old in (None, part) for old, part in zip(day.key, (new.year % 100, new.month, new.day), strict=True)):
        new -= timedelta(7)
    return new
