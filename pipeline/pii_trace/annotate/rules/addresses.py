"""Street addresses: a street word with a name and a house number, or whatever stands in an address field."""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache

import regex

from pii_trace.annotate.rules.address_edges import HOUSE, address_from, end_of_address, with_rest_of_address
from pii_trace.annotate.rules.cues import Cue
from pii_trace.annotate.rules.lexicon import FUNCTION_WORD, zipf
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import FOLDER, words

Street = tuple[int, int] | None

WORD = r"(?:[\p{Lu}\p{Lo}][\p{L}\p{M}'-]{0,24}+\.?|\d{1,3}(?:st|nd|rd|th))"
LINK = r"(?:(?:d[aeiou]s?|de[il]|dell[aeo]|degli|la|las|los|le|von|van|der|den) |[dl]'){0,2}"
NAME = r"\p{Lu}[\p{L}.'-]{1,24}(?: [\p{L}.'-]{1,24}){0,3}"

# Patterns that open with (?r) are matched backwards from the street word.
NUMBER_AND_NAME = regex.compile(
    r"(?r)(?<![\w$.,:/-])\d{1,6}[A-Za-z]?(?:[/-]\d{1,4})?,? ((?:[\p{L}\p{M}\d'.-]{1,24} ){1,4})"
)
NUMBER_BEFORE = regex.compile(r"(?r)(?<![\w.,:/-])\d{1,5}(?: ?(?:bis|ter)|[a-z])?,? ")
BLOCK_OR_TOWN = regex.compile(
    r"(?r)(?<![\w.,:/-])(?:\d{1,5} |(?:Unit|Flat|Apt)\.? \d{1,4}[a-zA-Z]?, |[гмс]\. ?\p{Lu}[\p{L}-]{2,20}, )"
)
COMPOUND = regex.compile(
    r"(?r)(?:(?:Am|Im|Zum|An der) )?(?:(?:Alte|Neue|Grosse|Kleine)n? |(?:Oude|Nieuwe|Van) )?\p{Lu}[\p{L}-]{2,30} ?"
)
BEFORE_FLAT = regex.compile(rf"(?r)((?:\p{{Ll}}{{2,5}}\. )?{NAME} \d{{1,5}}\.?|\d{{1,6}} {NAME}),?[\s>]{{1,5}}")
NAME_AFTER = regex.compile(rf"[./]? ?{LINK}(?:\d\d? )?{WORD}(?: {LINK}{WORD}){{0,3}}")
NUMBER_AFTER = regex.compile(rf"\.?,? (?:(?:n[or°]?|д|дом|буд|#)\.? ?)?{HOUSE}")
DIRECTION = re.compile(r"\.? (?:[NS][EW]?|[EW]|North|South|East|West)\b")
FLAT_NUMBER = re.compile(r"\.? ?#?\d")
# A house number, or a few words and then one. A year, an IP address or a hexadecimal number is none.
OPENS_AN_ADDRESS = regex.compile(
    r"(?:[\p{L}\p{M}/.'-]{1,24},? ){0,4}(?:No[.:] ?)?(?!(?:19|20)\d\d\b|0x)\d{1,5}(?![\d%]|[.:]\d)"
)
PREPOSITION = regex.compile(r"(\p{Ll}{1,5}) ")
NAME_AND_NUMBER = regex.compile(r"[\p{Lu}\p{Lo}][\p{L}\p{M}]{2}.*\d|\d.*[\p{Lu}\p{Lo}][\p{L}\p{M}]{2}")
BOX = re.compile(r"(?:p\.? ?o\.? box|postfach|postbus|boite postale|skr\. poczt\.|skrytka pocztowa) \d{1,6}")
FIELD = re.compile(r"[^\n]{5,120}")
NOT_A_PLACE = re.compile(r"[@{}=$_]|://|^0x|^[\d.:a-f-]+$|\w\(")
COORDINATES = re.compile(r"-?\d{1,3}\.\d{3,15}(?:°? ?[nsew]\b)?(?:,? {1,2}-?\d{1,3}\.\d{3,15}(?:°? ?[nsew]\b)?)?")


def find_addresses(page: Page) -> Iterator[Hit]:
    """Those that have no street word to be found by."""
    text = page.text
    if pattern := _whole_address(page.language):
        for match in pattern.finditer(text):
            yield Hit(match.start(), match.start() + len(match[0].rstrip()), "private_address")
    if "box " in text or "post" in text or "poczt" in text:
        yield from (_address(page, *box.span()) for box in BOX.finditer(text))


def around_street_word(page: Page, cue: Cue) -> Iterator[Hit]:
    for kind in cue.kinds & STREETS.keys():
        if street := STREETS[kind](page, cue):
            before = BLOCK_OR_TOWN.match(page.cased, endpos=street[0])
            yield _address(page, before.start() if before else street[0], street[1])


def read_address(page: Page, slot: Slot) -> Iterator[Hit]:
    if not slot.labelled:
        start = skip_fillers(page, slot.start)
        if (word := PREPOSITION.match(page.cased, start)) and zipf(word[1], page.language) > FUNCTION_WORD:
            start = word.end()
        if OPENS_AN_ADDRESS.match(page.cased, start) and NAME_AND_NUMBER.search(
            page.cased, start, end := address_from(page, start)
        ):
            yield _address(page, start, end)
    elif field := FIELD.match(page.text, slot.start, slot.end):
        end = field.end() if slot.quoted else end_of_address(page, *field.span())
        value = page.text[slot.start : end]
        if re.search(r"\d", value) and re.search(r"[^\W\d]{2}", value) and not NOT_A_PLACE.search(value):
            yield Hit(slot.start, end, "private_address") if slot.quoted else _address(page, slot.start, end)


def read_coordinates(page: Page, slot: Slot) -> Iterator[Hit]:
    if match := COORDINATES.match(page.text, skip_fillers(page, slot.start)):
        yield Hit(*match.span(), "private_address")


def _address(page: Page, start: int, street_end: int) -> Hit:
    return Hit(start, with_rest_of_address(page, street_end), "private_address")


def _street_last(page: Page, cue: Cue) -> Street:
    """As in "12 Elm Street" and "12 elm street", but not "3 Supreme Court" or "5 minute drive"."""
    before = NUMBER_AND_NAME.match(page.cased, endpos=cue.start)
    name, kind = before[1].split() if before else [], page.cased[cue.start : cue.end]
    if not before or name[-1].lower() in words("not_streets", page.language):
        return None
    if kind.islower():
        plain = kind in words("plain_streets", page.language) and len(name) <= 2
        fits = plain and all(zipf(word.lower(), page.language) < FUNCTION_WORD for word in name)
    else:
        fits = not any(word[0].islower() or word.isdigit() or word in ("The", "On", "In", "A") for word in name)
    direction = DIRECTION.match(page.cased, cue.end)
    return (before.start(), direction.end() if direction else cue.end) if fits else None


def _street_first(page: Page, cue: Cue) -> Street:
    """As in "via Roma 4" and "4 rue Danton"."""
    if not (name := NAME_AFTER.match(page.cased, cue.end)):
        return None
    before, after = NUMBER_BEFORE.match(page.cased, endpos=cue.start), NUMBER_AFTER.match(page.cased, name.end())
    if after and not (before and re.search(r"\d{4}", after[0])):  # that would be the postcode
        return cue.start, after.end()
    return (before.start(), name.end() - name[0].endswith(".")) if before else None


def _street_suffix(page: Page, cue: Cue) -> Street:
    """As in "Kerkstraat 12" and "Lindenauer Straße 17"."""
    number = NUMBER_AFTER.match(page.cased, cue.end)
    name = number and COMPOUND.match(page.cased, endpos=cue.start)
    if number and name and (not name[0].endswith(" ") or (name[0].endswith("er ") and page.cased[cue.start].isupper())):
        return name.start(), number.end()
    return None


def _before_flat(page: Page, cue: Cue) -> Street:
    """Before "Apt. 4", a number and a name are a street in any language."""
    street = FLAT_NUMBER.match(page.cased, cue.end) and BEFORE_FLAT.match(page.cased, endpos=cue.start)
    return street.span(1) if street else None


@cache
def _whole_address(language: str) -> regex.Pattern[str] | None:
    source = tomllib.loads((FOLDER / "addresses.toml").read_text(encoding="utf-8")).get(language)
    return regex.compile(source, regex.VERBOSE) if source else None


STREETS: dict[str, Callable[[Page, Cue], Street]] = {
    "street_last": _street_last,
    "street_first": _street_first,
    "street_suffix": _street_suffix,
    "flat": _before_flat,
}
