"""Phone numbers that need no cue: international, valid in the language's countries, or spoken digit by digit."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.words import any_of, entries, tables

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

PHONE = re.compile(
    r"""[+(\d] (?<![A-Za-z0-9_+].) (?<!\d[./:-].)
    (?!(?<=\()[^()]{0,6}+[^()])                                  # a bracket is the number's if it closes soon
    (?:(?<=\d)|[+ ]?\(?\d) (?:(?:[ ./-]|\)[ ]?-?|[ ]?\(|[ ]-[ ])?\d){6,16}
    (?:,?[ ]?(?:x|ext\.?|extension)[ ]?\d{1,6})? (?![A-Za-z0-9_]|[.:/-]\d)""",
    re.VERBOSE,
)
NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}([.-])\d{3}\1)\d{4}(?:,? ?[ex].*)?")
DATE_OR_AMOUNT = re.compile(
    r"(?:\d\d?[./-]\d\d?[./-]\d{2,4}|\d{4}[./-]\d\d?[./-]\d\d?)(?: .*)?|[\d ]+\.\d+|\d(?: \d\d?)+|.* - .*|[1-9].*000"
)
# No amount is grouped like this.
DIALLED = re.compile(r"\d{2,4} \d{6,8}|\d{2,3} \d{3} \d\d \d\d|\d{3} \d{3} \d{4}")


def find_phones(page: Page, start: int, end: int) -> Iterator[Hit]:
    """Another number may follow after a space, so the last groups are left off in turn."""
    while match := PHONE.search(page.text, start, end):
        ends = [len(match[0]), *(index for index in range(len(match[0]) - 1, 8, -1) if match[0][index] == " ")]
        marked = match[0][0] in "+(0" or "-" in match[0] or DIALLED.match(match[0])
        length = next((size for size in ends[: 5 if marked else 1] if is_phone(match[0][:size], page.language)), 0)
        if length:
            yield Hit(match.start(), match.start() + length, "private_phone")
        start = match.start() + (length or len(match[0]))


def is_phone(text: str, language: str) -> bool:
    import phonenumbers

    if NORTH_AMERICAN.fullmatch(text):
        return True
    if "+" in text[:2]:
        return any(map(phonenumbers.is_possible_number, _readings(text, [None])))
    if DATE_OR_AMOUNT.fullmatch(text) or sum(map(str.isdigit, text)) < 9:
        return False
    # Without its trunk prefix or its grouping, a national number looks like any other. A mobile one counts then.
    telling = text[0] in "0(" or (text[0] == "8" and language == "ru") or bool(DIALLED.fullmatch(text))
    if not telling and (language == "en" or (text.isdigit() and language not in ("zh", "hi"))):
        return False
    regions = tables("numbers").get(language, {}).get("regions", "").split()
    valid = filter(phonenumbers.is_valid_number, _readings(text, regions))
    return any(telling or phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE for number in valid)


def _readings(text: str, regions: Sequence[str | None]) -> Iterator["PhoneNumber"]:
    import phonenumbers

    for region in regions:
        with suppress(phonenumbers.NumberParseException):
            yield phonenumbers.parse(text, region)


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
