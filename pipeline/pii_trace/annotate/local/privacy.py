"""Decide which of the values found are a private person's, and which are public, invented or examples."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from pii_trace.annotate.local.context import mentions
from pii_trace.annotate.rules import is_harmless
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import is_unspaced, listed

# In characters. Judgements stay local, so that the length of a conversation changes nothing.
DOCUMENT, PARAGRAPH, SENTENCE, PHRASE = 1000, 400, 150, 50
NUMBERS = ("account_number", "private_phone")
INVENTED = ("private_person", "private_address", "private_date")
DOUBTED, CONVINCED = 0.3, 0.9

Confidence = Callable[[int, Hit], float]  # in a hit on the page of that turn


def keep_private(
    pages: Sequence[Page], certain: Sequence[list[Hit]], guessed: Sequence[list[Hit]], confidence: Confidence
) -> list[list[Hit]]:
    """`certain` are the rules' hits, and `confidence` is the head's.

    Nothing is marked in a conversation that is about nobody: one in which the user names only public figures and
    characters, and the assistant, who knows no private person but from the other turns, brings up the rest. Once
    there is one private value, every doubtful one is marked too.
    """
    kept: list[list[Hit]] = []
    evidence: list[tuple[int, Hit]] = []
    for turn, page in enumerate(pages):
        sure, previous = certain[turn], pages[turn - 1] if turn else None
        guesses = _beside_people(page, sure, [hit for hit in guessed[turn] if not _is_public(page, hit)])
        if page.turn.role == "assistant" and previous and _asks_to_invent(previous):
            sure, guesses = [hit for hit in sure if hit.label not in INVENTED], []
        kept.append(sure + guesses)
        shown = _not_made_up(page, previous, sure, guesses) if page.turn.role == "assistant" else kept[-1]
        evidence += ((turn, hit) for hit in sorted(shown))
    convinced = any(confidence(turn, hit) > CONVINCED for turn, hits in enumerate(kept) for hit in hits)
    return kept if convinced or _shows_a_person(pages, evidence, confidence) else [[] for _ in pages]


def is_from_record(page: Page, hit: Hit) -> bool:
    """Beside words such as "your booking"."""
    return mentions(page, "record", hit.start - SENTENCE, hit.end + PHRASE)


def _shows_a_person(pages: Sequence[Page], evidence: Iterable[tuple[int, Hit]], confidence: Confidence) -> bool:
    """Any value does, but a lone name that the head doubts or that is a character's."""
    characters: set[str] = set()
    for turn, hit in evidence:
        page = pages[turn]
        name = page.text[hit.start : hit.end]
        if not _is_lone_name(page, hit):
            return True
        if name in characters or _is_character(pages, page, hit):
            characters.add(name)
        elif confidence(turn, hit) > DOUBTED:
            return True
    return False


def _is_public(page: Page, hit: Hit) -> bool:
    """Whether something shows a guess to be a public or example value."""
    start, end, label = hit
    if label != "private_person" and page.turn.role == "assistant" and page.in_code(start):
        return True
    if label == "private_person" and page.text.startswith(
        tuple(_famous_by_given_name().get(page.text[start:end], ())), start
    ):
        return True
    if label == "private_person" and mentions(page, "famous_after", start - PHRASE, start):
        return not mentions(page, "kin", start - PHRASE, end + PHRASE)
    return label != "private_url" and is_harmless(page.text[start:end], label)  # a site has been judged already


def _beside_people(page: Page, sure: list[Hit], guesses: list[Hit]) -> list[Hit]:
    """In a document, a number that no cue announces is a serial or a reference, unless someone is mentioned near it."""
    if len(page.text) < DOCUMENT or page.turn.role == "tool":
        return guesses
    people = sorted(hit.start for hit in (*sure, *(guess for guess in guesses if guess.label not in NUMBERS)))
    return [
        hit
        for hit in guesses
        if hit.label not in NUMBERS
        or bisect_left(people, hit.start - PARAGRAPH) < bisect_right(people, hit.end + PARAGRAPH)
        or mentions(page, "own", hit.start - SENTENCE, hit.end + PHRASE)
    ]


def _not_made_up(reply: Page, request: Page | None, sure: list[Hit], guesses: list[Hit]) -> list[Hit]:
    """Of the assistant's hits: a checked value, the name in its greeting, one from a record, or the user's own word."""
    composing = request and any(mentions(request, kind, 0, PARAGRAPH) for kind in ("writing", "fiction"))
    asked = request.text[:DOCUMENT] if request and not composing else ""
    shown = [hit for hit in sure if hit.label not in INVENTED or (hit.start < PHRASE and not composing)]
    return shown + [
        hit for hit in (*sure, *guesses) if is_from_record(reply, hit) or reply.text[hit.start : hit.end] in asked
    ]


def _asks_to_invent(request: Page) -> bool:
    return request.turn.role == "user" and len(request.text) < PARAGRAPH and mentions(request, "sample", 0, PARAGRAPH)


def _is_lone_name(page: Page, hit: Hit) -> bool:
    """One word, that no tool returned and no "my" or "I" stands near."""
    name = page.text[hit.start : hit.end]
    if hit.label != "private_person" or " " in name or (is_unspaced(name) and len(name) > 2):
        return False
    own = page.turn.role == "user" and mentions(page, "own", hit.start - SENTENCE, hit.end + SENTENCE)
    return not own and page.turn.role != "tool"


def _is_character(pages: Sequence[Page], page: Page, hit: Hit) -> bool:
    """In a riddle or a story, or the given name of a famous person whom the conversation names in full."""
    famous = _famous_by_given_name().get(page.text[hit.start : hit.end], ())
    in_fiction = mentions(page, "fiction", hit.start - PARAGRAPH, hit.end + PARAGRAPH)
    return in_fiction or any(name in each.text for name in famous for each in pages)


@cache
def _famous_by_given_name() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in listed("famous"):
        if " " in name:
            names.setdefault(name.partition(" ")[0], []).append(name)
    return names
