"""Names that no cue announces: within the model's spans, by the name lists alone, and as the payee of a payment."""

import re
from collections.abc import Iterable, Iterator

import regex

from pii_trace.annotate.local import unspaced_people
from pii_trace.annotate.local.context import LETTER, follows, mentions, phrases
from pii_trace.annotate.rules.lexicon import (
    RARE,
    could_be_name,
    is_family_name,
    is_given_in_any_case,
    is_given_name,
    is_listed_name,
    zipf,
)
from pii_trace.annotate.rules.names import OPENS_SENTENCE, name_words
from pii_trace.annotate.rules.network import is_own_handle
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import listed, words

Run = list[regex.Match[str]]

WORD_START = regex.compile(rf"(?<!{LETTER}'?|[\d_@/#]){LETTER}", regex.V1)
CAPITALISED = regex.compile(r"\p{Lu}(?<![\p{L}\d_/@.-].)\p{Ll}{2,}+")
# Hebrew and Arabic join "to", "and" and "that" to the next word.
CASELESS = regex.compile(
    r"(?<![\p{L}\p{M}])(?=[\p{Hebrew}\p{Arabic}\p{Devanagari}\p{Bengali}])([לושול]?)[\p{L}\p{M}]{3,}+"
)
HANDLE = re.compile(r"(?<![a-z0-9_./#-])[a-z]++(?:[._]?\d++|[._][a-z]++){1,3}+(?![a-z0-9_@(/])")
JUMBLED = regex.compile(
    r"\p{Lu}{2}\p{Ll}|\p{Ll}\p{Lu}(?:\p{Lu}|$)|^\p{Ll}+\p{Lu}|\p{Ll}\p{Lu}\p{Ll}+\p{Lu}|^(?i:[b-df-hj-np-tv-xz]{3,})$"
)
WORD_BEFORE = regex.compile(r"(?r)\b(\p{Lu}\p{Ll}+) ")
NEXT_WORD = re.compile(r",? ([A-Z][A-Za-z]+)")
HAS_AN_ACCOUNT = re.compile(r" ?'s (?:\w+ )?(?:account|checking|savings)")
COMMON = 4.5  # on the Zipf scale. wordfreq counts names as words, and few unlisted ones are more frequent than this


def names_within(page: Page, proposal: Hit) -> Iterator[Hit]:
    start, end, _ = proposal
    yield from unspaced_people.names_within(page, start, end)
    for handle in HANDLE.finditer(page.text, start, end + 20):
        if handle.start() < end and _is_persons_handle(page, handle[0]):
            yield Hit(*handle.span(), "private_person")
    for run in _runs(page, start, end):
        parts = _parts(run)
        rarest = min(zipf(part, page.language) for part in parts)
        # A span that is one name and little else is the model at its best.
        tidy = run[0].start() <= start + 5 and run[-1].end() >= end - 3
        if any(is_listed_name(part) or part in listed("names_too") for part in parts):
            sure = tidy or len(parts) > 1 or rarest < RARE + 0.5 or _is_likely(page, run) or _stands_out(page, run)
        elif run[0][0].islower():  # a slip of the keys, unless the writer uses no capitals
            in_small = page.cased[max(0, start - 200) : end + 200].islower()
            sure = tidy and (len(parts) > 1 or in_small) and 3 < len(parts[0]) < 15
        elif tidy:
            sure = rarest < (
                COMMON if len(parts) > 1 or not run[0][0].istitle() or _stands_out(page, run) else RARE + 0.8
            )
        else:
            sure = rarest < RARE + 0.5 and (len(parts) > 1 or (run[0][0].istitle() and page.language != "de"))
        if sure:
            yield _hit(run)


def likely_names(page: Page, suspects: Iterable[Hit]) -> Iterator[Hit]:
    """Of the stretches that the model barely suspects, those that the name lists agree with."""
    for start, end, label in suspects:
        if label == "private_person":
            yield from (_hit(run) for run in _runs(page, start, end) if _is_likely(page, run))


def find_listed_names(page: Page, among_people: bool) -> Iterator[Hit]:
    """By the lists alone. `among_people` says that the turn names a private person: a given name is enough then."""
    position = 0
    for start in _given_names(page):
        run = name_words(page, start) if start >= position else []
        if not (parts := _parts(run)) or _is_thing(page, run):
            continue
        full = len(parts) > 1 and all(
            is_listed_name(part) or zipf(part, page.language) < RARE + 0.3 for part in parts[1:]
        )
        alone = len(parts) == 1 and among_people and _is_likely(page, run)
        alone = (
            alone
            and not (run[0][0].istitle() and OPENS_SENTENCE.match(page.text, endpos=start))
            and not follows(page, "within", start)
        )
        if alone or (
            full and (among_people or not run[0][0].istitle() or mentions(page, "own", start - 150, start + 150))
        ):
            position = run[-1].end()
            yield _hit(run)
    yield from unspaced_people.find_listed_names(page, among_people)


def find_payees(page: Page, previous: Page | None) -> Iterator[Hit]:
    """ "Send 20 dollars to Priya", and the reply to "Who is it for?". "Mom" counts there: it is the name of a saved payee."""
    if page.turn.role not in ("user", "assistant"):
        return
    length = len(previous.text) if previous else 0
    asked = bool(previous and "?" in previous.text[-100:] and mentions(previous, "who", length - 100, length))
    if not asked and not mentions(page, "pays", 0, len(page.text)):
        return
    starts = [cue.end() + 1 for cue in phrases("payee_before", page.language).finditer(page.text)]
    for start in [0, *starts] if asked else starts:
        paying = mentions(page, "pays", start - 80, start + 40)
        if not (paying or (asked and start < 100)) or follows(page, "place_before", start):
            continue
        parent = phrases("parent", page.language).match(page.text, start)
        if parent and paying:
            yield Hit(*parent.span(), "private_person")
        run = name_words(page, start, any_case=True)
        if not (parts := _parts(run)) or _is_thing(page, run):
            continue
        unlisted = run[0][0].istitle() and could_be_name(parts[0], page.language)
        sure = asked or HAS_AN_ACCOUNT.match(page.text, run[-1].end()) or not zipf(parts[0], page.language)
        if (is_given_name(parts[0]) and (run[0][0][0].isupper() or zipf(parts[0], page.language) < 4.9)) or (
            unlisted and sure
        ):
            yield Hit(start, run[-1].end(), "private_person")


def find_relatives(page: Page) -> Iterator[Hit]:
    """ "Aunt Rosa" is what she is called, so the first word is part of the name."""
    for relative in phrases("relative", page.language).finditer(page.text):
        run = name_words(page, relative.end() + 1, any_case=True) if page.text.startswith(" ", relative.end()) else []
        if (
            (parts := _parts(run))
            and (run[0][0].istitle() or _is_likely(page, run))
            and could_be_name(parts[0], page.language)
        ):
            yield Hit(relative.start(), run[-1].end(), "private_person")


def _given_names(page: Page) -> Iterator[int]:
    for word in CAPITALISED.finditer(page.cased):
        small = word[0].lower()
        if zipf(small, page.language) < 5.6 and is_given_in_any_case(small, page.language):
            yield word.start()
    if not page.text.isascii():
        for word in CASELESS.finditer(page.text):
            starts = (start for start in (word.start(), word.end(1)) if is_given_name(page.text[start : word.end()]))
            yield from list(starts)[:1]


def _runs(page: Page, start: int, end: int) -> Iterator[Run]:
    """The possible names that start in a stretch, or in the word that it starts in."""
    any_case, position = page.cased[start:end].islower(), start
    while position > max(0, start - 20) and page.text[position - 1].isalpha() and page.text[position - 1] < "\u0e00":
        position -= 1
    titles = words("title", page.language)
    # The model often leaves out a given name that is an everyday word: "Will Hathersage".
    if (before := WORD_BEFORE.match(page.cased, max(0, position - 12), position)) and before[1].lower() in listed(
        "names_too"
    ):
        position = before.start()
    while first := WORD_START.search(page.cased, position, end):
        run = name_words(page, first.start(), any_case, vouched=True)
        position = run[-1].end() if run else first.end()
        while run and (run[0][0].lower() in titles or _is_ordinary_opening(page, run)):
            run = run[1:]
        # Past the model's span, only more of a name counts.
        while run and run[-1].start() >= end and not could_be_name(run[-1][0].lower(), page.language):
            run.pop()
        if _parts(run) and not _is_thing(page, run):
            yield run


def _is_ordinary_opening(page: Page, run: Run) -> bool:
    """As in "Producer Ines Kranz"."""
    first, language = run[0][0].lower(), page.language
    listed_name = is_listed_name(first) or first in listed("names_too") or first in listed("particles")
    ordinary = len(run) > 1 and len(first) > 2 and not listed_name and zipf(first, language) > 4
    return ordinary and language != "vi" and is_given_in_any_case(run[1][0].lower(), language)


def _is_likely(page: Page, run: Run) -> bool:
    parts, language = _parts(run), page.language
    if len(parts) > 1:
        plausible = any(map(is_family_name, parts)) and all(could_be_name(part, language) for part in parts)
        return plausible or is_given_in_any_case(parts[0], language)
    common = zipf(parts[0], language) > (COMMON if run[0][0].islower() or language == "de" else 5)
    return (
        is_given_in_any_case(parts[0], language)
        and len(parts[0]) > 2
        and not common
        and parts[0] not in listed("places")
    )


def _stands_out(page: Page, run: Run) -> bool:
    """Whether it has a capital that nothing but a name explains."""
    start = run[0].start()
    return run[0][0].istitle() and page.language != "de" and not OPENS_SENTENCE.match(page.text, endpos=start)


def _is_thing(page: Page, run: Run) -> bool:
    """A firm, a place or random letters."""
    following = NEXT_WORD.match(page.cased, run[-1].end())
    rest = [word[0] for word in run[1:]] + ([following[1]] if following and "," not in following[0] else [])
    if any(word.lower() in listed("organisations") for word in rest) or any(JUMBLED.search(word[0]) for word in run):
        return True
    before = page.text[max(0, run[0].start() - 8) : run[0].start()].split(" ")[-2:-1]
    places = listed("place_words").intersection([run[0][0].lower(), *before])
    return bool(places - {"new"}) or follows(page, "place_before", run[0].start())


def _is_persons_handle(page: Page, handle: str) -> bool:
    parts = re.findall(r"[a-z]+", handle)
    named = any(len(part) > 2 and is_listed_name(part) and could_be_name(part, page.language) for part in parts)
    return named and parts[-1] not in listed("file_types") and is_own_handle(handle, page.language)


def _parts(run: Run) -> list[str]:
    parts = (part for word in run for part in word[0].lower().rstrip(".").split("-"))
    return [part for part in parts if len(part) > 1 and part not in listed("particles")]


def _hit(run: Run) -> Hit:
    return Hit(run[0].start(), run[-1].end(), "private_person")
