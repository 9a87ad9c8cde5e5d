"""Decide which of the values found are a private person's, and which are public, invented or examples."""

import re
from collections.abc import Sequence
from functools import cache

from pii_trace.annotate.local.context import mentions
from pii_trace.annotate.rules import is_harmless
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.vocabulary import UNSPACED, listed

INVENTED = ("private_person", "private_address", "private_date")
NEARBY = 400  # characters; judgements stay local, so that the length of a conversation changes nothing


def keep_private(pages: Sequence[Page], certain: Sequence[list[Hit]], likely: Sequence[list[Hit]]) -> list[list[Hit]]:
    """`certain` are the rules' hits and `likely` the model's.

    An assistant knows of no private person but from the other turns, so whoever it alone brings up is public or made
    up. That holds until the conversation shows a private value: from then on, it may be reading from a record.
    """
    judged = [[(hit, is_private(page, hit)) for hit in hits] for page, hits in zip(pages, likely, strict=True)]
    nobodies = _nobodies(pages, certain, judged)
    kept: list[list[Hit]] = []
    vouched: list[list[Hit]] = []
    for index, page in enumerate(pages):
        sure, maybe = certain[index], [hit for hit, private in judged[index] if private]
        if page.turn.role == "assistant" and index and _asks_to_invent(pages[index - 1]):
            sure, maybe = [hit for hit in sure if hit.label not in INVENTED], []
        sure, maybe = (
            [hit for hit in hits if page.text[hit.start : hit.end] not in nobodies] for hits in (sure, maybe)
        )
        vouched.append(sure)
        kept.append(sure + maybe)
    personal = any(vouched) or any(
        hits for page, hits in zip(pages, kept, strict=True) if page.turn.role != "assistant"
    )
    return kept if personal else vouched


def is_private(page: Page, hit: Hit) -> bool:
    """For a guess of the model's: whether nothing shows it to be a public value, sample code or a character."""
    if page.turn.role == "assistant" and page.in_code(hit.start) and hit.label != "private_person":
        return False
    public = hit.label != "private_url" and is_harmless(page.text[hit.start : hit.end], hit.label)
    studied = hit.label == "private_person" and mentions(page, "famous_after", hit.start - 50, hit.start)
    return (
        not public
        and not (studied and not mentions(page, "kin", hit.start - 50, hit.end + 50))
        and not _is_character(page, hit)
    )


def _nobodies(
    pages: Sequence[Page], certain: Sequence[list[Hit]], judged: Sequence[list[tuple[Hit, bool]]]
) -> set[str]:
    """Lone names that first come up as a character's or as part of a famous name, and that the user never claims."""
    verdicts: dict[str, bool] = {}
    for page, sure, guesses in zip(pages, certain, judged, strict=True):
        for hit, private in sorted([*((hit, not _is_character(page, hit)) for hit in sure), *guesses]):
            if hit.label != "private_person":
                continue
            parts = page.text[hit.start : hit.end].split()
            claimed = page.turn.role == "tool" or (page.turn.role == "user" and _is_spoken_of_as_own(page, hit))
            for part in parts:
                if part not in verdicts:
                    verdicts[part] = private and not _opens_famous_name(part, pages)
                verdicts[part] |= private and (claimed or len(parts) > 1)
    return {name for name, private in verdicts.items() if not private}


def _opens_famous_name(word: str, pages: Sequence[Page]) -> bool:
    return any(name in page.text for name in _famous_by_given_name().get(word, ()) for page in pages)


@cache
def _famous_by_given_name() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in listed("famous"):
        if " " in name:
            names.setdefault(name.partition(" ")[0], []).append(name)
    return names


def _asks_to_invent(request: Page) -> bool:
    return request.turn.role == "user" and len(request.text) < NEARBY and mentions(request, "sample", 0, NEARBY)


def _is_character(page: Page, hit: Hit) -> bool:
    """A lone name in a riddle or a story, with no "my" or "I" near it."""
    name = page.text[hit.start : hit.end]
    full = " " in name or (len(name) > 2 and re.match(f"[{UNSPACED}]", name))
    if hit.label != "private_person" or full or page.turn.role == "tool":
        return False
    return mentions(page, "fiction", hit.start - NEARBY, hit.end + NEARBY) and not _is_spoken_of_as_own(page, hit)


def _is_spoken_of_as_own(page: Page, hit: Hit) -> bool:
    return mentions(page, "own", hit.start - 150, hit.end + 150)
