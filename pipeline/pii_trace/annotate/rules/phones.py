"""Phone numbers that need no cue: international, valid in the language's countries, or spoken digit by digit."""

import re
from collections.abc import Iterator
from functools import cache

from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.words import any_of, entries, tables

PHONE = re.compile(
    r"""[+(\d] (?<![A-Za-z0-9_+].) (?<!\d[./:-].)
    (?!(?<=\()[^()]{0,6}+[^()])                                  # a bracket is the number's if it closes soon
    (?:(?<=0)\d{2,4}[ ]/[ ](?=\d))?                              # "030 / 1234 9876"
    (?:(?<=\d)|[+ ]?\(?\d) (?:(?:[ ./-]|\)[ ]?-?|[ ]?\(|[ ]-[ ])?\d){6,16}
    (?:,?[ ]?(?:x|ext\.?|extension)[ ]?\d{1,6})? (?![A-Za-z0-9_]|[.:/-]\d)""",
    re.VERBOSE,
)
NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}([.-])\d{3}\1)\d{4}(?:,? ?[ex].*)?")
DATE_OR_AMOUNT = re.compile(
    r"(?:\d\d?[./-]\d\d?[./-]\d{2,4}|\d{4}[./-]\d\d?[./-]\d\d?)(?: .*)?|[\d ]+\.\d+|\d(?: \d\d?)+|.* - .*|[1-9].*000"
)
SHORTEST = 9  # digits of a national number
# No amount is grouped like this.
DIALLED = re.compile(r"\d{2,4} \d{6,8}|\d{2,3} \d{3} \d\d \d\d|\d{3} \d{3} \d{4}")


def find_phones(page: Page, start: int, end: int) -> Iterator[Hit]:
    while match := PHONE.search(page.text, start, end):
        phone = next((number for number in _candidates(match[0]) if _is_phone(number, page.language)), None)
        if phone:
            yield Hit(match.start(), match.start() + len(phone), "private_phone")
        start = match.start() + len(phone or match[0])


def _candidates(digits: str) -> list[str]:
    """Another number may follow after a space, so the last groups of what opens like a phone are left off in turn."""
    if not (digits[0] in "+(0" or "-" in digits or DIALLED.match(digits)):
        return [digits]
    shorter = (digits.rsplit(" ", groups)[0] for groups in range(1, min(digits.count(" "), 4) + 1))
    return [digits, *(number for number in shorter if len(number) >= SHORTEST)]


def _is_phone(text: str, language: str) -> bool:
    if NORTH_AMERICAN.fullmatch(text):
        return True
    if "+" in text[:2]:
        return _is_possible(text)
    digits = "".join(filter(str.isdigit, text))
    if len(digits) < SHORTEST or DATE_OR_AMOUNT.fullmatch(text):
        return False
    if text[0] in "0(" or (text[0] == "8" and language == "ru") or DIALLED.fullmatch(text):
        return any(_is_valid(text, region) for region in _regions(language))
    # Without its trunk prefix or its grouping, a national number looks like any other. A mobile one counts then.
    if language == "en" or (text.isdigit() and language not in ("zh", "hi")):
        return False
    return any(_is_mobile(digits, region) for region in _regions(language))


def _is_possible(text: str) -> bool:
    import phonenumbers

    return phonenumbers.is_possible_number_string(text, phonenumbers.UNKNOWN_REGION)


def _is_valid(text: str, region: str) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(text, region))
    except phonenumbers.NumberParseException:
        return False


def _is_mobile(digits: str, region: str) -> bool:
    return bool(_mobiles(region).fullmatch(digits))


@cache
def _mobiles(region: str) -> re.Pattern[str]:
    """The numbers that only a mobile can have. Parsing each cell of a table for each region takes 20 times as long."""
    from phonenumbers import PhoneMetadata

    plan = PhoneMetadata.metadata_for_region(region)
    assert plan and plan.mobile and plan.fixed_line
    prefixes = f"(?:{plan.country_code})?(?:{plan.national_prefix or ''})?"
    return re.compile(
        f"{prefixes}(?!(?:{plan.fixed_line.national_number_pattern})$)(?:{plan.mobile.national_number_pattern})"
    )


@cache
def _regions(language: str) -> list[str]:
    """Where the language is spoken: the listed countries, or else the likeliest one."""
    from babel.core import get_global
    from phonenumbers import SUPPORTED_REGIONS

    if regions := tables("numbers").get(language, {}).get("regions"):
        return list(regions.split())
    likeliest = get_global("likely_subtags").get(language, "").rpartition("_")[2]
    return [likeliest] if likeliest in SUPPORTED_REGIONS and language != "und" else []


def find_spoken(page: Page) -> Iterator[Hit]:
    values, digit, run = _spoken(page.language)
    for match in run.finditer(page.text):
        digits = "".join(values[word] for word in digit.findall(match[0]))
        if len(set(digits)) > 2 and digits not in "01234567890 9876543210":
            yield Hit(*match.span(), "private_phone" if len(digits) <= 13 else "account_number")


@cache
def _spoken(language: str) -> tuple[dict[str, str], re.Pattern[str], re.Pattern[str]]:
    values = {
        fold_word(word): str(value)
        for code in ("en", language)
        for value, spellings in enumerate(entries(tables("numbers").get(code, {}).get("digits", "")))
        for word in spellings
        if word != "o"  # it would start a search inside most words
    }
    digit = any_of(values)
    more = rf"[ ,.、-]{{0,3}}(?:double |triple )?{digit}(?![a-z])"
    return values, re.compile(digit), re.compile(rf"{digit}(?:{more}){{6,}}+")
