"""Draw phone numbers of the same country and length, from the ranges kept for fiction where there are any."""

import random
from collections.abc import Sequence
from functools import cache

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberType, is_valid_number, national_significant_number, number_type

from pii_trace.forms.respelled.codes import completeness, read_code
from pii_trace.forms.respelled.phones import phone_number, read_phone, regions_of
from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.shapes import same_shape
from pii_trace.values.kinds.spelling import respell
from pii_trace.values.kinds.tables import table

NORTH_AMERICA = 1
TRIES = 40
CROWDED = 2  # attempts, after which any of the country's ranges will do; after twice as many, any unassigned number


def draw_phone(forms: Sequence[str], draw: Draw) -> list[str]:
    codes = [read_code(form, "private_phone", draw.language) for form in forms]
    key = max((code.key for code in codes), key=completeness)
    if not any(map(str.isdecimal, key)):
        return [_any_number(draw)] * len(forms)
    # The form with a country code knows best.
    ranked = sorted(zip(codes, forms, strict=True), key=lambda pair: (not pair[0].country_code, -len(pair[0].key)))
    if number := read_phone(ranked[0][1], draw.language):
        digits = _draw_number(number, draw)[-len(key) :]
        new_key = key[: -len(digits)] + digits
    else:
        kept = 2 if key.isdecimal() and len(key) > 8 else 0  # enough to tell a mobile from a landline
        new_key = key[:kept] + same_shape(key[kept:], draw.rng)
    seed = draw.rng.random()
    return [respell(form, code, new_key, draw.language, seed) for form, code in zip(forms, codes, strict=True)]


def _any_number(draw: Draw) -> str:
    """For a mark without a digit that we can read."""
    example = _mobile_example(regions_of(draw.language)[0])
    number = phone_number(example.country_code, _draw_number(example, draw))
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)


def _draw_number(number: PhoneNumber, draw: Draw) -> str:
    country, digits = number.country_code or 0, national_significant_number(number)
    if draw.realistic:
        return _plausible(number, draw.rng)
    if country == NORTH_AMERICA and len(digits) == 10:
        region = phonenumbers.region_code_for_number(number)
        is_free = number_type(number) == PhoneNumberType.TOLL_FREE and draw.attempt < CROWDED
        area = digits[:3] if is_free else draw.rng.choice(_area_codes("CA" if region == "CA" else "US"))
        return _filled(f"{area}55501xx", draw.rng)
    if country == NORTH_AMERICA and len(digits) == 7 and draw.attempt < CROWDED:  # a local number
        return _filled("55501xx", draw.rng)
    ranges = table("fiction_phones").get(str(country), "").split()
    if not ranges:
        return _plausible(number, draw.rng)
    if draw.attempt >= 2 * CROWDED:
        return _unassigned(number, draw.rng)
    if draw.attempt < CROWDED:
        area_length = phonenumbers.length_of_national_destination_code(number)
        ranges = _ranges_like(country, digits[:2], area_length, len(digits))
    # Ranges have one length, but German numbers do not. Extra digits are dialled in vain, and too few reach nobody.
    return _filled(draw.rng.choice(ranges).ljust(len(digits), "x")[: len(digits)], draw.rng)


@cache
def _ranges_like(country: int, start: str, area: int, length: int) -> list[str]:
    """The ranges most like a number: for mobiles as it is, then as long, grouped alike, and in the same large area."""
    mobile = national_significant_number(_mobile_example(phonenumbers.region_code_for_country_code(country)))[0]

    def likeness(template: str) -> tuple[bool, ...]:
        example = template.replace("x", "5")
        is_grouped_alike = phonenumbers.length_of_national_destination_code(phone_number(country, example)) == area
        is_same_type = (start[0] == mobile) == (example[0] == mobile)
        return is_same_type, len(example) == length, is_grouped_alike, example.startswith(start)

    ranges = table("fiction_phones")[str(country)].split()
    best = max(map(likeness, ranges))
    return [template for template in ranges if likeness(template) == best]


def _mobile_example(region: str) -> PhoneNumber:
    example = phonenumbers.example_number_for_type(region, PhoneNumberType.MOBILE)
    assert example
    return example


def _plausible(number: PhoneNumber, rng: random.Random) -> str:
    """A valid number of the same type, which keeps as few leading digits as that allows."""
    digits, kind = national_significant_number(number), number_type(number)
    for kept in (2, 3, 4) if is_valid_number(number) else ():
        for _ in range(TRIES // 3):
            drawn = _filled(digits[:kept].ljust(len(digits), "x"), rng)
            if number_type(phone_number(number.country_code, drawn)) == kind:
                return drawn
    return _filled(digits[:2].ljust(len(digits), "x"), rng)


def _unassigned(number: PhoneNumber, rng: random.Random) -> str:
    length = len(national_significant_number(number))
    candidates = [str(rng.randrange(10 ** (length - 1), 10**length)) for _ in range(TRIES)]
    return min(candidates, key=lambda digits: is_valid_number(phone_number(number.country_code, digits)))


@cache
def _area_codes(region: str) -> list[str]:
    numbers = {str(area): phone_number(NORTH_AMERICA, f"{area}5550100") for area in range(200, 1000)}
    return [
        area
        for area, number in numbers.items()
        if phonenumbers.is_valid_number_for_region(number, region)
        and number_type(number) == PhoneNumberType.FIXED_LINE_OR_MOBILE
    ]


def _filled(template: str, rng: random.Random) -> str:
    return "".join(rng.choice("0123456789") if digit == "x" else digit for digit in template)
