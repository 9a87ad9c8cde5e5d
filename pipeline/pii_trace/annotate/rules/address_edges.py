"""Where an address ends: after its flat, postcode and town, and before whatever the text turns to next."""

import re
from functools import cache

import regex

from pii_trace.annotate.rules.dates import YEAR_ALONE, date_pattern
from pii_trace.annotate.rules.lexicon import FUNCTION_WORD, zipf
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.phones import PHONE
from pii_trace.annotate.rules.vocabulary import is_label, words
from pii_trace.forms.respelled.words import any_of
from pii_trace.forms.respelled.words import words as generic_words

HOUSE = (
    r"\d{1,5}+(?:[A-Za-zА-Яа-я]|[ ]?bis|[ ][A-Ha-h](?:[ ]\d{1,3})?(?=,[ ]))?"
    r"(?:[/-](?:\d{1,4}+[A-Za-z]?|I{1,3}|hs)){0,2}(?![\p{Latin}\d%]|[.,:]\d)"
)
POSTCODE = (
    r"(?:\d{5}(?:-\d{3,4})?|\d\d-\d{3}|\d{4}-\d{3}|\d{3}[ ]\d\d|\d{4}[ ]?[A-Z]{2}|\d{6}|\d{4}"
    r"|[A-Z]{1,2}\d[A-Z\d]?[ ]?\d[A-Z]{2}|[A-Z]\d[A-Z][ ]?\d[A-Z]\d)\b"
)
TOWN = r"\p{Lu}[\p{L}'-]{1,24}+(?:[ ](?:(?:am|an[ ]der|de|upon|nad)[ ])?\p{Lu}[\p{L}'-]{1,24}+){0,2}(?!:)"
BREAK = r"(?:,?[ ]?\r?\n>?[ ]?|[ ]-[ ]|,?[ ])"
PLACE = regex.compile(
    rf"""(?:\.(?=[,\n]))? {BREAK}
      (?: (?:[A-Z]{{1,2}}-)?{POSTCODE},?[ ]{TOWN}
        | (?:{TOWN}{BREAK}{{1,2}}){{1,3}} (?!(?:19|20)\d\d\b){POSTCODE}(?![-/]?\d|[ ]\d) )  # with region and country
    | ,[ ]{TOWN}(?:,[ ][A-Z]{{2}}\b)?(?=[.,\n]|$)
    | [,،][ ]\p{{Lo}}[\p{{Lo}}\p{{M}}]{{1,14}}+                                             # without capitals
      (?:[ ](?![وו])[\p{{Lo}}\p{{M}}]{{2,14}}+(?=[.,،\n]|[ ]\d|$))? (?:[ ]\d{{5,6}}\b)?""",
    regex.VERBOSE,
)
# Without capitals, only a postcode that no other number looks like shows where the town ends.
SMALL_PLACE = re.compile(
    r"(?:,? [a-z]{2,20}+){0,3}?,? "
    r"(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|[a-z]{2} \d{5}|(?:nsw|vic|qld|tas|wa|sa|nt) \d{4})\b"
)
NEXT_SUBJECT = regex.compile(
    r"""(?<=\d|\p{L}{6}|\p{Lu}{3}|\p{Lu}\p{Ll}{3}(?<!Avda|Blvd|Dpto))\.[ ](?=\D) | [;!?] | [ ]/[ ]  # a full stop
    | ,[ ][\p{L} ]{2,20}: | [ ](?!No:)\p{L}{2,20}:(?!\d)                          # another field
    | ,[ ]\p{Ll}{6,}+[ ](?!\p{Lu}|\d{1,4}(?:,|$))                                # a clause, but not ", apartment 4"
    """,
    regex.VERBOSE,
)
PART = regex.compile(r"(?P<gap>[.,،:;]{0,2} ?(?:# ?|[/-])?)(?P<word>[\p{L}\p{M}\d]++)")
PAUSE = re.compile(r"[.,،।]")
LONGEST = 100  # characters
AFTER_PAUSE = regex.compile(r"[,.(] ?([\p{L}\p{M}]++)")


def address_hit(page: Page, start: int, street_end: int) -> Hit:
    return Hit(start, with_rest_of_address(page, street_end), "private_address")


def with_rest_of_address(page: Page, end: int) -> int:
    """From the end of the street and number."""
    if unit := _units(page.language).match(page.cased, end):
        end = unit.end()
    place = PLACE.match(page.cased, end) or SMALL_PLACE.match(page.cased, end)
    if not place or any(_opens_field(word, page.language) for word in re.findall(r"\w+", place[0].lower())):
        return end
    return place.end()


def end_of_address(page: Page, start: int, end: int) -> int:
    """Where a stretch that opens with an address turns to a new sentence, a date, a phone or another field."""
    text = page.text
    phones = (phone for phone in PHONE.finditer(text, start, end) if sum(map(str.isdigit, phone[0])) > 8)
    dates = (date for date in date_pattern(page.language).finditer(text, start, end) if YEAR_ALONE.search(date[0]))
    fields = (word for word in AFTER_PAUSE.finditer(text, start, end) if _opens_field(word[1], page.language))
    firsts = (next(phones, None), next(dates, None), next(fields, None), NEXT_SUBJECT.search(page.cased, start, end))
    end = min([end, *(first.start() for first in firsts if first)])
    return start + len(text[start:end].rstrip(" .,*(-\r\n"))


def address_from(page: Page, start: int) -> int:
    """Where an address of any country ends: after its run of numbers, names and address words."""
    limit = end_of_address(page, start, min(start + LONGEST, len(page.text)))
    end = position = start
    unsure = 0  # words in a row, in a script without capitals
    while part := PART.match(page.cased, position, limit):
        word, position = part["word"], part.end()
        if "," in part["gap"] or "،" in part["gap"]:
            unsure = 0
        small = word.lower()
        generic = small in generic_words("addresses", "streets") or small in generic_words("addresses", "units")
        if small in words("and", page.language) and len(word) > 1:
            break
        if any(map(str.isdigit, word)) or word[0].isupper():
            end, unsure = position, 0
        elif word.islower():
            abbreviated = page.text.startswith(".", position)
            if not (generic or abbreviated or word in generic_words("addresses", "fillers")):
                break
        else:
            unsure += not generic
            if unsure > 2 or zipf(word, page.language) > FUNCTION_WORD + 1:
                break
            if PAUSE.match(page.text, position) or unsure < 2 or position == limit:
                end = position
    return end


def _opens_field(word: str, language: str) -> bool:
    of_addresses = any(word in words(kind, language) for kind in ("postcode", "address", "street_first"))
    return len(word) > 2 and not of_addresses and is_label(word, language)


@cache
def _units(language: str) -> regex.Pattern[str]:
    unit = rf"(?:(?i:{any_of(words('unit', language))})\.? ?#?|#)"
    floor_and_door = r"\d\d?\.?[oa°](?: ?(?:[A-Z]|\d[oa]?|izq\w{0,6}|dcha|esq|dto))?\b"  # "3º B", folded
    return regex.compile(rf"(?:\.?{BREAK}(?:{unit}(?:[A-Z]?{HOUSE}|[A-Z]\b)|{floor_and_door})){{1,4}}")
