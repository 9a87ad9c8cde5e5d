"""Names that their place gives away, with no cue word: under a letter's last line, or before a contact's details."""

import re
from collections.abc import Iterable, Iterator

import regex

from pii_trace.annotate.rules.harmless import is_harmless
from pii_trace.annotate.rules.lexicon import (
    UNCOMMON,
    could_be_name,
    could_be_surname,
    is_family_name,
    is_given_in_any_case,
    is_given_name,
    zipf,
)
from pii_trace.annotate.rules.name_words import Name, name_of, name_words, opens_sentence
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.vocabulary import listed

# A paragraph of a few words and a comma, such as "Talk soon,", and a short line after it.
SIGN_OFF = re.compile(r"\n>? ?\r?\n[^\n\d,]{2,30}+, ?\r?\n\s{0,2}+(?:> )?(?P<name>[^\n\d,:=(]{2,40}+)(?=\n|$)")
# The speaker of a pasted chat: "[12/03/2025, 09:14] Ann Berg: ", "12/03/25, 9:14 AM - Ann Berg: ".
SPEAKER = re.compile(r":\d\d(?: [ap]m)?(?:\] | - )(?P<name>[^\n\d:]{2,40}+): ")
# "I, Ann Berg, declare", in several languages.
DECLARES = re.compile(r", (?:(?<=\bi, )|(?<=\b(?:yo|eu|ja|io|ik), )|(?<=\bich, ))(?P<name>[^\n\d,]{5,40}+)(?=,)")
SIGNS = re.compile(r"(?:/s/ |@author |user\.name [\"'])(?P<name>[^\n]{2,40})")
# Official papers put the surname first and the patronymic last, in any case: "Петрову Сергею Ивановичу".
PATRONYMIC = re.compile(r"(?:[оеі]вич|[оеі]вн|ичн)(?:[аеуыиі]|[ео]м|ои|ою)?\b")
SURNAME_ENDING = re.compile(r"(?:[оеєі]в|[иі]н)(?:[ау]|ои|ым)?$|[сц]ь?к(?:ии|ая|ого|ому|ои|а)$|(?:енко|[чн]ук)$")
THREE_NAMES = regex.compile(r"(?r)(?<![\w-])(\p{Lu}[\p{L}-]{2,30}) (\p{Lu}\p{L}{1,20}) \p{Lu}\p{L}{4,20}")

# Patterns that open with (?r) are matched backwards from the contact's details.
WORD = r"\p{Lu}[\p{L}'.-]{0,24}"
BEFORE_DETAILS = regex.compile(
    rf"""(?r)(?P<words>(?:{WORD},?[ ](?:[a-z]{{2,3}}[ ]){{0,2}}){{1,3}}{WORD})
    (?P<gap>"?[ ]?[<(](?:mailto:)? | [ ]\[mailto: | [,:][ ]? | [ ][|–-][ ] | \t | [ ]?\r?\n)""",
    regex.VERBOSE,
)
INVERTED = regex.compile(rf"(?r)(?<=[\"';:] ?)({WORD}), ({WORD})(?: \p{{Lu}}\.?)?")
WORD_START = regex.compile(r"(?<![\p{L}'-])\p{Lu}")


def name_slots(page: Page) -> Iterator[Slot]:
    text = page.text
    found = [*SIGN_OFF.finditer(text), *SPEAKER.finditer(text), *DECLARES.finditer(text), *SIGNS.finditer(text)]
    yield from (Slot("heading", *match.span("name")) for match in found)


def find_patronymics(page: Page) -> Iterator[Hit]:
    if page.language in ("ru", "uk") and page.turn.role != "assistant":
        for ending in PATRONYMIC.finditer(page.text):
            name = THREE_NAMES.match(page.cased, endpos=ending.end())
            if name and is_given_in_any_case(name[2].lower(), page.language) and _is_private_surname(page, name):
                yield Hit(*name.span(), "private_person")


def _is_private_surname(page: Page, name: regex.Match[str]) -> bool:
    """Not the verb that opens a sentence, a title such as "Президент", or a famous name."""
    word = name[1].lower()
    looks_like_one = not opens_sentence(page, name.start()) or is_family_name(word) or bool(SURNAME_ENDING.search(word))
    return looks_like_one and zipf(word, page.language) < UNCOMMON and not is_harmless(word, "private_person")


def find_owners(page: Page, hits: Iterable[Hit]) -> Iterator[Hit]:
    """The full name before an email address or a phone, or on the line above an address."""
    details = {hit.start: hit for hit in hits if hit.label in ("private_email", "private_phone", "private_address")}
    for hit in details.values():
        before = BEFORE_DETAILS.match(page.cased, endpos=hit.start)
        if not before or (hit.label == "private_address" and "\n" not in before["gap"]):
            continue
        start, end = before.span("words")
        mailbox = page.text[hit.start : hit.end].partition("@")[0] if hit.label == "private_email" else ""
        in_header = bool(mailbox) and "<" in before["gap"] and mailbox not in listed("stock_accounts")
        inverted = INVERTED.match(page.cased, endpos=end) if in_header else None
        if inverted and all(could_be_name(word.lower(), page.language) for word in inverted.groups()):
            yield Hit(*inverted.span(), "private_person")
        elif name := next((name for name in _names(page, start, end) if _owns(page, name, mailbox, in_header)), None):
            yield name.hit()


def _names(page: Page, start: int, end: int) -> Iterator[Name]:
    """Those that run to `end`, longest first."""
    for word in WORD_START.finditer(page.cased, start, end):
        if (name := name_of(name_words(page, word.start()))) and name.end == end:
            yield name


def _owns(page: Page, name: Name, mailbox: str, in_header: bool) -> bool:
    parts = name.parts
    if len(parts) < 2 or parts[0] in listed("place_words"):
        return False
    if is_given_name(parts[0]) and (parts[0] not in listed("places") or parts[0] in mailbox or in_header):
        return in_header or parts[-1] in mailbox or all(could_be_surname(part, page.language) for part in parts[1:])
    plausible = could_be_name(parts[0], page.language) and could_be_surname(parts[-1], page.language)
    return plausible and (in_header or parts[-1] in mailbox)
