"""The names within the model's spans."""

import re
from collections.abc import Iterator

import regex

from pii_trace.annotate.local import unspaced_people
from pii_trace.annotate.local.context import follows
from pii_trace.annotate.rules.lexicon import (
    COMMON,
    EVERYDAY,
    RARE,
    UNCOMMON,
    UNUSUAL,
    could_be_name,
    is_family_name,
    is_given_in_any_case,
    is_given_name,
    is_listed_name,
    zipf,
)
from pii_trace.annotate.rules.mailboxes import is_own_handle
from pii_trace.annotate.rules.name_words import Name, Word, name_of, name_words, opens_sentence
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import LETTER, listed, words

WORD_START = regex.compile(rf"(?<!{LETTER}'?|[\d_@/#]){LETTER}", regex.V1)
# The rest of the word that a span starts in, and the word before that.
BEFORE = regex.compile(rf"(?r)(?:\b(?P<word>\p{{Lu}}\p{{Ll}}{{1,9}}) )?(?P<rest>{LETTER}{{0,20}})", regex.V1)
HANDLE = re.compile(r"(?<![a-z0-9_./#-])[a-z]++(?:[._]?\d++|[._][a-z]++){1,3}+(?![a-z0-9_@(/])")
NEXT_WORD = re.compile(r" ([A-Z][A-Za-z]+)")
WITHOUT_VOWELS = re.compile("[b-df-hj-km-np-qs-tv-xz]+")  # "l" and "r" can stand for one, as in "Vlk"
LABELS_A_NUMBER = re.compile(r"[.:]{1,2} ?[a-z]?\d{4}")
SLACK = 4  # characters of a span, around a name, that may be a title or punctuation


def names_within(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end, _ = proposal
    yield from unspaced_people.names_within(page, start, end)
    for handle in HANDLE.finditer(page.text, start, end + 20):
        if handle.start() < end and _is_persons_handle(page, handle[0]):
            yield Hit(*handle.span(), "private_person")
    for name in _names(page, start, end):
        # A span that is one name and little else is the model at its best.
        if _is_plausible(page, name, alone=name.start <= start + SLACK and name.end >= end - SLACK):
            yield name.hit()


def is_likely(page: Page, name: Name) -> bool:
    """By the name lists alone."""
    parts, language = name.parts, page.language
    given = is_given_in_any_case(parts[0], language)
    if len(parts) > 1:
        return given or (any(map(is_family_name, parts)) and all(could_be_name(part, language) for part in parts))
    common = zipf(parts[0], language) > (UNCOMMON if name.lower_case else COMMON if language == "de" else EVERYDAY)
    return given and len(parts[0]) > 2 and not common and parts[0] not in listed("places")


def is_thing(page: Page, name: Name) -> bool:
    """A firm, a place or an abbreviation."""
    following = NEXT_WORD.match(page.cased, name.end)
    if following and following[1].lower() in listed("organisations") and len(name.parts) == 1:
        return True
    before = page.text[max(0, name.start - 8) : name.start].split(" ")[-2:-1]
    if not listed("place_words").isdisjoint([name.parts[0], *before]) or follows(page, "place_before", name.start):
        return True
    return all(WITHOUT_VOWELS.fullmatch(part) and not is_listed_name(part) for part in name.parts)


def _is_plausible(page: Page, name: Name, alone: bool) -> bool:
    parts, several = name.parts, len(name.parts) > 1
    rarest = min(zipf(part, page.language) for part in parts)
    # A capital that nothing but a name explains. German gives one to any noun.
    stands_out = name.capitalised and page.language != "de" and not opens_sentence(page, name.start)
    if any(is_listed_name(part) or part in listed("names_too") for part in parts):
        given = name.capitalised and is_given_name(parts[0]) and parts[0] not in listed("names_too")
        return alone or several or stands_out or given or rarest < RARE or is_likely(page, name)
    if name.lower_case:  # a slip of the keys, unless the writer uses no capitals
        return alone and (several or page.lacks_capitals(name.start)) and 3 < len(parts[0]) < 15
    abbreviation = name.words[0][0].isupper() and len(parts[0]) <= 3
    # Where words inflect, the lists lack most forms, and the first word of a request is nearly always its verb.
    verb = name.start == 0 and page.language != "en" and page.text.startswith(" ", name.end)
    if not several and (abbreviation or (verb and name.capitalised) or LABELS_A_NUMBER.match(page.text, name.end)):
        return False
    if alone:
        return rarest < (COMMON if several or stands_out or not name.capitalised else UNUSUAL)
    return rarest < RARE and (several or (name.words[0][0].istitle() and page.language != "de"))


def _names(page: Page, start: int, end: int) -> Iterator[Name]:
    """The possible names that start in a stretch, or just before it."""
    any_case, position = page.cased[start:end].islower(), start
    if before := BEFORE.match(page.cased, endpos=start):
        # The model often leaves out a given name that is an everyday word: "Will Hathersage".
        position = before.start() if (before["word"] or "").lower() in listed("names_too") else before.start("rest")
    while first := WORD_START.search(page.cased, position, end):
        run = name_words(page, first.start(), any_case, vouched=True)
        position = run[-1].end() if run else first.end()
        while run and _is_title(page, run):
            run.pop(0)
        # Past the model's span, only more of a name counts.
        while run and run[-1].start() >= end and not could_be_name(run[-1][0].lower(), page.language):
            run.pop()
        if (name := name_of(run)) and not is_thing(page, name):
            yield name


def _is_title(page: Page, run: list[Word]) -> bool:
    """Whether the first word is one, as in "Mrs Kranz" and "Producer Ines Kranz"."""
    first, language = run[0][0].lower(), page.language
    if first in words("title", language) or (len(first) == 1 and language in ("el", "pt")):  # or an article
        return True
    named = is_listed_name(first) or first in listed("names_too") or first in listed("particles") or language == "vi"
    ordinary = len(run) > 1 and len(first) > 2 and not named and zipf(first, language) > UNUSUAL
    opens = language != "en" and zipf(first, language) > UNCOMMON and opens_sentence(page, run[0].start())
    return ordinary and (opens or is_given_in_any_case(run[1][0].lower(), language))


def _is_persons_handle(page: Page, handle: str) -> bool:
    parts = re.findall(r"[a-z]+", handle)
    named = any(len(part) > 2 and is_listed_name(part) and could_be_name(part, page.language) for part in parts)
    numbered = page.turn.role == "user" and len(parts[0]) > 3 and re.search(r"\d\d", handle) and len(parts) < 4
    invented = bool(numbered) and not zipf(parts[0], page.language)
    return (named or invented) and parts[-1] not in listed("file_types") and is_own_handle(handle, page.language)
