"""Read the number or code that a cue announces: an account, a booking, a plate, a PIN, a postcode or a phone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pii_trace.annotate.rules.address_edges import POSTCODE
from pii_trace.annotate.rules.lexicon import zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.phones import PHONE
from pii_trace.annotate.rules.slots import value_start
from pii_trace.annotate.rules.vocabulary import is_label
from pii_trace.records import Label


class Expected(NamedTuple):
    label: Label
    shortest: int  # letters and digits
    longest: int
    words: int  # how many may stand between the cue and the value


EXPECTED = {
    "number": Expected("account_number", 4, 64, 6),
    "reference": Expected("account_number", 6, 34, 1),
    "ending": Expected("account_number", 4, 6, 4),
    "device": Expected("other_pii", 5, 64, 4),
    "pin": Expected("secret", 3, 12, 3),
    "postcode": Expected("private_address", 4, 9, 2),
    "phone": Expected("private_phone", 7, 19, 6),
}
WORD_LENGTH = 12  # what counts as a word of the gap in scripts without spaces

CAPITALS = r"[A-ZΑ-ΩА-Я]{1,3}+"
WORD = r"(?:[IA]|NO|IS|MY|ON|TO|AND|THE|FOR|BUT|WAS|REF|QTY|DOB|EXP)[ ]"  # in a text in capitals
# Groups of digits and short groups of capitals belong together: "AB 12 34 56 C", "M-XY 204", "А123ВС 77".
CODE = re.compile(
    rf"""(?<![A-Za-z0-9])(?!ID[ ])
    (?: (?!{WORD}|[A-Z]{{3}}[ ]\d{{7}}){CAPITALS}(?:-{CAPITALS})?[ ](?=\d) | [А-ЯΑ-Ω]{{1,3}}-?(?=\d) )?
    (?P<first> [A-Za-z0-9]++ (?:(?:[-_/.]|:(?=\w\w:|\w\w\b))[A-Za-z0-9]++){{0,15}}+ )
    (?: (?<=[A-Z0-9])
        (?: [ ]?[А-Я]{{2}}[ ]?\d{{0,3}}+\b
          | [ ](?:№[ ]?)?
            (?: \d{{2,}}+(?:[-/]\d++)*+[A-Z]{{0,2}}+ | [A-Z]{{1,3}}+\d[A-Z0-9]{{0,4}}+ | \d[A-Z]{{2}}
              | \d(?=[ ]\d) | (?<=\b\d[ ])\d | (?<=\d[ ]\d{{5}}[ ])\d(?![ ][a-z])
              | (?!{WORD})(?:{CAPITALS}(?=[ ]\d) | (?<=\d[ ]){CAPITALS}(?!:)) )
            (?![A-Za-z0-9]|[:.,]\d) ) ){{0,12}}+
    (?:(?<=\d{{6}})\([\dA]\))?                                                  # a check digit in brackets""",
    re.VERBOSE,
)
NOT_A_CODE = re.compile(
    r"""(?:19|20)\d\d (?:[-/.]\d\d?[-/.]\d\d?(?:t.*)? | [-/](?:19|20)?\d\d)       # dates and times
    | \d\d?[-/.]\d\d?[-/.](?:19|20)?\d\d | \d\d?/(?:20)?\d\d | \d\d?:\d\d(?::\d\d)?(?:[ ][ap]m)?
    | \d{1,6}\.\d\d? | 0\.\d+ | [1-9]\d?\.\d{4} | [1-9]\d{0,2}\.\d{5,} | \d{1,3}(?:[., ]000)+  # amounts and measures
    | \d+(?:st|nd|rd|th|s|k|[kmgt]b|px|ms|kg|km) | \d{1,3}-[a-z]{3,}.*
    | [a-z]{3,}[-_]?\d{1,2} | [a-z_]+\.[a-z_0-9.]+ | (?:[a-z]+\d?_){2,}[a-z]+\d?   # names in programs
    | [a-z-]+\.(?:com|org|net|io)/.*                                                           # links
    | \d+x\d+(?:x\d+)?(?:[cm]m|px)? | (?:sha|aes|rsa|utf|iso|rfc|base|u?int|float)-?\d+""",
    re.VERBOSE,
)
# In capitals, these would pass for booking codes.
STANDARD = re.compile(
    r"(?:sha|aes|rsa)-?(?:128|256|384|512|2048|4096)|(?:iso|rfc)[ -]?\d{3,5}"
    r"|bsd[ -]\d(?:-clause)?|[a-z]{2,8}-\d\.\d(?:-[a-z-]+)?"
)
SORT_CODE = re.compile(r"\d\d-\d\d-\d\d")  # a date, unless it stands right after its cue
AMOUNT_BEFORE = re.compile(r"[$€£¥₩₹] ?\Z|\d[,.]\Z")
AMOUNT_AFTER = re.compile(
    r",\d{3}\b|[.,]\d\d\b| ?(?:[%$€£원円元年년]|(?:usd|eur|euros?|dollars|zl|pln|руб\w*|miles|points)\b)"
)
COUNTED = re.compile(r" (?:bytes|rows|records|items|units|users|people|views|times)\b")
GATE_OR_CONTACT = re.compile(r"[a-z]{1,2}\d{1,3}|\d\d[a-z]")  # "gate B12", "pin PA10"
FIELD_NAME_END = re.compile(r"=[\"']")
YEAR = re.compile(r"(?:19|20)\d\d")
NEXT_IN_LIST = re.compile(r"[\"'*]{0,2}(?:,\s{0,20}+(?:and |or )?| and | or | / )[\"'*]{0,2}")
JOINED_BEFORE = re.compile(r"[a-z_]{1,30}\Z")
JOINED_AFTER = re.compile(r"_\d{4,}+(?!\w)")
DIGIT = re.compile(r"\d")
LONGEST_LIST = 200


def read_code(page: Page, slot: Slot) -> Iterator[Hit]:
    text, label = page.text, EXPECTED[slot.kind].label
    if number := JOINED_AFTER.match(text, slot.start):  # "gift_card_4417"
        if prefix := JOINED_BEFORE.search(text, max(0, slot.start - 30), slot.start):
            yield Hit(prefix.start(), number.end(), label)
        return
    start = value_start(page, slot)
    if not DIGIT.search(text, start, slot.end) and not page.cased[start : start + 5].isupper():
        return
    pattern = PHONE if slot.kind == "phone" else CODE
    # A value may start in the slot and end after it, unless a quote ends it.
    for code in pattern.finditer(page.cased, start, slot.end if slot.quoted else slot.end + 40):
        gap = text[start : code.start()]
        if code.start() >= slot.end or (not slot.asked and _is_too_far(gap, slot)):
            return
        if _fits(page, slot, code, adjacent=not gap.strip("\"'*`(# ")):
            yield Hit(*code.span(), label)
            if slot.quoted:  # what follows is another field or column
                return
            if not slot.asked:
                yield from _rest_of_list(page, slot, pattern, code.end())
                return


def is_code(page: Page, code: re.Match[str], quoted: bool = False, named: bool = False) -> bool:
    """Not an amount, a date, a size or a name in a program. One that is `named` as a number counts nothing."""
    before = AMOUNT_BEFORE.search(page.text, max(0, code.start() - 2), code.start())
    if not quoted and (before or AMOUNT_AFTER.match(page.text, code.end())):
        return False
    if FIELD_NAME_END.match(page.text, code.end()) or (not named and COUNTED.match(page.text, code.end())):
        return False
    in_capitals = code[0].isupper() and code[0].replace("-", "").isalnum() and len(code[0]) > 5
    small = code[0].lower()
    return not STANDARD.fullmatch(small) and (in_capitals or not NOT_A_CODE.fullmatch(small))


def _is_too_far(gap: str, slot: Slot) -> bool:
    words = EXPECTED[slot.kind].words
    return len(gap.split()) > words or len(gap) > words * WORD_LENGTH


def _rest_of_list(page: Page, slot: Slot, pattern: re.Pattern[str], position: int) -> Iterator[Hit]:
    for _ in range(LONGEST_LIST):
        separator = NEXT_IN_LIST.match(page.text, position)
        code = separator and pattern.match(page.cased, separator.end())
        if (
            not code
            or is_label(code[0].split()[0].lower(), page.language)
            or not _fits(page, slot, code, adjacent=True)
        ):
            return
        yield Hit(*code.span(), EXPECTED[slot.kind].label)
        position = code.end()


def _fits(page: Page, slot: Slot, code: re.Match[str], adjacent: bool) -> bool:
    """The further a code is from its cue, the more it must look like one."""
    expected, small = EXPECTED[slot.kind], code[0].lower()
    size, digits = sum(map(str.isalnum, small)), sum(map(str.isdigit, small))
    if not expected.shortest <= size <= expected.longest:
        return False
    if not digits:  # booking codes can be all capitals
        due = slot.kind in ("number", "reference") and (adjacent or slot.asked)
        return due and bool(re.fullmatch("[A-Z]{5,8}", code[0])) and not zipf(small, page.language)
    if slot.kind == "phone" and digits > 15 and "x" not in small:  # two numbers, which their shapes tell apart
        return False
    if slot.kind == "postcode" and slot.asked and not re.fullmatch(POSTCODE, code[0].upper()):
        return False
    if slot.kind == "reference" and small.endswith("000"):  # "an order of 150000 units"
        return False
    if slot.kind == "pin" and size <= 4 and GATE_OR_CONTACT.fullmatch(small):
        return False
    if slot.kind == "number" and adjacent and not slot.asked and SORT_CODE.fullmatch(small):
        return True
    doubtful = YEAR.fullmatch(small) or (digits < 3 and not code[0].isupper())
    if not adjacent and (doubtful or (slot.kind in ("pin", "ending") and digits < size)):
        return False
    return is_code(page, code, slot.quoted, named=slot.kind == "number" and adjacent)
