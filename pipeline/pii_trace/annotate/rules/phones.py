"""Phone numbers that need no cue: international, valid in the language's countries, or spoken digit by digit."""

import re
from collections.abc import Iterator
from functools import cache

from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import any_of, words

PHONE = re.compile(
    r"[+(\d](?<![A-Za-z0-9_+].)(?<!\d[.,/:-].)(?!(?<=\()[^()]{0,6}+[^()])(?:(?<=\d)|[+ ]?\(?\d)(?:(?:[ ./-]|\) ?-?| ?\(| - )?\d){6,16}+"
    r"(?:,? ?(?:x|ext\.?|extension) ?\d{1,6})?(?![A-Za-z0-9_]|[.,:]\d)"
)
NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]?|\d{3}([.-])\d{3}\1)\d{4}(?:\D.*)?")
DATE_OR_AMOUNT = re.compile(
    r"\d\d?[./-]\d\d?[./-]\d{2,4}\b.*|\d{4}[./-]\d\d?[./-]\d\d?\b.*|[\d ]+\.\d+|\d(?: \d\d?)+|.* - .*"
)
REGIONS = {
    **{"en": "GB AU", "de": "DE AT CH", "fr": "FR BE", "it": "IT", "es": "ES MX", "pt": "BR PT", "nl": "NL BE"},
    **{"pl": "PL", "cs": "CZ", "vi": "VN", "ru": "RU", "uk": "UA", "el": "GR", "he": "IL", "ar": "SA EG AE"},
    **{"hi": "IN", "bn": "BD", "th": "TH", "zh": "CN TW", "ja": "JP", "ko": "KR"},
}


def find_phones(page: Page, start: int, end: int) -> Iterator[Hit]:
    for match in PHONE.finditer(page.text, start, end):
        if is_phone(match[0], page.language):
            yield Hit(*match.span(), "private_phone")


def is_phone(text: str, language: str) -> bool:
    import phonenumbers

    if NORTH_AMERICAN.fullmatch(text):
        return True
    international = "+" in text[:2]
    if DATE_OR_AMOUNT.fullmatch(text) and not international or not 9 <= sum(map(str.isdigit, text)) <= 21:
        return False
    # A national number without its leading zero looks like any other number, unless it is a mobile one.
    trunk = text.lstrip("(").startswith("0") or text[0] == "(" or text[0] == "8" and language == "ru"
    if not (international or trunk or language in ("zh", "hi") or not text.isdigit()) or text.endswith("000"):
        return False
    for region in [None] if international else REGIONS.get(language, "").split():
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException:
            continue
        if international:
            return phonenumbers.is_possible_number(number)
        if phonenumbers.is_valid_number(number) and (
            trunk or language != "en" and phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE
        ):
            return True
    return False


def find_spoken(page: Page) -> Iterator[Hit]:
    run, digit = _spoken(page.language)
    for match in run.finditer(page.text):
        said = digit.findall(match[0])
        counting = len(set(said)) == len(said) and said[1:3] in _counting(page.language)
        if not counting and len(set(said)) > 2:
            yield Hit(*match.span(), "private_phone" if len(said) <= 13 else "account_number")


@cache
def _spoken(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    digit = any_of(word for spellings in words("digits", language) for word in spellings.split("/"))
    more = rf"(?:[ ,.、-]{{0,3}}(?:double |triple )?{digit}(?![a-z]))"
    return re.compile(rf"{digit}{more}{{6,}}+"), re.compile(digit)


@cache
def _counting(language: str) -> list[list[str]]:
    from pii_trace.annotate.rules.vocabulary import vocabulary

    rows = [vocabulary().get(code, {}).get("digits", []) for code in ("en", language)]
    rows = [[spellings.split("/")[0] for spellings in row] for row in rows]
    return [pair for row in rows for pair in (row[1:3], row[2:4], row[8:6:-1], row[7:5:-1])]
