"""Street addresses: a street word with a name and a house number, then any flat, postcode and town."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from pii_trace.annotate.rules.cues import Cue
from pii_trace.annotate.rules.dates import YEAR_ALONE, date_pattern
from pii_trace.annotate.rules.lexicon import EVERYDAY, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.phones import PHONE
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import is_label, words
from pii_trace.forms.respelled.words import any_of

WORD = r"(?:[\p{Lu}\p{Lo}][\p{L}\p{M}'-]{0,24}+\.?|\d{1,3}(?:st|nd|rd|th))"
LINK = r"(?:(?:d[aeiou]s?|del(?:l[aeo])?|des|la|las|los|le|von|van|der|den) |[dl]'){0,2}"
HOUSE = r"\d{1,5}+(?:[A-Za-zА-Яа-я]| ?bis)?(?:[/-]\d{1,4}+[A-Za-z]?){0,2}(?![\p{Latin}\d%]|[.,:]\d)"
POSTCODE = r"(?:\d{5}(?:-\d{3,4})?|\d\d-\d{3}|\d{4}-\d{3}|\d{3} \d\d|\d{4} ?[A-Z]{2}|\d{6}|\d{4}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b"
TOWN = r"\p{Lu}[\p{L}'-]{1,24}+(?: (?:(?:am|an der|de|upon|nad) )?\p{Lu}[\p{L}'-]{1,24}+){0,2}(?!:)"
BREAK = r"(?:,? ?\r?\n>? ?| - |,? )"

NUMBER_AND_NAME = regex.compile(
    r"(?r)(?<![\w$.,:/-])\d{1,6}[A-Za-z]?(?:[/-]\d{1,4})?,? ((?:[\p{L}\p{M}\d'.-]{1,24} ){1,4})"
)
NUMBER_BEFORE = regex.compile(r"(?r)(?<![\w.,])\d{1,4}(?: ?(?:bis|ter|[a-z]))?,? ")
NAME_AFTER = regex.compile(rf"\.? ?{LINK}(?:\d\d? )?{WORD}(?: {LINK}{WORD}){{0,3}}")
NUMBER_AFTER = regex.compile(rf"\.?,? (?:(?:n[or°]?|д|дом|буд|#)\.? ?)?{HOUSE}")
COMPOUND = regex.compile(r"(?r)(?:(?:Am|Im|Zum|Alte|Neue|Grosse|Kleine|Oude|Nieuwe|Van) )?\p{Lu}[\p{L}-]{2,30} ?")
DIRECTION = regex.compile(r"\.? (?:[NS][EW]?|[EW]|North|South|East|West)\b")
FLAT_NUMBER = regex.compile(r"\.? ?#?\d")
# In any language, before "Apt. 4": a number and capitalised words, in either order.
ANY_STREET = regex.compile(
    r"(?r)((?:\d{1,6} ){0,2}(?:\p{Ll}{2,5}\. )?\p{Lu}[\p{L}.'-]{1,24}(?: [\p{L}.'-]{1,24}){0,3} \d{1,5}\.?"
    r"|(?:\d{1,6} ){1,2}\p{Lu}[\p{L}.'-]{1,24}(?: [\p{L}.'-]{1,24}){0,3}),?[\s>]{1,5}"
)
# A postcode and a town; or a town, region and country on one line or several, and then a postcode; or a town alone.
PLACE = regex.compile(
    rf"(?:\.(?=[,\n]))?{BREAK}(?:{POSTCODE},? {TOWN}|(?:{TOWN}(?:{BREAK}){{1,2}}){{1,3}}(?!(?:19|20)\d\d\b){POSTCODE}(?![-/]?\d| \d))"
    rf"|, {TOWN}(?:, [A-Z]{{2}}\b)?(?=[.,]|\n|$)"
    r"|[,،] \p{Lo}[\p{Lo}\p{M}]{1,14}+(?: (?![وו])[\p{Lo}\p{M}]{2,14}+(?=[.,،\n]| \d|$))?(?: \d{5,6}\b)?"
)
BOX = re.compile(r"(?:p\.? ?o\.? box|postfach|postbus|apartado|boite postale|skr\. poczt\.|skrytka pocztowa) \d{1,6}")
FIELD = re.compile(r"[^\n]{5,120}")
# A full stop after a number or a whole word; another field; or a clause, which opens with small words and holds no number.
NEXT_SUBJECT = regex.compile(
    r"(?<=\d|\p{L}{6}|\p{Lu}{3}|\p{Lu}\p{Ll}{4})\. (?=\D)| / |[;!?]|, [\p{L} ]{2,20}:| \p{L}{2,20}:|, \p{Ll}{6,}+ (?!\p{Lu})(?!\d{1,4}(?:,|$))"
)
AFTER_PAUSE = regex.compile(r"[,.(] ?([\p{L}\p{M}]++)")
NOT_A_PLACE = re.compile(r"[@{}=$_]|://|^0x|^[\d.:a-f-]+$|\w\(")
EAST_ASIAN = {
    "ko": r"(?:(?<=우 )\d{5} {1,2})?(?<![가-힣])(?:[가-힣]{2}특별자치시 |(?:(?:[가-힣]{1,7}[시도]|서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|충[북남]|전[북남]|경[북남]|제주) )?"
    r"(?:[가-힣]{1,5}[시군구] ){1,2})(?:[가-힣\d]{1,5}[읍면동] )?[가-힣\d]{1,12}(?:로|길|동|리|가) ?(?:산 ?)?\d{1,5}(?:번?길 ?\d{1,4})?(?:-\d{1,4})?(?:번지)?"
    r"(?:,? (?:[가-힣a-z\d]{2,14} ){0,3}?(?:지하 ?)?[a-z]?\d{1,4}[동층호](?: ?\d{1,4}[층호]){0,2})?(?: ?\([가-힣\d]{1,8}동[^()\n]{0,20}\))?",
    "ja": r"(?:〒 ?\d{3}-?\d{4} ?)?(?:東京都|北海道|大阪府|京都府|\p{Han}{2,3}県|\p{Han}{1,4}[市区])[\p{Han}\p{Katakana}ヶの]{1,16}+"
    r"\d{1,4}(?:(?:丁目|番地?|[-ー])\d{1,4}){1,3}号?(?: ?[\p{Han}\p{Katakana}ー]{2,14}+ ?\d{2,4}(?:号室?)?)?",
    "zh": r"(?:\p{Han}{2}省|黑龙江省)?(?:(?![在是到的址])\p{Han}){2,3}[市区區县縣](?:(?![的是在了])\p{Han}){1,16}?[路街道巷弄村]\p{Han}{0,3}?\d{1,5}[号號弄]"
    r"(?:\p{Han}{0,8}?[a-z]?\d{1,4}(?:号楼|单元|[号號栋幢座楼樓层室])){0,4}",
    "th": r"\d{1,4}(?:/\d{1,4})? (?:(?:หมู่|ซอย|ถนน|แขวง|เขต|ตำบล|อำเภอ|จังหวัด|กรุงเทพ|[มซถตอจ]\.) ?[\p{Thai}\d]{0,30}+(?: \d{1,3}\b)? ?){2,8}(?:\d{5})?",
}


def around_street_word(page: Page, cue: Cue) -> Iterator[Hit]:
    cased, left = page.cased, max(0, cue.start - 70)
    start = end = None
    if "street_last" in cue.kinds and (before := NUMBER_AND_NAME.match(cased, left, cue.start)):
        if _is_street_name(page, before[1].split(), cased[cue.start : cue.end]):
            direction = DIRECTION.match(cased, cue.end)
            start, end = before.start(), direction.end() if direction else cue.end
    if "street_first" in cue.kinds and (name := NAME_AFTER.match(cased, cue.end)):
        number_before, number_after = NUMBER_BEFORE.match(cased, left, cue.start), NUMBER_AFTER.match(cased, name.end())
        if number_after:
            start, end = cue.start, number_after.end()
        elif number_before:
            start, end = number_before.start(), name.end() - name[0].endswith(".")
    if "street_suffix" in cue.kinds and (number := NUMBER_AFTER.match(cased, cue.end)):
        if name := COMPOUND.match(cased, left, cue.start):
            if not name[0].endswith(" ") or (name[0].endswith("er ") and cased[cue.start].isupper()):
                start, end = name.start(), number.end()
    if (
        "flat" in cue.kinds
        and FLAT_NUMBER.match(cased, cue.end)
        and (street := ANY_STREET.match(cased, left, cue.start))
    ):
        start, end = street.span(1)
    if start is not None and end is not None:
        block = NUMBER_BEFORE.match(cased, max(0, start - 12), start)
        yield Hit(
            block.start() if block and block[0].strip().isdigit() else start,
            with_rest_of_address(page, end),
            "private_address",
        )


def find_addresses(page: Page) -> Iterator[Hit]:
    """Those that have no street word to be found by."""
    if page.language in EAST_ASIAN:
        for match in _east_asian(page.language).finditer(page.text):
            yield Hit(match.start(), match.start() + len(match[0].rstrip()), "private_address")
    elif "box " in page.text or "post" in page.text or "poczt" in page.text:
        for box in BOX.finditer(page.text):
            yield Hit(box.start(), with_rest_of_address(page, box.end()), "private_address")


def read_address(page: Page, slot: Slot) -> Iterator[Hit]:
    start = slot.start if slot.labelled else skip_fillers(page, slot.start)
    value = FIELD.match(page.text, start, slot.end)
    if not value or not re.search(r"\d", value[0]):
        return
    if slot.labelled:
        end = value.end() if slot.quoted else end_of_address(page, start, value.end())
        text = page.text[start:end]
        if re.search(r"\d", text) and re.search(r"[^\W\d]{2}", text) and not NOT_A_PLACE.search(text):
            yield Hit(start, end if slot.quoted else with_rest_of_address(page, end), "private_address")
    elif street := _bare_street().match(page.cased, start):
        yield Hit(start, with_rest_of_address(page, street.end()), "private_address")


def end_of_address(page: Page, start: int, end: int) -> int:
    """Where a stretch that opens with an address turns to something else: a sentence, a date, a phone or a field."""
    phones = (phone for phone in PHONE.finditer(page.text, start, end) if sum(map(str.isdigit, phone[0])) > 8)
    dates = (date for date in date_pattern(page.language).finditer(page.text, start, end) if YEAR_ALONE.search(date[0]))
    others = NEXT_SUBJECT.finditer(page.cased, start, end)
    labels = (word for word in AFTER_PAUSE.finditer(page.text, start, end) if _opens_field(word[1], page.language))
    end = min([end, *(first.start() for each in (phones, dates, others, labels) if (first := next(each, None)))])
    return start + len(page.text[start:end].rstrip(" .,*(-\r\n"))


def _opens_field(word: str, language: str) -> bool:
    place = words("postcode", language) | words("address", language) | words("street_first", language)
    return is_label(word, language) and word not in place and len(word) > 2


def with_rest_of_address(page: Page, end: int) -> int:
    if unit := _units(page.language).match(page.cased, end):
        end = unit.end()
    place = PLACE.match(page.cased, end)
    if not place or any(_opens_field(word, page.language) for word in re.findall(r"\w+", place[0].lower())):
        return end
    return place.end()


def _is_street_name(page: Page, name: list[str], street_word: str) -> bool:
    """ "12 Elm Street" is one, and so is "12 elm street"; "3 Supreme Court" and "5 minute drive" are not."""
    if name[-1].lower() in words("not_streets", page.language) or (
        len(street_word) < 3 and street_word.islower() and name[0].istitle()
    ):
        return False
    if all(not word[0].islower() for word in name) and not street_word.islower():
        return all(word.lower() not in ("the", "on", "in", "a") and not word.isdigit() for word in name)
    plain = street_word in ("street", "avenue", "road", "boulevard", "lane", "ave", "rd", "blvd", "st")
    return plain and len(name) <= 2 and all(zipf(word.lower(), page.language) < EVERYDAY + 0.5 for word in name)


@cache
def _bare_street() -> regex.Pattern[str]:
    """After "I live at", a street needs no street word."""
    name = r"\p{Lu}[\p{L}'-]{2,24}+(?: \p{Lu}[\p{L}'-]{1,24}+){0,3}"
    return regex.compile(rf"{name} (?!(?:19|20)\d\d){HOUSE}|\d{{1,5}}[A-Za-z]? {name}")


@cache
def _units(language: str) -> regex.Pattern[str]:
    return regex.compile(
        rf"(?:\.?{BREAK}(?:(?i:{any_of(words('unit', language))})\.? ?#?|#)(?:[A-Z]?{HOUSE}|[A-Z]\b)){{1,4}}"
    )


@cache
def _east_asian(language: str) -> regex.Pattern[str]:
    return regex.compile(EAST_ASIAN[language])
