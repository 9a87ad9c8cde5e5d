"""Find the words that announce a value, such as "passport", "ich heiße" or `"billingPhone"`, in one pass."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

import regex
from ahocorasick import Automaton

from pii_trace.annotate.rules.page import Page
from pii_trace.annotate.rules.vocabulary import UNSPACED_RUN, vocabulary

# Everyday words, which mean something else in the next language.
EVERYDAY = {"lead", "kin", "title", "heading", "role", "reference", "honorific", "born_last"}
# These name fields, and so are also written as one word: "firstname", "apikey".
FIELD_NAMES = {"name", "phone", "email", "ip", "birth", "address", "postcode", "number", "ending", "device"}
FIELD_NAMES |= {"handle", "password", "passphrase", "pin", "token"}
STREET_WORDS = {"street_first", "street_last", "street_between", "street_suffix", "flat"}
CUES = EVERYDAY | FIELD_NAMES | STREET_WORDS | {"intro", "asks_name", "site", "place", "name_part", "key", "no_cue"}
# The kind of a field whose name is the English plural of a cue. "Customers:" may well list sorts of people.
PLURALS = {kind: kind for kind in ("name", "heading", "phone", "number", "address", "handle")} | {"role": "heading"}

PUNCTUATION = string.punctuation + string.whitespace + "«»“”„¿¡·•、。「」【】،؛؟।״°"
TO_SPACES = str.maketrans(PUNCTUATION, " " * len(PUNCTUATION))
# A field's name in camel case is searched for by its second word, and the first is read backwards.
LATER_HUMPS = re.compile(r"[A-Z](?<=[a-z].)[A-Za-z]{1,40}+\d?(?=[\"'`]?(?: ?[:=>|\t\r\n]|[,;]\S))")
FIRST_HUMP = regex.compile(r"(?r)[A-Z]?[a-z]{1,20}")
HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
BY_CHANCE = 5  # a cue of up to this many letters turns up in any long enough base64
NUMBER_SIGN = re.compile("#(?!#)")
WORD_BEFORE = regex.compile(r"(?r)(?<![\w/.])([a-z]{2,15}) ?")


class Cue(NamedTuple):
    start: int
    end: int
    kinds: frozenset[str]  # in a sentence
    field_kinds: frozenset[str]  # as the name of a field or a column


class Entry(NamedTuple):
    length: int
    whole_word: bool  # its key ends in a space
    kinds: frozenset[str]
    field_kinds: frozenset[str]


def find_cues(page: Page) -> list[Cue]:
    """In order. A cue inside a longer one is left out, so "ip address" is no "address"."""
    automaton = _automaton(page.language)
    spaced = f" {page.text.translate(TO_SPACES)} "
    found = [*_search(automaton, spaced), *_in_camel_case(page), *_number_signs(page)]
    if not spaced.isascii() and UNSPACED_RUN.search(spaced):  # a Latin word may touch these scripts
        found += _search(automaton, UNSPACED_RUN.sub(lambda run: " " * len(run[0]), spaced))
    cues: list[Cue] = []
    for cue in sorted(found, key=lambda cue: (cue.start, -cue.end)):
        if _is_by_chance(page, cue):
            continue
        if not cues or cue.end > cues[-1].end:
            cues.append(cue)
        elif (cue.start, cue.end) == (cues[-1].start, cues[-1].end):
            cues[-1] = Cue(cue.start, cue.end, cue.kinds | cues[-1].kinds, cue.field_kinds | cues[-1].field_kinds)
    return cues


def _is_by_chance(page: Page, cue: Cue) -> bool:
    """As the "pw" of "IM/PW+zq3g" is."""
    joined = page.text.startswith(("+", "/", "-", "_", "\n"), cue.end)
    return joined and cue.end - cue.start <= BY_CHANCE and page.in_blob(cue.start)


def _search(automaton: Automaton, spaced: str) -> Iterator[Cue]:
    """`spaced` opens with an added space, so an index in it is the end of that character in the text."""
    for last, (length, whole_word, kinds, field_kinds) in automaton.iter(spaced):
        end = last - 1 if whole_word else last
        start = end - length
        if not whole_word and not UNSPACED_RUN.match(spaced, last):  # a stem: take in its ending
            end = max(end, spaced.find(" ", last, last + 12) - 1)
        yield Cue(start, end, kinds, field_kinds)


def _number_signs(page: Page) -> Iterator[Cue]:
    """Read "case #" as "case number"."""
    for sign in NUMBER_SIGN.finditer(page.text):
        word = WORD_BEFORE.match(page.text, endpos=sign.start())
        if word and (entry := _automaton(page.language).get(f" {word[1]} number ", None)):
            yield Cue(word.start(), sign.end(), entry.kinds, entry.field_kinds)


def _in_camel_case(page: Page) -> Iterator[Cue]:
    for later in LATER_HUMPS.finditer(page.cased):
        if first := FIRST_HUMP.match(page.cased, endpos=later.start()):
            for start, end, kinds in _in_field_name(first[0] + later[0], page.language):
                yield Cue(first.start() + start, first.start() + end, frozenset(), kinds)


@lru_cache(maxsize=1024)  # each record of a listing repeats the same names
def _in_field_name(name: str, language: str) -> list[tuple[int, int, frozenset[str]]]:
    humps = list(HUMP.finditer(name))[-5:]
    found = []
    for first, stop in combinations(range(len(humps) + 1), 2):
        phrase = " ".join(hump[0].lower() for hump in humps[first:stop])
        if entry := _automaton(language).get(f" {phrase} ", None) or _automaton(language).get(f"{phrase} ", None):
            found.append((humps[first].start(), humps[stop - 1].end(), entry.field_kinds))
    return found


@cache
def _automaton(language: str) -> Automaton:
    kinds, field_kinds = defaultdict(set), defaultdict(set)
    for phrase, kind, code in _phrases(language):
        for key in _keys(phrase.removesuffix(":"), kind, code):
            field_kinds[key].add(kind)
            if kind != "heading" and not phrase.endswith(":"):
                kinds[key].add(kind)
    automaton = Automaton()
    for key, of_field in field_kinds.items():
        automaton.add_word(key, Entry(len(key.strip()), key.endswith(" "), frozenset(kinds[key]), frozenset(of_field)))
    automaton.make_automaton()
    return automaton


def _phrases(language: str) -> Iterator[tuple[str, str, str]]:
    """Each phrase that counts in a language, with its kind and the language that it comes from."""
    for code, table in vocabulary().items():
        for kind in table.keys() & CUES:
            yield from (
                (phrase, kind, code) for phrase in table[kind] if code in ("en", language) or _travels(phrase, kind)
            )
    for kind, plural_kind in PLURALS.items():
        nouns = (phrase for phrase in vocabulary()["en"][kind] if phrase[-1].isalpha() and len(phrase) > 3)
        yield from ((noun + ("es:" if noun.endswith("s") else "s:"), plural_kind, "en") for noun in nouns)
    for phrase in vocabulary().get(language, {}).get("kin", ()):  # without its "my", a relative is a weaker cue
        if " " in phrase and len(relative := max(reversed(phrase.split()), key=len)) > 2:
            yield relative, "lead", language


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
    if " " in core and kind != "no_cue":
        yield left + core.replace(" ", "  ") + right  # "z. B.", "first__name"
        if language == "en" and kind in FIELD_NAMES:
            yield left + core.replace(" ", "") + right
