"""Names that no cue announces: within the model's spans, by the name lists alone, and as the payee of a payment."""

import re
from collections.abc import Iterable, Iterator

import regex

from pii_trace.annotate.local.context import follows, mentions, phrases
from pii_trace.annotate.rules import unspaced_names
from pii_trace.annotate.rules.lexicon import RARE, could_be_name, is_family_name, is_given_name, is_listed_name, zipf
from pii_trace.annotate.rules.names import name_words
from pii_trace.annotate.rules.network import is_own_handle
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import UNSPACED, listed, words

Run = list[regex.Match[str]]

WORD_START = regex.compile(rf"(?<![[\p{{L}}\p{{M}}\d_@/#]--[{UNSPACED}]]|\p{{L}}')[\p{{L}}--[{UNSPACED}]]", regex.V1)
TWO_CAPITALS = regex.compile(r"(?<![\p{L}\d_/@.-])\p{Lu}\p{Ll}++(?=(?:-\p{Lu}\p{Ll}++)? \p{Lu})")
HANDLE = re.compile(r"(?<![a-z0-9_./#-])[a-z]++(?:[._]?\d++|[._][a-z]++){1,3}+(?![a-z0-9_@(/])")
UNSPACED_RUN = re.compile(f"[{UNSPACED}·・]+(?: [{UNSPACED}]+)?")
HANGUL_WORD = regex.compile(r"(?<!\p{Hangul})\p{Hangul}{2,12}")
JUMBLED = regex.compile(
    r"\p{Lu}{2}\p{Ll}|\p{Ll}\p{Lu}(?:\p{Lu}|$)|^\p{Ll}+\p{Lu}|\p{Ll}\p{Lu}\p{Ll}+\p{Lu}|^[^aeiouyAEIOUY\P{ASCII}]{3,}$"
)
ABOUT_A_PAYEE = re.compile(r" ?'s (?:\w+ )?(?:account|checking|savings)")


def names_within(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end, _ = proposal
    yield from _unspaced(page, start, end)
    for handle in HANDLE.finditer(page.text, start, end + 20):
        if handle.start() < end and _is_persons_handle(page, handle[0]):
            yield Hit(*handle.span(), "private_person")
    in_small = page.cased[start:end].islower()
    for run in _runs(page, start, end, in_small):
        parts = _parts(run)
        # A span that is one name and nothing else is the model at its best.
        tidy = run[0].start() <= start + 5 and run[-1].end() >= end - 2
        if any(is_listed_name(part) for part in parts) and (tidy or _is_likely(page, run)):
            yield _hit(run)
        elif any(zipf(part, page.language) < RARE + (0.8 if tidy else 0) for part in parts):
            if tidy or len(parts) > 1 or run[0][0].istitle() and page.language != "de":
                yield _hit(run)


def likely_names(page: Page, suspects: Iterable[Hit]) -> Iterator[Hit]:
    for start, end, label in suspects:
        if label == "private_person":
            runs = _runs(page, start, end, any_case=page.cased[start:end].islower())
            yield from (_hit(run) for run in runs if _is_likely(page, run))
            yield from _unspaced(page, start, end, tidy_counts=False)


def find_full_names(page: Page) -> Iterator[Hit]:
    """A given name and then a family name, or a word too rare to be anything else."""
    position = 0
    for first in TWO_CAPITALS.finditer(page.cased):
        given = first[0].lower()
        if first.start() < position or not is_given_name(given) or given in listed("place_words"):
            continue
        run = name_words(page, first.start())
        parts = _parts(run)
        if len(parts) < 2 or _is_thing(page, run) or not could_be_name(given, page.language):
            continue
        if all(is_listed_name(part) or zipf(part, page.language) < RARE + 0.3 for part in parts[1:]):
            position = run[-1].end()
            yield _hit(run)


def find_payees(page: Page, previous: Page | None) -> Iterator[Hit]:
    """ "Send 20 dollars to Priya", and the reply to "Who is it for?"."""
    if page.turn.role not in ("user", "assistant"):
        return
    asked = (
        previous
        and previous.text.endswith("?")
        and mentions(previous, "who", len(previous.text) - 100, len(previous.text))
    )
    if not asked and not mentions(page, "pays", 0, len(page.text)):
        return
    starts = [cue.end() + 1 for cue in phrases("payee_before", page.language).finditer(page.text)]
    for start in [0, *starts] if asked else starts:
        paying = mentions(page, "pays", start - 80, start) and not mentions(page, "schedule", start - 80, start + 40)
        if not (asked and start < 100 or paying):
            continue
        if relative := phrases("relative", page.language).match(
            page.text, start + 3 * page.text.startswith("my ", start)
        ):
            start = relative.end() + 1
        run = name_words(page, start, any_case=True)
        if run and not _is_thing(page, run) and (parts := _parts(run)):
            owns = ABOUT_A_PAYEE.match(page.text, run[-1].end())
            if (
                is_given_name(parts[0])
                or (owns or asked)
                and run[0][0].istitle()
                and could_be_name(parts[0], page.language)
            ):
                yield _hit(run)


def _runs(page: Page, start: int, end: int, any_case: bool) -> Iterator[Run]:
    """The possible names that start in a stretch, or in the word that it starts in."""
    position = start
    while position > max(0, start - 20) and page.text[position - 1].isalpha() and page.text[position - 1] < "\u0e00":
        position -= 1
    while first := WORD_START.search(page.cased, position, end):
        run = name_words(page, first.start(), any_case)
        position = run[-1].end() if run else first.end()
        while run and (
            run[0][0].lower() in words("title", page.language) or run[0][0].lower() in words("relative", page.language)
        ):
            run = run[1:]
        # Past the model's span, only more of a name counts.
        while run and run[-1].start() >= end and not could_be_name(run[-1][0].lower(), page.language):
            run.pop()
        if _parts(run) and not _is_thing(page, run):
            yield run


def _unspaced(page: Page, start: int, end: int, tidy_counts: bool = True) -> Iterator[Hit]:
    text = page.text[start:end].strip(" ,.:()「」、。")
    if not UNSPACED_RUN.search(text):
        return
    tidy = tidy_counts and bool(UNSPACED_RUN.fullmatch(text))
    for word in HANGUL_WORD.finditer(page.text, max(0, start - 2), end + 8):
        if word.start() < end and word.end() > start and (name := unspaced_names.korean_name(word[0])):
            yield Hit(word.start(), word.start() + len(name), "private_person")
    if not HANGUL_WORD.search(text):
        yield from unspaced_names.names_in(page, start, end, tidy)


def _is_likely(page: Page, run: Run) -> bool:
    parts = _parts(run)
    if len(parts) > 1:
        return (
            any(map(is_given_name, parts))
            or any(map(is_family_name, parts))
            and all(could_be_name(part, page.language) for part in parts)
        )
    return (
        is_given_name(parts[0])
        and len(parts[0]) > 2
        and zipf(parts[0], page.language) < (5 if run[0][0].istitle() else 4.5)
    )


def _is_thing(page: Page, run: Run) -> bool:
    """A firm, a place or random letters."""
    following = re.match(r",? ([a-z]+)", page.text[run[-1].end() : run[-1].end() + 16])
    named_after = (
        following
        and following[1] in listed("organisations")
        and page.cased[run[-1].end() + following.start(1)].isupper()
    )
    if named_after or any(word[0].lower() in listed("organisations") for word in run[1:]):
        return True
    return (
        run[0][0].lower() in listed("place_words")
        or any(JUMBLED.search(word[0]) for word in run)
        or follows(page, "place_before", run[0].start())
    )


def _is_persons_handle(page: Page, handle: str) -> bool:
    parts = re.findall(r"[a-z]+", handle)
    return (
        parts[-1] not in listed("file_types")
        and is_own_handle(handle, page.language)
        and any(len(part) > 2 and is_listed_name(part) and could_be_name(part, page.language) for part in parts)
    )


def _parts(run: Run) -> list[str]:
    parts = (part for word in run for part in word[0].lower().rstrip(".").split("-"))
    return [part for part in parts if len(part) > 1 and part not in listed("particles")]


def _hit(run: Run) -> Hit:
    return Hit(run[0].start(), run[-1].end(), "private_person")
