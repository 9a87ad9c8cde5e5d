"""Phone numbers that need no cue: international, valid in the language's countries, or spoken digit by digit."""

import re
from collections.abc import Iterator
from functools import cache

from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.words import any_of, entries, tables

PHONE = re.compile(
    r"[+(\d](?<![A-Za-z0-9_+].)(?<!\d[./:-].)(?!(?<=\()[^()]{0,6}+[^()])(?:(?<=\d)|[+ ]?\(?\d)(?:(?:[ ./-]|\) ?-?| ?\(| - )?\d){6,16}+"
    r"(?:,? ?(?:x|ext\.?|extension) ?\d{1,6})?(?![A-Za-z0-9_]|[.:]\d)"
)
NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}([.-])\d{3}\1)\d{4}(?:\D.*)?")
DATE_OR_AMOUNT = re.compile(
    r"\d\d?[./-]\d\d?[./-]\d{2,4}\b.*|\d{4}[./-]\d\d?[./-]\d\d?\b.*|[\d ]+\.\d+|\d(?: \d\d?)+|.* - .*"
)


def find_phones(page: Page, start: int, end: int) -> Iterator[Hit]:
    for match in PHONE.finditer(page.text, start, end):
        if is_phone(match[0], page.language):
            yield Hit(*match.span(), "private_phone")


def is_phone(text: str, language: str) -> bool:
    import phonenumbers

    if NORTH_AMERICAN.fullmatch(text):
        return True
    international = "+" in text[:2]
    if (DATE_OR_AMOUNT.fullmatch(text) and not international) or not 9 <= sum(map(str.isdigit, text)) <= 21:
        return False
    # A national number without its leading zero looks like any other number, unless it is a mobile one.
    trunk = text.lstrip("(").startswith("0") or text[0] == "(" or (text[0] == "8" and language == "ru")
    if not (international or trunk or language in ("zh", "hi") or not text.isdigit()) or text.endswith("000"):
        return False
    dialled = bool(re.fullmatch(r"\d{2,4} \d{6,8}|\d{2,3} \d{3} \d\d \d\d", text))  # no amount is grouped like this
    for region in [None] if international else tables("numbers").get(language, {}).get("regions", "").split():
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException:
            continue
        if international:
            return phonenumbers.is_possible_number(number)
        if phonenumbers.is_valid_number(number) and (
            trunk
            or (
                language != "en"
                and (dialled or phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE)
            )
        ):
            return True
    return False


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
