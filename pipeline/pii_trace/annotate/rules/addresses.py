"""Addresses that need no street word: by their postcode, by a language's own pattern, or after a cue."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache

import regex

from pii_trace.annotate.rules.address_edges import address_from, address_hit, end_of_address
from pii_trace.annotate.rules.lexicon import COMMON, FUNCTION_WORD, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import FOLDER, words
from pii_trace.forms.respelled.words import any_of

# "350 Broadway, Boston, MA 02139": the search is for the postcode, and the rest is read backwards from it.
POSTCODE_LAST = re.compile(
    r"""[A-Z](?<![A-Za-z0-9].)
    (?: (?<=,\ .)[A-Z](?<!ID|NO|PO)\ \d{5}(?:-\d{4})?                             # the United States
      | [A-Z]{1,2}(?:(?<=NSW|VIC|QLD|TAS|ACT)|(?<=\ WA|\ SA|\ NT))\ \d{4}           # Australia
      | (?P<telling> [A-Z]?\d[A-Z\d]?\ \d(?![GT]B|ST|ND|RD|TH|HZ|XL)[ABD-HJLNP-UW-Z]{2}  # Britain
                   | \d[A-Z]\ \d[A-Z]\d ) )(?![A-Za-z0-9])                         # Canada""",
    re.VERBOSE,
)
PART = r"[\p{Lu}\d#][\p{L}\d.'-]{0,24}"
STREET_AND_TOWN = regex.compile(
    rf"""(?r)(?<![\w$.,:/-]) \d{{1,6}}[A-Z]?(?:[/-]\d{{1,4}})?[ ]
    (?!\d+\b) (?:{PART},?[ ]){{0,5}} {PART} (?:,?[ ]|,?\r?\n)  # the street and the flat
    (?:\p{{Lu}}[\p{{L}}.'-]{{1,24}},?[ ]){{1,3}}                  # the town""",
    regex.VERBOSE,
)
# "Am Markt 4, 04109 Leipzig".
POSTCODE_FIRST = re.compile(
    r", (?!\d+000)(?:\d{5}|\d\d-\d{3}|\d{3} \d\d|\d{4} ?[A-Z]{2}|(?:CH|A|D)-\d{4,5}) (?=[A-ZΑ-ΩА-Я][^\WA-Z\d]{2})"
)
STREET_AND_NUMBER = regex.compile(
    r"(?r)(?<!\w)(?:\p{Lu}\p{L}{1,12} (?:de[nmrl]? |la )?)?(\p{Lu}[\p{L}'-]{3,30})\.? \d{1,4}(?: ?[a-z]|[A-Z])?"
)
# A house number, or a few words and then one. A year, an IP address or a hexadecimal number is none.
OPENS_AN_ADDRESS = regex.compile(
    r"(?:(?!\p{Ll}{5,24}\. )[\p{L}\p{M}/.'-]{1,24},? ){0,4}"
    r"(?:No[.:] ?)?(?!(?:19|20)\d\d\b|0x)\d{1,5}(?![\d%]|[.:]\d| (?i:usd|eur|euros|gbp|dollars|pounds)\b)"
)
PREPOSITION = regex.compile(r"(\p{Ll}{1,5}) ")
NAME_AND_NUMBER = regex.compile(r"[\p{Lu}\p{Lo}][\p{L}\p{M}]{2}.*\d|\d.*[\p{Lu}\p{Lo}][\p{L}\p{M}]{2}")
BOX = re.compile(r"(?:p\.? ?o\.? box|postfach|postbus|boite postale|skr\. poczt\.|skrytka pocztowa) \d{1,6}")
FIELD = re.compile(r"[^\n]{5,120}")
NOT_A_PLACE = re.compile(r"[@{}=$_]|://|^0x|^[\d.:a-f-]+$|\w\(")
COORDINATES = re.compile(r"-?\d{1,3}\.\d{3,15}(?:°? ?[nsew]\b)?(?:,? {1,2}-?\d{1,3}\.\d{3,15}(?:°? ?[nsew]\b)?)?")


def find_addresses(page: Page) -> Iterator[Hit]:
    text = page.text
    if pattern := _whole_address(page.language):
        for match in pattern.finditer(text):
            yield Hit(match.start(), match.start() + len(match[0].rstrip()), "private_address")
    if "box " in text or "post" in text or "poczt" in text:
        yield from (address_hit(page, *box.span()) for box in BOX.finditer(text))
    for postcode in POSTCODE_LAST.finditer(page.cased):
        before = STREET_AND_TOWN.match(page.cased, endpos=postcode.start())
        if before or (postcode["telling"] and not page.in_code(postcode.start())):
            yield Hit((before or postcode).start(), postcode.end(), "private_address")
    for postcode in POSTCODE_FIRST.finditer(page.cased):
        street = STREET_AND_NUMBER.match(page.cased, endpos=postcode.start())
        if street and zipf(street[1].lower(), "en") < COMMON:  # not "Table 3, 10452 Rows"
            yield address_hit(page, *street.span())


def read_address(page: Page, slot: Slot) -> Iterator[Hit]:
    if hit := _in_field(page, slot) if slot.labelled else _in_sentence(page, slot):
        yield hit


def read_coordinates(page: Page, slot: Slot) -> Iterator[Hit]:
    if match := COORDINATES.match(page.text, skip_fillers(page, slot.start)):
        yield Hit(*match.span(), "private_address")


def _in_sentence(page: Page, slot: Slot) -> Hit | None:
    start = skip_fillers(page, slot.start)
    if (word := PREPOSITION.match(page.cased, start)) and zipf(word[1], page.language) > FUNCTION_WORD:
        start = word.end()
    if street := _small_street(page.language).match(page.cased, start):
        return address_hit(page, *street.span())
    if not OPENS_AN_ADDRESS.match(page.cased, start):
        return None
    end = address_from(page, start)
    return address_hit(page, start, end) if NAME_AND_NUMBER.search(page.cased, start, end) else None


def _in_field(page: Page, slot: Slot) -> Hit | None:
    if not (field := FIELD.match(page.text, slot.start, slot.end)):
        return None
    end = field.end() if slot.quoted else end_of_address(page, *field.span())
    value = page.text[slot.start : end]
    if not (re.search(r"\d", value) and re.search(r"[^\W\d]{2}", value)) or NOT_A_PLACE.search(value):
        return None
    return Hit(slot.start, end, "private_address") if slot.quoted else address_hit(page, slot.start, end)


@cache
def _small_street(language: str) -> re.Pattern[str]:
    """In small letters: "flat 4, 18 baker close", but not "5 minutes down the road"."""
    unit, street, other = (any_of(words(kind, language)) for kind in ("unit", "street_last", "not_streets"))
    name = rf"(?:(?!(?:the|this|that|my|an?|of|and|to|is)\b|(?!high){other}\b)[a-z\d'.]{{1,20}} ){{1,4}}"
    return re.compile(rf"(?:{unit} \w{{1,4}},? )?\d{{1,5}}[a-z]? {name}{street}\b")


@cache
def _whole_address(language: str) -> regex.Pattern[str] | None:
    source = tomllib.loads((FOLDER / "addresses.toml").read_text(encoding="utf-8")).get(language)
    return regex.compile(source, regex.VERBOSE) if source else None
