import random
import re
from datetime import date, timedelta

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.forms.respelled.words import tables
from pii_trace.values.kinds import draw_day_shift, writes_day_first
from tests.values.kinds.support import drawn

LANGUAGES = [*tables("dates"), "tr", "sv"]


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("en", "1990-04-12", "1989-03-03"),
        ("en", "Thursday, 12 APR 1990", "Friday, 3 MAR 1989"),
        ("en", "the 12th of april, 1990", "the 3rd of march, 1989"),
        ("en", "April twelfth, 1990", "March third, 1989"),
        ("en", "4/12/90", "3/3/89"),
        ("en", "12-May-90", "02-Apr-89"),
        ("en", "19900412", "19890303"),
        ("en", "1990-04-12T05:36:54Z", "1989-03-03T05:36:54Z"),
        ("en", "20 April and 31 May 2007", "11 March and 21 April 2006"),
        ("en", "May 13-15", "April 4-6"),
        ("en", "13th to 15th May 1990", "3rd to 5th April 1989"),
        ("de", "13.-15. Mai 1990", "3.-5. April 1989"),
        ("en", "10-12 May 1990", "1-2 April 1989"),
        ("en", "1767225600", "1732233600"),
        ("en", "12 марта 1990", "31 января 1989"),
        ("en", "April 1990", "March 1989"),
        ("en", "1990", "1989"),
        ("de", "03.03.1985", "23.01.1984"),
        ("fr", "1er mars 1985", "21 janvier 1984"),
        ("ru", "12 апреля 1990 г.", "3 марта 1989 г."),
        ("ru", "в апреле 1990 года", "в марте 1989 года"),
        ("pl", "12 IV 1990", "3 III 1989"),
        ("el", "12 ΑΠΡΙΛΙΟΥ 1990", "3 ΜΑΡΤΙΟΥ 1989"),
        ("ar", "١٢ نيسان ١٩٩٠", "٣ آذار ١٩٨٩"),
        ("th", "12 เม.ย. พ.ศ. 2533", "3 มี.ค. พ.ศ. 2532"),
        ("zh", "一九九〇年四月十二日", "一九八九年三月三日"),
        ("ja", "平成元年4月12日(水)", "昭和63年3月3日(木)"),
        ("ko", "1990년 04월 12일생", "1989년 03월 03일생"),
    ],
)
def test_a_date_moves_by_the_offset_and_keeps_its_spelling(language, source, expected):
    assert drawn("date", source, language=language, day_shift=-405) == [expected]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("style", ["long", "full"])
def test_the_dates_of_cldr_move_with_their_weekdays(language, style):
    for day in (date(1990, month, 2 * month + 1) for month in range(1, 13)):
        source, expected = (format_date(each, style, language) for each in (day, day - timedelta(405)))
        (value,) = drawn("date", source, language=language, day_shift=-405)
        assert value == expected


def test_a_fuller_mention_settles_what_another_leaves_open():
    forms = "12/04/1990", "12 April 1990", "Apr 12", "April 1990"
    assert drawn("date", *forms, day_shift=-385) == ["23/03/1989", "23 March 1989", "Mar 23", "March 1989"]


def test_a_conversation_can_show_that_it_puts_the_day_first():
    assert writes_day_first(["25/12/2020", "03/07/2024"], "en")
    assert not writes_day_first(["12/25/2020", "03/07/2024", "1 May 2020"], "en")
    assert drawn("date", "03/07/2024", day_shift=-371, day_first=True) == ["28/06/2023"]


@pytest.mark.parametrize("source", ["1993", "May", "May 1993", "May 20", "Tuesday", "1990s", "two years", "12.45 p.m."])
@pytest.mark.parametrize("shift", [0, 7, -364, -366])
def test_a_partial_date_changes_whatever_the_offset(source, shift):
    (value,) = drawn("date", source, day_shift=shift)
    assert value != source and len(value.split()) == len(source.split())


def test_a_mark_that_is_no_date_keeps_nothing_that_identifies():
    assert re.fullmatch(r"\d+ [A-Z][a-z]+ \d{4}", drawn("date", "last Quillmas")[0])
    assert re.fullmatch(r"(?!Quill)\w{5}'s birthday, 25 February", drawn("date", "Quill's birthday, 2 March")[0])


@given(st.lists(st.dates(date(1990, 1, 1), date(1995, 1, 1)), min_size=1, max_size=30, unique=True), st.integers())
def test_the_offset_keeps_order_and_weekdays_and_lands_on_no_source_date(days, seed):
    texts = [day.isoformat() for day in days]
    shift = draw_day_shift(texts, "en", random.Random(seed))
    values = [drawn("date", text, day_shift=shift)[0] for text in texts]
    assert values == [(day + timedelta(shift)).isoformat() for day in days]
    assert shift % 7 == 0 and shift < -366 and not set(values) & set(texts)


def test_a_marked_weekday_changes_and_still_agrees_with_its_date():
    shift = draw_day_shift(["Thursday", "1990-04-12"], "en", random.Random(0))
    weekday, day = (drawn("date", text, day_shift=shift)[0] for text in ("Thursday", "1990-04-12"))
    assert "Thursday" != weekday == f"{date.fromisoformat(day):%A}"
