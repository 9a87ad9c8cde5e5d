import re

import phonenumbers
import pytest

from pii_trace.forms.respelled.phones import regions_of
from pii_trace.forms.respelled.words import tables
from tests.values.kinds.support import drawn, many, shape


@pytest.mark.parametrize(
    ("language", "source", "fiction"),
    [
        ("en", "(415) 867-5309", r"\([2-9]\d\d\) 555-01\d\d"),
        ("en", "867-5309", r"555-01\d\d"),
        ("en", "123-456-7890", r"[2-9]\d\d-555-01\d\d"),
        ("en", "1-800-356-9377", r"1-800-555-01\d\d"),
        ("en", "07911 123456", r"07700 900\d{3}"),
        ("en", "oh seven nine four four 318265", r"oh seven seven oh oh 900\d{3}"),
        ("en", "07700 481 226", r"07700 900 \d{3}"),
        ("ru", "+44 (0)20 7123 4567", r"\+44 \(0\)(20 7946 0|28 9649 6|29 2018 0)\d{3}"),
        ("en", "+61 2 9876 5432", r"\+61 [2378] (5550|7010) \d{4}"),
        ("de", "0151 23456789", r"0176 040690\d\d"),
        ("de", "089 12345678", r"0(30 23125|69 90009|40 66969|89 99998)\d{3}"),
        ("fr", "06 12 34 56 78", r"06 39 98 \d\d \d\d"),
        ("sv", "070-123 45 67", r"070-174 06 \d\d"),
    ],
)
def test_fiction_ranges_are_used_where_there_are_any(language, source, fiction):
    assert all(re.fullmatch(fiction, value) for value in many("phone", source, language=language))


@pytest.mark.parametrize("language", [*tables("numbers"), "tr", "sw"])
def test_realistic_numbers_keep_country_type_and_grouping(language):
    region = regions_of(language)[0]
    number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
    source = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
    for value in many("phone", source, count=5, realistic=True):
        new = phonenumbers.parse(value)
        assert (new.country_code, shape(value)) == (number.country_code, shape(source))
        assert phonenumbers.number_type(new) == phonenumbers.number_type(number)


def test_each_form_gets_the_same_number_in_its_own_spelling():
    forms = "+1 415 867 5309", "(415) 867-5309 ext. 22", "4158675309", "5309", "４１５－８６７－５３０９"
    spoken = "Four one five, eight six seven, five three oh nine"
    international, extended, bare, tail, wide, said = drawn("phone", *forms, spoken)
    assert international.replace(" ", "") == f"+1{bare}"
    assert re.fullmatch(rf"\({bare[:3]}\) 555-{tail} ext\. (?!22)\d\d", extended)
    assert int(wide.replace("－", "")) == int(bare) and not wide.isascii()
    words = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    assert said.lower().replace(",", "").split() == [words[int(digit)] for digit in bare] and said[0].isupper()


def test_a_crowded_country_gets_numbers_that_reach_nobody():
    for value in many("phone", "+44 7911 123456", attempt=4):
        assert not phonenumbers.is_valid_number(phonenumbers.parse(value))


def test_stray_words_in_a_mark_go():
    assert re.fullmatch(r"call (?!Quill)\w{5} on \d{3}-555-01\d\d", drawn("phone", "call Quill on 415-867-5309")[0])
    assert re.fullmatch(r"\+1 \d{3}-555-01\d\d", drawn("phone", "[Phone Number]")[0])


def test_each_number_of_a_list_is_fictional():
    (value,) = drawn("phone", "415-867-5309 or +44 7911 123456")
    assert re.fullmatch(r"\d{3}-555-01\d\d or \+44 7700 900\d{3}", value)
