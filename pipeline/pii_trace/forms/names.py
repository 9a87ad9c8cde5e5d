"""Take a written name apart into titles, particles, initials and the words that identify someone."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import frequency, is_given, is_listed_name, is_ordinary, is_surname, listed, names, table
from pii_trace.forms.scripts import has_case, language_for, script_of

EAST_ASIAN = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
LETTERS = rf"[[\p{{L}}\p{{M}}]--[{EAST_ASIAN}]]+"
SYLLABLES = r"\b[A-Z][a-z]{1,4}-[a-z]{2,5}\b"  # "Min-jun" is one word
WORD = regex.compile(rf"[{EAST_ASIAN}]+|{SYLLABLES}|{LETTERS}(?:['’]'?{LETTERS})*", regex.V1)
# A possessive or a case ending after an apostrophe, as against "O'Brien" and "Мар'яна".
CLITIC = regex.compile(r"(?<=\p{Latin}{3})['’](?:\p{Ll}{1,4}|S)$|['’]s$")
LETTER_RUN = regex.compile(
    r"(?:(?:Ma?c|D[ei]|L[ae])(?=\p{Lu}\p{Ll}))?\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|[\p{L}\p{M}]+"
)
BENGALI_CASE_ENDINGS = ("ের", "কে")
HANDLE = regex.compile(r"[\d_@]")
AS_ON_A_TICKET = regex.compile(r"[\p{Lu} .'-]++/[\p{Lu} .'-]++")  # "BERG/ANNA MRS": the surname first, the title last
TICKET_TITLES = ("MR", "MRS", "MS", "MISS", "MSTR", "DR")


class Word(NamedTuple):
    start: int
    text: str
    kind: Literal["name", "initial", "title", "particle"]

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@lru_cache(maxsize=50_000)
def words_of(text: str, language: str) -> tuple[Word, ...]:
    """The words of an unescaped name. Unless it has no letters, at least one is a name or an initial."""
    runs = [(match.start(), CLITIC.sub("", match[0])) for match in WORD.finditer(text)]
    language = "vi" if language_for(text, language) == "vi" else language
    words = []
    for position, (start, run) in enumerate(runs):
        home, folded = language_for(run, language), fold_word(run)
        if len(folded) == 1 and has_case(run) and (run.isupper() or not 0 < position < len(runs) - 1):
            words.append(Word(start, run, "initial"))
        elif _is_title(run, home, position, len(runs)) or (run in TICKET_TITLES and AS_ON_A_TICKET.fullmatch(text)):
            words.append(Word(start, run, "title"))
        elif position < len(runs) - 1 and _is_particle(run, home, position > 0 or text[start + len(run)] == "-"):
            words.append(Word(start, run, "particle"))
        else:
            words += _split_run(start, run, home, alone=len(runs) == 1)
    if not any(word.kind in ("name", "initial") for word in words):
        return tuple(word._replace(kind="name") for word in words)
    return tuple(words)


@lru_cache(maxsize=50_000)
def name_words(text: str, language: str) -> list[str]:
    return [word.text for word in words_of(text, language) if word.kind == "name"]


def with_particles(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Each surname that has particles, after its folded spellings with them, such as "van dijk" and "vandijk"."""
    particles: list[str] = []
    for word in words_of(text, language):
        if word.kind == "name" and particles:
            yield from ((fold_word(gap.join([*particles, word.text])), word.text) for gap in (" ", "", "-"))
        particles = [*particles[-2:], word.text] if word.kind == "particle" else []


def is_handle(text: str) -> bool:
    return bool(HANDLE.search(text)) and " " not in text


@lru_cache(maxsize=50_000)
def name_inside(identifier: str, language: str, personal: bool = False) -> list[str]:
    """The words of a name within a handle or an id: "mia_li_3668" holds one, and "gift_card_12" does not.

    What is `personal`, like the start of an email address, needs less to show for it: any uncommon word counts.
    """
    runs = [word for run in LETTER_RUN.findall(identifier[:200]) for word in unglue(run, language) if len(word) > 1]
    runs = [run for run in runs if fold_word(run) not in listed(language, "generic")]
    for pair in pairwise(runs):
        if _is_full_name(*pair, language, personal) or _is_full_name(*pair[::-1], language, personal):
            return list(pair)
    rare = [run for run in runs if personal and not is_ordinary(run, language)]
    return [run for run in rare if len(run) > 3 or (len(run) == 3 and is_given(run, language))][:3]


@lru_cache(maxsize=50_000)
def unglue(run: str, language: str) -> list[str]:
    """Part "annaberg" or "aberg" into a given name or an initial, and a surname."""
    if not 5 < len(run) < 30 or not run.isascii() or is_listed_name(run, language):
        return [run]
    if frequency(run, language):
        return [run]
    given = [cut for cut in range(len(run) - 2, 2, -1) if is_given(run[:cut], language)]
    cuts = [cut for cut in given if is_surname(run[cut:], language)]
    cuts += [1] if is_surname(run[1:], language) else [cut for cut in given if 3 < cut < len(run) - 3]
    return [run[: cuts[0]], run[cuts[0] :]] if cuts else [run]


def _is_full_name(given: str, other: str, language: str, personal: bool) -> bool:
    if len(given) < 3 or not is_given(given, language):
        return False
    if is_surname(other, language):
        return personal or not is_ordinary(given, language)
    return len(other) > 3 and not is_ordinary(given, language) and not is_ordinary(other, language)


def _is_particle(run: str, language: str, inside: bool) -> bool:
    """At the start of an English name, "Al", "Le" and "Di" are names."""
    folded = fold_word(run)
    if language == "vi" or folded not in listed(language, "particles"):
        return False
    return (
        run.islower() or inside or folded in ("van", "von", "de") or (language != "en" and folded not in ("ben", "al"))
    )


def _is_title(run: str, language: str, position: int, count: int) -> bool:
    folded = fold_word(run)
    if position and folded in listed(language, "honorifics"):
        return True
    if count > 1 and not position and folded in listed(language, "cues"):  # a greeting that was marked with the name
        return not any(folded in known.given or folded in known.surnames for known in map(names, (language, "en")))
    if count == 1 or folded not in listed(language, "male", "female", "titles"):
        return False
    if position == count - 1:  # "Jr" closes a name, but "Judge" there is a surname
        return folded in ("jr", "sr", "ii", "iii", "iv", "phd", "md", "esq")
    return True


def _split_run(start: int, run: str, language: str, alone: bool) -> Iterator[Word]:
    """Part what Thai, Chinese, Japanese and Korean write together: a title, a surname and a given name."""
    if language == "th":
        title = max(
            (title for title in listed("th", "male", "female", "titles") if run.startswith(title)), key=len, default=""
        )
        if title and len(run) > len(title) + 1:
            yield from (Word(start, title, "title"), Word(start + len(title), run[len(title) :], "name"))
            return
    if language == "bn" and run.endswith(BENGALI_CASE_ENDINGS) and len(run) > 4 and not is_given(run, language):
        yield from (Word(start, run[:-2], "name"), Word(start + len(run) - 2, run[-2:], "title"))
        return
    if language not in ("zh", "ja", "ko"):
        yield Word(start, run, "name")
        return
    endings = [ending for ending in listed(language, "honorifics") if run.endswith(ending) and run != ending]
    # One syllable may as well be the end of the name, unless it is only ever an honorific.
    honorific = max(
        (end for end in endings if len(end) > 1 or end in "様氏殿씨님总" or len(run) > 3), key=len, default=""
    )
    if language == "ko" and not honorific:  # a particle that was marked with the name
        known = names("ko")
        length = 2 if run[:2] in known.given and not (run[0] in known.surnames and run[1:3] in known.given) else 3
        honorific = run[length:] if run[length:].startswith(tuple(listed("ko", "suffixes"))) else ""
    name = run.removesuffix(honorific)
    cut = _surname_length(name, language) if alone or len(name) > 2 + (language != "ko") else 0
    if language == "zh" and len(name) == 2 and name[0] in "小老" and name[1] in table("names")["zh"]["surnames"]:
        yield from (Word(start, name[0], "title"), Word(start + 1, name[1], "name"))
    else:
        yield from (Word(start + at, part, "name") for at, part in ((0, name[:cut]), (cut, name[cut:])) if part)
    if honorific:
        yield Word(start + len(name), honorific, "title")


def _surname_length(name: str, language: str) -> int:
    """How many characters of an unspaced name are the surname; 0 if it is a single word."""
    known = names(language)
    if name in known.surnames or name in known.given or script_of(name) in ("KATAKANA", "HIRAGANA"):
        return 0
    if language == "ja":
        prefixes = [cut for cut in (3, 2, 1) if cut < len(name) and name[:cut] in known.surnames]
        return 0 if len(name) < 3 else prefixes[0] if prefixes and len(name) - prefixes[0] < 4 else 2
    if 2 < len(name) < 5 and name[:2] in known.surnames and (language == "zh" or len(name) == 4):
        return 2
    return int(name[0] in known.surnames and len(name) in ((2, 3) if language == "zh" else (3,)))
