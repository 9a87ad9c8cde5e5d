"""Addresses around a street word, which has a name and a house number beside it."""

import re
from collections.abc import Callable, Iterator

import regex

from pii_trace.annotate.rules.address_edges import HOUSE, address_hit
from pii_trace.annotate.rules.cues import Cue
from pii_trace.annotate.rules.lexicon import FUNCTION_WORD, zipf
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import words

Street = tuple[int, int] | None

WORD = r"(?:[\p{Lu}\p{Lo}][\p{L}\p{M}'-]{0,24}+\.?|\d{1,3}(?:st|nd|rd|th))"
LINK = r"(?:(?:d[aeiou]s?|de[il]|dell[aeo]|degli|la|las|los|le|von|van|der|den) |[dl]'){0,2}"
NAME = r"\p{Lu}[\p{L}.'-]{1,24}(?: [\p{L}.'-]{1,24}){0,3}"

# Patterns that open with (?r) are matched backwards from the street word.
NUMBER_AND_NAME = regex.compile(
    r"(?r)(?<![\w$.,:/-])\d{1,6}[A-Za-z]?(?:[/-]\d{1,4})?,? ((?:[\p{L}\p{M}\d'.-]{1,24} ){1,4}?)"
)
NUMBER_BEFORE = regex.compile(r"(?r)(?<![\w.,:/-])\d{1,5}(?: ?(?:bis|ter)|[a-z])?,? ")
BLOCK_OR_TOWN = regex.compile(
    r"(?r)(?<![\w.,:/-])(?:\d{1,5} |(?i:unit|flat|apt|apartment|suite)\.? \d{1,4}[a-zA-Z]?,? "
    r"|(?:Bl(?:oc)?k|Plot|Villa|Unit|Flat) |\d{4,6},? \p{Lu}\p{Ll}{2,20}, |[гмс]\. ?\p{Lu}[\p{L}-]{2,20}, )"
)
COMPOUND = regex.compile(
    r"(?r)(?:(?:Am|Im|Zum|An der) )?(?:(?:Alte|Neue|Grosse|Kleine)n? |(?:Oude|Nieuwe|Van) )?\p{Lu}[\p{L}-]{2,30} ?"
)
BEFORE_FLAT = regex.compile(rf"(?r)((?:\p{{Ll}}{{2,5}}\. )?{NAME} \d{{1,5}}\.?|\d{{1,6}} {NAME}),?[\s>]{{1,5}}")
NAME_AFTER = regex.compile(rf"[./]? ?{LINK}(?:\d\d? )?{WORD}(?: {LINK}{WORD}){{0,3}}")
NUMBER_AFTER = regex.compile(rf"\.?,? (?:(?i:n[or°]?|д|дом|буд|#)[.:]? ?)?{HOUSE}")
DIRECTION = re.compile(r"\.? (?:[NS][EW]?|[EW]|North|South|East|West)\b| \d{1,3}(?= #)")
FLAT_NUMBER = re.compile(r"\.? ?#?\d")


def around_street_word(page: Page, cue: Cue) -> Iterator[Hit]:
    for kind in cue.kinds & STREETS.keys():
        if street := STREETS[kind](page, cue):
            before = BLOCK_OR_TOWN.match(page.cased, endpos=street[0])
            yield address_hit(page, before.start() if before else street[0], street[1])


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
    joined = not page.text.endswith(" ", 0, cue.start)
    after_adjective = page.text.endswith("er ", 0, cue.start) and page.cased[cue.start].isupper()
    return _street_between(page, cue) if joined or after_adjective else None


def _street_between(page: Page, cue: Cue) -> Street:
    """As in "Nádor utca 12" and "Gül Sok. No: 5"."""
    number = NUMBER_AFTER.match(page.cased, cue.end)
    name = number and COMPOUND.match(page.cased, endpos=cue.start)
    return (name.start(), number.end()) if number and name else None


def _before_flat(page: Page, cue: Cue) -> Street:
    """Before "Apt. 4", a number and a name are a street in any language."""
    street = FLAT_NUMBER.match(page.cased, cue.end) and BEFORE_FLAT.match(page.cased, endpos=cue.start)
    return street.span(1) if street else None


STREETS: dict[str, Callable[[Page, Cue], Street]] = {
    "street_last": _street_last,
    "street_first": _street_first,
    "street_suffix": _street_suffix,
    "street_between": _street_between,
    "flat": _before_flat,
}
