"""Tell which country a phone number is in."""

from functools import lru_cache

import phonenumbers
from babel.core import get_global
from phonenumbers import PhoneNumber

from pii_trace.forms.respelled.codes import read_code
from pii_trace.forms.respelled.words import tables


@lru_cache(maxsize=16384)
def read_phone(text: str, language: str) -> PhoneNumber | None:
    """The likeliest reading: by its country code, or else valid or of the right length where the language is spoken."""
    code = read_code(text, "private_phone", language)
    if not (code.key.isdecimal() and 6 <= len(code.key) <= 15):
        return None
    if code.country_code:
        return _likeliest(
            [phone_number(code.country_code, digits) for digits in (code.key, "0" + code.key)], strict=False
        )
    countries = [phonenumbers.country_code_for_region(region) for region in regions_of(language)]
    # North America has no trunk zero, so a number that had one is from elsewhere.
    readings = [
        phone_number(country, digits)
        for country in dict.fromkeys([*countries, 1])
        if not (code.had_zero and country == 1)
        for digits in dict.fromkeys([code.key.removeprefix(str(country)), code.key, "0" * code.had_zero + code.key])
    ]
    if language == "en" and not code.had_zero and len(code.key) in (7, 10):
        return phone_number(1, code.key)  # invented North American numbers are often valid somewhere else
    if language == "en" and code.had_zero and len(code.key) == 10 and code.key[0] in "127":
        return phone_number(44, code.key)  # and so are invented British ones
    return _likeliest(readings, strict=True)


def regions_of(language: str) -> list[str]:
    """Where the language is spoken, likeliest first."""
    if language in tables("numbers"):
        return str(tables("numbers")[language]["regions"]).split()
    region = get_global("likely_subtags").get(language, "").rpartition("_")[2]
    return [region if region in phonenumbers.SUPPORTED_REGIONS else "US"]


def subscriber_digits(number: PhoneNumber) -> str:
    """The number without its area code, as a neighbour would write it."""
    area = 3 if number.country_code == 1 else phonenumbers.length_of_national_destination_code(number)
    return phonenumbers.national_significant_number(number)[area:]


def phone_number(country_code: int | None, digits: str) -> PhoneNumber:
    return PhoneNumber(country_code, int(digits), italian_leading_zero=digits.startswith("0") or None)


def _likeliest(readings: list[PhoneNumber], strict: bool) -> PhoneNumber | None:
    for test in (phonenumbers.is_valid_number, phonenumbers.is_possible_number):
        if fitting := next(filter(test, readings), None):
            return fitting
    return None if strict else readings[0]
