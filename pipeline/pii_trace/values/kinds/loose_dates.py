"""What a date's mark holds besides dates: weekdays, times, numbers and words."""

import random
from collections.abc import Iterator
from functools import cache, partial

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.calendars import weekday_names
from pii_trace.forms.respelled.dates import MarkedDates
from pii_trace.forms.respelled.spoken import digit_words, number_words
from pii_trace.forms.respelled.words import WORD_END, any_of, pattern, words
from pii_trace.forms.scripts import cased_like
from pii_trace.values.kinds.shapes import in_case_of, ordinal_ending, same_shape, styled_number
from pii_trace.values.kinds.spelling import Patch

# A number is replaced by one of its own bracket, so that a quarter, a month, an hour, a day or a minute stays one.
BRACKETS = (range(1, 5), range(5, 10), range(10, 13), range(13, 24), range(24, 32), range(32, 60))
SECONDS_A_DAY = 86_400


def says_when(mark: MarkedDates) -> bool:
    return any(piece["weekday"] or piece["number"] or piece["count"] or piece["time"] for piece in _pieces(mark))


def is_lone_weekday(mark: MarkedDates) -> bool:
    return not mark.dates and any(piece["weekday"] for piece in _pieces(mark))


def loose_patches(form: str, mark: MarkedDates, shift: int, seed: float) -> Iterator[Patch]:
    """Weekdays move with the dates, a date's time of day and generic words stay, and all else is redrawn."""
    for piece in _pieces(mark):
        start, end = mark.folded.source(*piece.span())
        old, rng = form[start:end], random.Random(f"{seed}{piece[0]}")
        if piece["weekday"]:
            name = weekday_names(mark.language)[piece[0]][0]
            days = shift if mark.dates or shift % 7 else rng.randint(1, 6)
            yield start, end, in_case_of(old, name.names[(name.position + days) % 7])
        elif piece["number"] or (piece["time"] and not mark.dates):
            new = regex.sub(r"(\d+)(st|nd|rd|th|s\b)?", partial(_number, shift=shift, rng=rng), piece[0])
            yield start, end, cased_like(old, styled_number(new, old))
        elif piece["count"]:
            others = [word for word in digit_words([piece[0]], mark.language)[2:] if fold_word(word) != piece[0]]
            yield start, end, in_case_of(old, rng.choice(others))
        elif piece["word"] and piece[0] not in words("dates", "words") | words("dates", "links"):
            yield start, end, in_case_of(old, same_shape(piece[0], rng))


def _number(match: regex.Match[str], shift: int, rng: random.Random) -> str:
    old, ending = match[1], match[2] or ""
    value = int(old) if len(old) < 20 else 0
    if len(old) in (10, 13) and int(old[0]) == 1:  # Unix time, in seconds or milliseconds
        new = value + shift * SECONDS_A_DAY * 10 ** (len(old) - 10)
    elif ending == "s" and value > 10:  # a decade
        new = value - 10
    elif bracket := next((bracket for bracket in BRACKETS if value in bracket), None):
        new = rng.choice([other for other in bracket if other != value])
    else:
        return same_shape(old, rng) + ending
    return f"{abs(new):0{len(old)}}" + (ordinal_ending(new) if len(ending) == 2 else ending)


def _pieces(mark: MarkedDates) -> Iterator[regex.Match[str]]:
    edges = [0, *(edge for written in mark.dates for edge in written.match.span()), len(mark.folded.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        yield from _pattern(mark.language).finditer(mark.folded.text, start, end)


@cache
def _pattern(language: str) -> regex.Pattern[str]:
    count = any_of(number_words(language).keys() - {"o", "oh"}) + WORD_END
    return pattern(
        r"(?P<time>\d\d?(?:(?::\d\d){1,2}(?:[.,]\d{1,9})?(?: ?[+-]\d\d:?\d\d)?|(?:\.\d\d)?(?= ?[ap]\.?m\b)|h\d\d))"
        rf"|(?P<number>\d++(?:(?:st|nd|rd|th|s){WORD_END})?)"
        rf"|(?P<weekday>{any_of(weekday_names(language))}){WORD_END}"
        rf"|(?P<count>{count}(?:[ -]{count})*)"
        rf"|{any_of(words('dates', 'words', language))}{WORD_END}|(?P<word>[\p{{L}}\p{{M}}\p{{N}}--\d]++)"
    )
