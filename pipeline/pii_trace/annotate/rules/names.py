"""Read a person's name where a cue says that one is due. The weaker the cue, the more it must look like a name."""

from collections.abc import Iterator

import regex

from pii_trace.annotate.rules import unspaced_names
from pii_trace.annotate.rules.lexicon import (
    EVERYDAY,
    RARE,
    could_be_name,
    is_given_in_any_case,
    is_given_name,
    is_listed_name,
    zipf,
)
from pii_trace.annotate.rules.page import Hit, Page, Slot
from pii_trace.annotate.rules.slots import skip_fillers
from pii_trace.annotate.rules.vocabulary import UNSPACED, is_label, listed, words

LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
# An initial, or a word with its hyphens and apostrophes but not its possessive. A digit, call or path makes it code.
WORD = regex.compile(
    rf"\p{{Lu}}\.|{LETTER}++(?:-{LETTER}++|'(?![sS]\b|ll\b|d\b|m\b|t\b|re\b|ve\b){LETTER}++)*+(?![\d_@\[]|\(\S|[./]{LETTER})",
    regex.V1,
)
GAP = regex.compile(r"[ \t,.!:*\"「-]{0,4}+(?:\r?\n\s{0,4}+)?")
AND = regex.compile(r", (?:and )?| (?:and|&|und|et|y|e|i|en|и) ")
OPENS_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:\n>|])[\s\"'*(\[-]{0,6}")
PLAIN_WORDS = regex.compile(r"[\p{L}\p{M} .,'/-]++")
LONGEST = 5  # words


def read_name(page: Page, slot: Slot) -> Iterator[Hit]:
    position = slot.start
    if slot.asked or (slot.kind in ("name", "kin") and not slot.labelled):
        position = skip_fillers(page, position)
    if gap := GAP.match(page.text, position):
        new_sentence = (
            "." in gap[0] and slot.kind != "title" and "\n" not in gap[0] and page.text[slot.start - 1].isascii()
        )
        if new_sentence or ("\n" in gap[0] and slot.kind not in ("lead", "name")):
            return
        position = gap.end()
    if position >= len(page.text) or (position >= slot.end and slot.labelled):
        return
    if page.text[position] >= "\u0e00" and (end := unspaced_names.name_at(page, slot, position)):
        yield Hit(position, end, "private_person")
        return
    for _ in range(LONGEST * 2):
        name = _name_at(page, slot, position)
        if not name:
            return
        yield Hit(name[0].start(), name[-1].end(), "private_person")
        joined = AND.match(page.text, name[-1].end()) if slot.labelled else None
        if not joined:
            return
        position, slot = joined.end(), slot if slot.quoted and slot.kind == "name" else slot._replace(kind="role")


def name_words(page: Page, position: int, any_case: bool = False, vouched: bool = False) -> list[regex.Match[str]]:
    """The run of words from `position` that can belong to one name.

    `any_case` admits small letters. If something has `vouched` for a name here, fairly common words may be part of it.
    """
    run: list[regex.Match[str]] = []
    while len(run) < LONGEST and (word := WORD.match(page.cased, position)):
        if not _continues(page, run, word, any_case, vouched):
            break
        run.append(word)
        position = word.end() + page.text.startswith(" ", word.end())
        if position == word.end() and not word[0].endswith("."):
            break
    while run and (run[-1][0] in listed("particles") or run[-1][0] in ("I", "A")):
        run.pop()
    return run


def _continues(page: Page, run: list[regex.Match[str]], word: regex.Match[str], any_case: bool, vouched: bool) -> bool:
    small, language = word[0].lower(), page.language
    if small in listed("particles") and (run or not word[0].islower()):
        return True
    if is_label(small, language) and not (run and is_listed_name(small) and word[0].istitle()):
        return (
            small not in words("lead", language)
            and word[0].istitle()
            and is_given_name(small)
            and zipf(small, language) < 4.2
        )
    if (
        not run
        and word[0].istitle()
        and small in listed("names_too")
        and not OPENS_SENTENCE.match(page.text, endpos=word.start())
    ):
        return True
    if word[0][0].isupper():
        if run and page.text.startswith(":", word.end()) and not is_listed_name(small):
            return vouched and zipf(small, language) < RARE
        if _is_initial(word[0]) or is_listed_name(small) or (run and language == "vi"):  # its names are everyday words
            return True
        return small not in listed("not_names") and zipf(small, language) < EVERYDAY
    if word[0].islower():
        return any_case and not (run and run[0][0][0].isupper()) and could_be_name(small, language)
    # Scripts without capitals. Arabic and Hebrew join "and" to the next word.
    if run and small[0] in "وו" and not is_listed_name(small):
        return False
    if run and small.startswith("ال") and small.endswith("ي") and len(small) > 4 and zipf(small, language) < 5.5:
        return True  # the usual form of an Arabic family name
    if could_be_name(small, language) or (run and (is_listed_name(small) or run[-1][0] in listed("particles"))):
        return small not in listed("not_names")
    return (
        vouched
        and len(small) > 2
        and len(run) < 3
        and zipf(small, language) < (EVERYDAY + 0.5 if is_listed_name(small) else 4.6)
    )


def _name_at(page: Page, slot: Slot, position: int) -> list[regex.Match[str]]:
    word = WORD.match(page.cased, position)
    if not word:
        return []
    stated = slot.kind == "intro" or (slot.kind == "name" and (slot.labelled or slot.asked))
    if word[0].islower() and not stated and slot.kind != "kin":  # most cues are followed by an ordinary word
        return []
    if word[0].lower() in words("title", page.language) and (gap := GAP.match(page.text, word.end())):
        return name_words(page, gap.end())
    if slot.kind == "name" and slot.labelled and (whole := _whole_field(page, slot, position)):
        return whole
    if page.in_code(position) and slot.labelled and not slot.quoted and word[0].islower():
        return []
    run = name_words(page, position, any_case=stated or slot.kind == "kin", vouched=stated)
    if not run and slot.kind == "intro" and word[0].istitle() and word[0].lower() not in listed("no_one"):
        return [word, *name_words(page, word.end() + 1)] if page.text.startswith(" ", word.end()) else [word]
    return run if run and _is_enough(page, slot, run) else []


def _whole_field(page: Page, slot: Slot, position: int) -> list[regex.Match[str]]:
    """Under "last name", any few words are a name, even "Young" or "May"."""
    value = page.text[position : slot.end].rstrip()
    if not PLAIN_WORDS.fullmatch(value) or value in listed("no_one") or is_label(value, page.language):
        return []
    run = list(WORD.finditer(page.cased, position, position + len(value)))
    delimited = slot.quoted or ("," not in value and all(word[0][0].isupper() for word in run))
    return run if delimited and len(run) <= LONGEST and not value.endswith("name") else []


def _is_enough(page: Page, slot: Slot, run: list[regex.Match[str]]) -> bool:
    parts = [part for word in run if not _is_initial(word[0]) for part in word[0].lower().split("-")]
    parts = [part for part in parts if part not in listed("particles")]
    if not parts or parts[-1] in listed("organisations"):
        return False
    capitalised = run[0][0][0].isupper()
    if slot.kind == "intro" or slot.kind == "title" or (slot.kind == "name" and slot.labelled and capitalised):
        return True
    if slot.asked:  # the reply must be little more than the name
        rest = page.text[run[-1].end() : run[-1].end() + 2]
        return is_given_name(parts[0]) or (
            not rest[1:].isalpha() and all(could_be_name(p, page.language) for p in parts)
        )
    rare = [zipf(part, page.language) < RARE for part in parts]
    if capitalised and parts[0] in listed("names_too"):
        return (
            slot.kind == "kin"
            or (len(parts) > 1 and could_be_name(parts[-1], page.language))
            or not page.text[run[-1].end() : run[-1].end() + 2].strip(" ").isalpha()
        )
    if is_given_name(parts[0]) or (capitalised and is_given_in_any_case(parts[0], page.language)):
        if capitalised and slot.kind != "heading":
            return True
        alone = len(parts) == 1 and not capitalised and slot.kind not in ("kin", "name")
        return not (alone and zipf(parts[0], page.language) > 4.5) and could_be_name(parts[0], page.language)
    if not capitalised or any(word[0][1:] != word[0][1:].lower() and not word[0].isupper() for word in run[:1]):
        return False
    if slot.kind in ("kin", "name") or (slot.kind == "role" and slot.labelled):
        return all(could_be_name(part, page.language) for part in parts)
    if len(parts) == 1:
        return slot.kind == "lead" and rare[0] and run[0][0].istitle() and page.language != "de" and len(parts[0]) > 2
    named = [is_listed_name(part) for part in parts]
    return all(a or b for a, b in zip(rare, named, strict=True)) and (slot.kind == "lead" or any(named))


def _is_initial(word: str) -> bool:
    return len(word.rstrip(".")) == 1
