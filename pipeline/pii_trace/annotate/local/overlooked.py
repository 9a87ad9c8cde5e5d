"""Names that the model tends to pass over: listed names in a personal text, payees, relatives and speakers."""

import re
from collections.abc import Iterable, Iterator

import regex

from pii_trace.annotate.local import unspaced_people
from pii_trace.annotate.local.context import asked_for, follows, mentions, phrases
from pii_trace.annotate.local.people import is_likely, is_thing
from pii_trace.annotate.rules.lexicon import (
    COMMON,
    EVERYDAY,
    FUNCTION_WORD,
    RARE,
    could_be_name,
    is_family_name,
    is_given_in_any_case,
    is_given_name,
    is_listed_name,
    zipf,
)
from pii_trace.annotate.rules.name_words import Name, name_of, name_words, opens_sentence
from pii_trace.annotate.rules.page import Hit, Page

CAPITALISED = regex.compile(r"\p{Lu}(?<![\p{L}\d_/@.-].)\p{Ll}{2,}+")
# Hebrew and Arabic join "to", "and" and "that" to the next word.
CASELESS = regex.compile(
    r"(?<![\p{L}\p{M}])(?=[\p{Hebrew}\p{Arabic}\p{Devanagari}\p{Bengali}])(?P<prefix>[לושول]?)[\p{L}\p{M}]{3,}+"
)
TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?"
SPEAKER = regex.compile(rf"^(?:\[?[\d/., ]{{0,12}}{TIME}\]?(?: -)? |(?=[\p{{L}} ]{{2,30}} {TIME}$))", regex.MULTILINE)
SPEAKS = re.compile(rf": | {TIME}")
JOINED = regex.compile(r"(?<![a-z])([a-z]{3,15}+)[._]([a-z]{3,15}+)(?![a-z(])")
HAS_AN_ACCOUNT = re.compile(r" ?'s (?:\w+ )?(?:account|checking|savings)")
NEARBY = 100  # characters


def find_listed_names(page: Page, among_people: bool) -> Iterator[Hit]:
    """A full name near "my" or "I". If the turn is `among_people`, a given name is enough."""
    position = 0
    for start in _given_names(page):
        name = _name_at(page, start) if start >= position else None
        if not name:
            continue
        if len(name.parts) > 1:
            personal = among_people or not name.capitalised or mentions(page, "own", start - NEARBY, start + NEARBY)
            found = personal and all(
                is_listed_name(part) or zipf(part, page.language) < RARE for part in name.parts[1:]
            )
        else:
            explained = (name.capitalised and opens_sentence(page, start)) or follows(page, "within", start)
            found = among_people and not explained and is_likely(page, name)
        if found:
            position = name.end
            yield name.hit()
    yield from unspaced_people.find_listed_names(page, among_people)


def find_payees(page: Page, previous: Page | None) -> Iterator[Hit]:
    """As in "send 20 dollars to Priya", and the reply to "Who is it for?"."""
    asked = asked_for(previous, "who") and len(page.text) < NEARBY
    if not asked and not mentions(page, "pays", 0, len(page.text)):
        return
    starts = [cue.end() + 1 for cue in phrases("payee_before", page.language).finditer(page.text)]
    for start in [0, *starts] if asked else starts:
        paying = mentions(page, "pays", start - NEARBY, start + NEARBY // 2)
        if (paying or asked) and (name := _name_at(page, start, any_case=True)) and _is_payee(page, name, asked):
            yield name.hit()


def find_relatives(page: Page) -> Iterator[Hit]:
    """One who is called "Aunt Rosa" has both words for a name."""
    for relative in phrases("relative", page.language).finditer(page.text):
        name = page.text.startswith(" ", relative.end()) and _name_at(page, relative.end() + 1, any_case=True)
        if name and could_be_name(name.parts[0], page.language) and (name.capitalised or is_likely(page, name)):
            yield Hit(relative.start(), name.end, "private_person")


def find_in_machine_text(page: Page) -> Iterator[Hit]:
    """Who speaks in a pasted chat, and full names inside file and account names: "Okafor_Chidi_2023.pdf"."""
    for line in SPEAKER.finditer(page.cased) if ":" in page.text else ():
        name = _name_at(page, line.end())
        if (
            name
            and name.capitalised
            and SPEAKS.match(page.text, name.end)
            and could_be_name(name.parts[-1], page.language)
        ):
            yield name.hit()
    for pair in JOINED.finditer(page.text, overlapped=True):
        first, second = pair.groups()
        named = any(is_given_name(one) and is_family_name(other) for one, other in ((first, second), (second, first)))
        if named and max(zipf(first, page.language), zipf(second, page.language)) < COMMON:
            yield from (Hit(*pair.span(group), "private_person") for group in (1, 2))


def find_companions(page: Page, people: Iterable[Hit]) -> Iterator[Hit]:
    """What is joined to a name by "and" is a name too."""
    for person in people:
        joint = phrases("and", page.language).match(page.text, person.end + 1)
        name = joint and person.label == "private_person" and _name_at(page, joint.end() + 1)
        if name and name.capitalised and could_be_name(name.parts[0], page.language):
            yield name.hit()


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
