"""Names that both heads may pass over: payees, relatives, and names that the lists know."""

import re
from collections.abc import Iterator

import regex

from pii_trace.annotate.local import unspaced_people
from pii_trace.annotate.local.context import asked_for, mentions, phrases
from pii_trace.annotate.local.people import is_likely, is_thing
from pii_trace.annotate.rules.lexicon import (
    COMMON,
    EVERYDAY,
    FUNCTION_WORD,
    RARE,
    could_be_name,
    is_given_in_any_case,
    is_given_name,
    is_listed_name,
    zipf,
)
from pii_trace.annotate.rules.name_words import Name, name_of, name_words
from pii_trace.annotate.rules.page import Hit, Page

CAPITALISED = regex.compile(r"\p{Lu}(?<![\p{L}\d_/@.-].)\p{Ll}{2,}+")
SMALL = regex.compile(r"(?<![\w@/.#-])\p{Ll}{3,14}+(?![\w@/(-]|\.\w)")
# Hebrew and Arabic join "to", "and" and "that" to the next word.
CASELESS = regex.compile(
    r"(?<![\p{L}\p{M}])(?=[\p{Hebrew}\p{Arabic}\p{Devanagari}\p{Bengali}])(?P<prefix>[לושول]?)[\p{L}\p{M}]{3,}+"
)
HAS_AN_ACCOUNT = re.compile(r" ?'s (?:\w+ )?(?:account|checking|savings)")
NEARBY = 100  # characters


def find_overlooked(page: Page, previous: Page | None) -> Iterator[Hit]:
    if page.turn.role in ("user", "assistant"):
        yield from _payees(page, previous)
        yield from _relatives(page)
    if page.turn.role == "user":  # most of the assistant's names are public or invented
        yield from _full_names(page)
        yield from _small_names(page)
        yield from unspaced_people.find_listed_names(page)


def _full_names(page: Page) -> Iterator[Hit]:
    """A listed given name, and then words that are listed or rare."""
    position = 0
    for start in _given_names(page):
        name = _name_at(page, start) if start >= position else None
        rest = name.parts[1:] if name else ()
        if name and rest and all(is_listed_name(part) or zipf(part, page.language) < RARE for part in rest):
            position = name.end
            yield name.hit()


def _small_names(page: Page) -> Iterator[Hit]:
    """Listed given names, in a turn without capitals."""
    for word in SMALL.finditer(page.text) if page.cased.islower() else ():
        if is_given_name(word[0]) and zipf(word[0], page.language) < COMMON:
            yield Hit(*word.span(), "private_person")


def _payees(page: Page, previous: Page | None) -> Iterator[Hit]:
    """As in "send 20 dollars to Priya", and the reply to "Who is it for?"."""
    asked = asked_for(previous, "who") and len(page.text) < NEARBY
    if not asked and not mentions(page, "pays", 0, len(page.text)):
        return
    starts = [cue.end() + 1 for cue in phrases("payee_before", page.language).finditer(page.text)]
    for start in [0, *starts] if asked else starts:
        paying = mentions(page, "pays", start - NEARBY, start + NEARBY // 2)
        if (paying or asked) and (name := _name_at(page, start, any_case=True)) and _is_payee(page, name, asked):
            yield name.hit()


def _relatives(page: Page) -> Iterator[Hit]:
    """One who is called "Aunt Rosa" has both words for a name."""
    for relative in phrases("relative", page.language).finditer(page.text):
        name = page.text.startswith(" ", relative.end()) and _name_at(page, relative.end() + 1, any_case=True)
        if name and could_be_name(name.parts[0], page.language) and (name.capitalised or is_likely(page, name)):
            yield Hit(relative.start(), name.end, "private_person")


def _is_payee(page: Page, name: Name, asked: bool) -> bool:
    first, frequency = name.parts[0], zipf(name.parts[0], page.language)
    if is_given_name(first):
        return name.capitalised or frequency < EVERYDAY
    sure = asked or not frequency or bool(HAS_AN_ACCOUNT.match(page.text, name.end))
    return sure and name.words[0][0].istitle() and could_be_name(first, page.language)


def _name_at(page: Page, position: int, any_case: bool = False) -> Name | None:
    name = name_of(name_words(page, position, any_case))
    return name if name and not is_thing(page, name) else None


def _given_names(page: Page) -> Iterator[int]:
    for word in CAPITALISED.finditer(page.cased):
        small = word[0].lower()
        if zipf(small, page.language) < FUNCTION_WORD and is_given_in_any_case(small, page.language):
            yield word.start()
    for word in () if page.text.isascii() else CASELESS.finditer(page.text):
        if is_given_name(word[0]):
            yield word.start()
        elif is_given_name(page.text[word.end("prefix") : word.end()]):
            yield word.end("prefix")
