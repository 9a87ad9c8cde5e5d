"""Read the run of words that can make up one name, in any script that sets words apart."""

from dataclasses import dataclass
from functools import cached_property

import regex

from pii_trace.annotate.rules.lexicon import (
    COMMON,
    EVERYDAY,
    FUNCTION_WORD,
    RARE,
    UNCOMMON,
    could_be_name,
    is_family_name,
    is_given_name,
    is_listed_name,
    zipf,
)
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import LETTER, is_label, listed, words

Word = regex.Match[str]

PIECE = rf"{LETTER}{{1,30}}+(?!{LETTER})"
WORD = regex.compile(
    rf"""\p{{Lu}}\.                                              # an initial
    | {PIECE} (?:-{PIECE} | '(?!(?:[sSdmt]|ll|re|ve)\b){PIECE}){{0,3}}+  # O'Neil-Diaz, but no possessive
      (?![\d_@\[] | \(\S | [./]{LETTER})                         # these would make it code""",
    regex.V1 | regex.VERBOSE,
)
# Capitals where no name has them. "McRae" and "DeShawn" pass.
JUMBLED = regex.compile(r"\p{Lu}{2}\p{Ll}|\p{Ll}\p{Lu}(?:\p{Lu}|$)|^\p{Ll}+\p{Lu}|\p{Ll}\p{Lu}\p{Ll}+\p{Lu}")
CAMEL_CASE = regex.compile(r"\p{Ll}{4}\p{Lu}")  # longer before its hump than "FitzGerald"
PREFIXED = regex.compile(r"(?:[ae][ldrsnzt]|[dl]|dell|bin|abu)[-']\p{Lu}")  # "al-Rashid", "d'Arcy"
SENTENCE_OPENING = regex.compile(r"(?r)(?:^|[.!?:\n>|])[\s\"'*(\[-]{0,6}")
ARABIC_FAMILY = regex.compile(r"ال\w{2,}ي")
AND_PREFIXES = "وו"  # Arabic and Hebrew join "and" to the next word
LONGEST = 5  # words


@dataclass(frozen=True)
class Name:
    words: tuple[Word, ...]  # matches in `Page.cased`; never none

    @property
    def start(self) -> int:
        return self.words[0].start()

    @property
    def end(self) -> int:
        return self.words[-1].end()

    @property
    def capitalised(self) -> bool:
        return self.words[0][0][0].isupper()

    @property
    def lower_case(self) -> bool:
        """In scripts without capitals, a name is neither this nor `capitalised`."""
        return self.words[0][0].islower()

    @cached_property
    def parts(self) -> list[str]:
        """The folded given and family names, without initials and particles."""
        parts = (part for word in self.words for part in word[0].lower().rstrip(".").split("-"))
        return [part for part in parts if len(part) > 1 and part not in listed("particles")]

    def hit(self) -> Hit:
        return Hit(self.start, self.end, "private_person")


def name_of(run: list[Word]) -> Name | None:
    name = Name(tuple(run))
    return name if name.parts else None


def name_words(page: Page, position: int, any_case: bool = False, vouched: bool = False) -> list[Word]:
    """`any_case` admits small letters. If a cue or the model has `vouched` for a name, commoner words may be in it."""
    run: list[Word] = []
    while len(run) < LONGEST and (word := WORD.match(page.cased, position)):
        if not _belongs(page, run, word, any_case, vouched):
            break
        run.append(word)
        position = word.end() + len(next((gap for gap in (" 't ", " ") if page.text.startswith(gap, word.end())), ""))
        if position == word.end() and not word[0].endswith("."):
            break
    while run and (run[-1][0] in listed("particles") or run[-1][0] in ("I", "A")):
        run.pop()
    return _without_firm(run)


def opens_sentence(page: Page, position: int) -> bool:
    return bool(SENTENCE_OPENING.match(page.text, endpos=position))


def _belongs(page: Page, run: list[Word], word: Word, any_case: bool, vouched: bool) -> bool:
    small, language = word[0].lower(), page.language
    if small in listed("particles") and (run or not word[0].islower()):
        return True
    if run and language == "vi" and word[0].istitle():  # its names are everyday words
        return True
    if is_label(small, language):  # "Pan" and "Dean" are names as well
        usual = is_listed_name(small) if run else is_given_name(small) and zipf(small, language) < UNCOMMON
        return usual and word[0].istitle() and small not in words("lead", language)
    if word[0][0].isupper():
        return _belongs_capitalised(page, run, word)
    if PREFIXED.match(word[0]):
        return bool(run) or vouched
    if word[0][0].islower():
        # Where words inflect, a rare one after a name is as likely to be a verb.
        follows_on = not run or (run[0][0].islower() and (language == "en" or vouched or is_listed_name(small)))
        return any_case and follows_on and word[0].islower() and could_be_name(small, language)
    return _belongs_caseless(run, small, language, vouched)


def _belongs_capitalised(page: Page, run: list[Word], word: Word) -> bool:
    small = word[0].lower()
    if small in listed("names_too"):
        return bool(run) or is_listed_name(small) or not opens_sentence(page, word.start())
    if small in listed("surnames_too") and run and not page.text.startswith(":", word.end()):
        return is_given_name(run[-1][0].lower())
    if len(small.rstrip(".")) == 1 or is_listed_name(small):
        return True
    if any(map(JUMBLED.search, word[0].split("-"))) or CAMEL_CASE.search(word[0]) or small in listed("not_names"):
        return False
    names_next_field = run and page.text.startswith(":", word.end())
    return zipf(small, page.language) < (RARE if names_next_field else EVERYDAY)


def _belongs_caseless(run: list[Word], word: str, language: str, vouched: bool) -> bool:
    frequency = zipf(word, language)
    if word in listed("not_names") or (run and word[0] in AND_PREFIXES and not is_listed_name(word)):
        return False
    if run and (is_listed_name(word) or run[-1][0] in listed("particles")):
        return True
    if run and ARABIC_FAMILY.fullmatch(word):
        return frequency < FUNCTION_WORD
    if vouched and len(word) > 2 and len(run) < 3:
        return frequency < (FUNCTION_WORD if is_listed_name(word) else COMMON)
    return could_be_name(word, language)


def _without_firm(run: list[Word]) -> list[Word]:
    """Nothing of "Chengdu Airlines", but the person of "Ines Kranz Acme Ltd" and all of "Sarah Hill"."""
    small = [word[0].lower() for word in run]
    opens_with_given = len(run) > 1 and is_given_name(small[0].rpartition("-")[2])
    for index, word in enumerate(small[1:], 1):
        if word in listed("organisations") and not (opens_with_given and is_family_name(word)):
            return run[:2] if opens_with_given and index > 1 else []
    return run
