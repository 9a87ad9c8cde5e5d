"""Read the number or code that a cue announces: an account, a booking, a plate, a PIN, a postcode or a phone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pii_trace.annotate.rules.lexicon import zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.phones import PHONE
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.records import Label


class Expected(NamedTuple):
    label: Label
    shortest: int  # letters and digits
    longest: int
    words: int  # how many words may stand between the cue and the value


EXPECTED = {
    "number": Expected("account_number", 4, 64, 6),
    "reference": Expected("account_number", 6, 34, 1),
    "ending": Expected("account_number", 4, 6, 4),
    "device": Expected("other_pii", 5, 64, 4),
    "pin": Expected("secret", 3, 12, 3),
    "postcode": Expected("private_address", 4, 9, 2),
    "phone": Expected("private_phone", 7, 19, 6),
}
PART = r"[A-Za-z0-9]++(?:(?:[-_/.]|:(?=\w\w:|\w\w\b))[A-Za-z0-9]++){0,15}+"
CAPITALS = r"[A-ZΑ-ΩА-Я]{1,3}+"
# Groups of digits and short groups of capitals belong together: "AB 12 34 56 C", "M-XY 204", "А123ВС 77".
CODE = re.compile(
    rf"(?<![A-Za-z0-9])(?!ID )(?:(?!NO |I |A ){CAPITALS}(?:-{CAPITALS})? (?=\d)|[А-ЯΑ-Ω]{{1,3}}-?(?=\d))?(?P<first>{PART})"
    rf"(?:(?<=[A-Z0-9])(?: ?[А-Я]{{2}} ?\d{{0,3}}+\b| (?:№ ?)?(?:\d{{2,}}+(?:[-/]\d++)*+[A-Z]{{0,2}}+|[A-Z]{{1,3}}+\d[A-Z0-9]{{0,4}}+"
    rf"|\d[A-Z]{{2}}|\d(?= \d)|(?<=\b\d )\d|{CAPITALS}(?= \d)|(?<=\d )(?!I |A ){CAPITALS})(?![A-Za-z0-9]|[:.,]\d))){{0,12}}+"
)
NOT_A_CODE = re.compile(
    r"(?:19|20)\d\d(?:[-/.]\d\d?[-/.]\d\d?(?:t.*)?|[-/](?:19|20)?\d\d)|\d\d?[-/.]\d\d?[-/.](?:19|20)?\d\d|\d\d?/(?:20)?\d\d"
    r"|\d{1,6}\.\d\d?|\d{1,3}\.\d{5,}|\d\d?:\d\d(?::\d\d)?(?: [ap]m)?|\d{1,3}(?:[., ]000)+|\d+(?:st|nd|rd|th|s|k|[kmgt]b|px|ms|kg|km)|\d{1,3}-[a-z]{3,}.*"
    r"|[a-z]{3,}[-_]?\d{1,2}|[a-z_]+\.[a-z_0-9.]+|(?:sha|aes|rsa|utf|iso|rfc|base|u?int|float)-?\d+"
)
MONEY_BEFORE = re.compile(r"[$€£¥₩₹] ?\Z|\d[,.]\Z")
AMOUNT_AFTER = re.compile(
    r",\d{3}\b|[.,]\d\d\b| ?(?:[%$€£원円元年년]|(?:usd|eur|euros?|dollars|zl|pln|руб\w*|miles|points)\b)"
)
YEAR = re.compile(r"(?:19|20)\d\d")
NEXT_IN_LIST = re.compile(r"[\"'*]{0,2}(?:,\s{0,20}+(?:and |or )?| and | or | / )[\"'*]{0,2}")
JOINED_BEFORE = re.compile(r"[a-z_]{1,30}$")
DIGIT = re.compile(r"\d")


def read_code(page: Page, slot: Slot) -> Iterator[Hit]:
    expected, text = EXPECTED[slot.kind], page.text
    start = slot.start if slot.labelled else skip_fillers(page, slot.start)
    if text.startswith("_", slot.start) and (code := CODE.match(page.cased, slot.start + 1)):  # "gift_card_4417"
        prefix = JOINED_BEFORE.search(text, max(0, slot.start - 30), slot.start)
        if prefix and code["first"].isdigit() and len(code["first"]) >= 4:
            yield Hit(prefix.start(), code.end("first"), expected.label)
        return
    if not DIGIT.search(text, start, slot.end) and not page.cased[start : start + 5].isupper():
        return
    previous = None
    pattern = PHONE if slot.kind == "phone" else CODE
    for code in pattern.finditer(page.cased, start, slot.end if slot.quoted else slot.end + 40):
        if previous is not None and not slot.asked and not NEXT_IN_LIST.fullmatch(text, previous, code.start()):
            return
        gap = text[start : code.start()]
        if (
            previous is None
            and not slot.asked
            and (len(gap.split()) > expected.words or len(gap) > 12 * expected.words)
        ):
            return
        if code.start() >= slot.end:
            return
        if _fits(page, slot, code, adjacent=previous is not None or not gap.strip("\"'*`(# ")):
            previous = code.end()
            yield Hit(code.start(), code.end(), expected.label)
    if previous == slot.end and slot.quoted and (following := NEXT_IN_LIST.match(text, slot.end)):
        yield from _rest_of_array(page, slot, following.end())


def _rest_of_array(page: Page, slot: Slot, position: int) -> Iterator[Hit]:
    while (code := CODE.match(page.cased, position)) and _fits(page, slot, code, adjacent=True):
        yield Hit(code.start(), code.end(), EXPECTED[slot.kind].label)
        if not (following := NEXT_IN_LIST.match(page.text, code.end())):
            return
        position = following.end()


def _fits(page: Page, slot: Slot, code: re.Match[str], adjacent: bool) -> bool:
    expected, small = EXPECTED[slot.kind], code[0].lower()
    size, digits = sum(map(str.isalnum, small)), sum(map(str.isdigit, small))
    if not expected.shortest <= size <= expected.longest:
        return False
    if not digits:  # booking codes can be all capitals
        could_be = slot.kind in ("number", "reference") and (adjacent or slot.asked) and 5 <= len(small) <= 8
        return could_be and code[0].isupper() and code[0].isalpha() and not zipf(small, page.language)
    if slot.kind == "reference" and small.endswith("000"):
        return False
    if slot.kind in ("pin", "ending") and digits < size and not adjacent:
        return False
    if not adjacent and (YEAR.fullmatch(small) or (digits < 3 and not code[0].isupper())):
        return False
    return is_code(page, code, slot.quoted)


def is_code(page: Page, code: re.Match[str], quoted: bool = False) -> bool:
    """Not an amount, a date, a size or a name in a program."""
    before = max(0, code.start() - 2)
    if not quoted and (
        MONEY_BEFORE.search(page.text, before, code.start()) or AMOUNT_AFTER.match(page.text, code.end())
    ):
        return False
    return not NOT_A_CODE.fullmatch(code[0].lower()) or (code[0].isupper() and code[0].isalnum() and len(code[0]) > 5)
