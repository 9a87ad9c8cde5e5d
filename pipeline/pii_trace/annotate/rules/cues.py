"""Find the words that announce a value, such as "passport", "ich heiße" or `"billingPhone"`, in one pass."""

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick import Automaton

from pii_trace.annotate.rules.page import Page
from pii_trace.annotate.rules.vocabulary import UNSPACED_RUN, vocabulary

# Everyday words, which mean something else in the next language.
EVERYDAY = {"lead", "kin", "title", "heading", "role", "reference", "honorific", "born_last"}
# These name fields, and so are also written as one word: "firstname", "apiKey".
FIELD_NAMES = {"name", "phone", "email", "ip", "birth", "address", "postcode", "number", "ending", "device"}
FIELD_NAMES |= {"handle", "password", "passphrase", "pin", "token"}
CUES = (
    EVERYDAY
    | FIELD_NAMES
    | {"intro", "asks_name", "site", "place", "street_first", "street_last", "street_suffix", "flat"}
)

PUNCTUATION = string.punctuation + string.whitespace + "«»“”„¿¡·•、。「」【】،؛؟।״°"
TO_SPACES = str.maketrans(PUNCTUATION, " " * len(PUNCTUATION))
HUMP = re.compile(r"[A-Z](?<=[a-z].)[A-Za-z]{1,30}+(?=[\"'`]? ?[:=>])")


class Cue(NamedTuple):
    start: int
    end: int
    kinds: frozenset[str]


def find_cues(page: Page) -> list[Cue]:
    """In order. A cue inside a longer one is left out, so "ip address" is no "address"."""
    automaton = _automaton(page.language)
    spaced = f" {page.text.translate(TO_SPACES)} "
    found = list(_search(automaton, spaced))
    if not spaced.isascii() and UNSPACED_RUN.search(spaced):
        found += _search(automaton, UNSPACED_RUN.sub(lambda run: " " * len(run[0]), spaced))
    for hump in HUMP.finditer(page.cased):
        if entry := automaton.get(f" {hump[0].lower()} ", None):
            found.append(Cue(*hump.span(), entry[2]))
    cues: list[Cue] = []
    for cue in sorted(found, key=lambda cue: (cue.start, -cue.end)):
        if not cues or cue.end > cues[-1].end:
            cues.append(cue)
        elif cue[:2] == cues[-1][:2]:
            cues[-1] = cue._replace(kinds=cue.kinds | cues[-1].kinds)
    return cues


def _search(automaton: Automaton, spaced: str) -> Iterator[Cue]:
    for last, (length, padding, kinds) in automaton.iter(spaced):
        end = last - padding
        if not padding and not UNSPACED_RUN.match(spaced, last):  # a stem: take in its ending
            end = max(end, spaced.find(" ", last, last + 12) - 1)
        yield Cue(last - padding - length, end, kinds)


@cache
def _automaton(language: str) -> Automaton:
    kinds_of: dict[str, set[str]] = {}
    for code, table in vocabulary().items():
        for kind in table.keys() & CUES:
            for phrase in table[kind]:
                if code in ("en", language) or _travels(phrase, kind):
                    for key in _keys(phrase, kind, code):
                        kinds_of.setdefault(key, set()).add(kind)
    for phrase in vocabulary().get(language, {}).get("kin", ()):  # without its "my", a relative is a weaker cue
        if " " in phrase and len(relative := max(phrase.split()[::-1], key=len)) > 2:
            kinds_of.setdefault(f" {relative} ", set()).add("lead")
    automaton = Automaton()
    for key, kinds in kinds_of.items():
        automaton.add_word(key, (len(key.strip()), int(key.endswith(" ")), frozenset(kinds)))
    automaton.make_automaton()
    return automaton


def _travels(phrase: str, kind: str) -> bool:
    """Whether a cue also counts in other languages, as chats mix them and short ones are often misjudged."""
    if not phrase.isascii():
        return True
    return len(phrase) > (8 if kind in EVERYDAY else 3 if kind == "number" else 5) or phrase in ("cpf", "dni", "bsn")


def _keys(phrase: str, kind: str, language: str) -> Iterator[str]:
    """Spaces around a key are its word boundaries."""
    core = phrase.replace("* ", " ").strip("*").translate(TO_SPACES)
    left = "" if phrase[0] == "*" or kind == "street_suffix" or UNSPACED_RUN.match(core) else " "
    right = "" if phrase[-1] == "*" or UNSPACED_RUN.match(core[-1]) else " "
    yield left + core + right
    if " " in core:
        yield left + core.replace(" ", "  ") + right  # "z. B.", "first__name"
        if language == "en" and kind in FIELD_NAMES:
            yield left + core.replace(" ", "") + right
