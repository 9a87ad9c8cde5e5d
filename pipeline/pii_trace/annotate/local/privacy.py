"""Decide which of the values found are a private person's, and which are public, invented or examples."""

from collections.abc import Sequence

from pii_trace.annotate.local.context import mentions
from pii_trace.annotate.rules import is_harmless
from pii_trace.annotate.rules.page import Hit, Page

NEARBY = 300  # characters; the judgement stays local, so that a long conversation changes nothing


def keep_private(pages: Sequence[Page], certain: Sequence[list[Hit]], likely: Sequence[list[Hit]]) -> list[list[Hit]]:
    """`certain` are the rules' hits and `likely` the model's.

    An assistant knows of no private person but from the other turns, so what it alone brings up is public or made up.
    That holds until the conversation shows a private value: after that, the assistant may be reading from a record.
    """
    kept = [
        [hit for hit in sure if not _is_invented(page, hit, sure)]
        + [hit for hit in maybe if not _is_public(page, hit) and not _is_invented(page, hit, sure)]
        for page, sure, maybe in zip(pages, certain, likely, strict=True)
    ]
    personal = any(hits for page, hits in zip(pages, kept, strict=True) if page.turn.role != "assistant") or any(
        hit.label != "private_person" for hits in certain for hit in hits
    )
    if personal:
        return kept
    return [[hit for hit in hits if hit in sure] for hits, sure in zip(kept, map(set, certain), strict=True)]


def _is_public(page: Page, hit: Hit) -> bool:
    if page.turn.role == "assistant" and page.in_code(hit.start):
        return True
    return hit.label != "private_url" and is_harmless(page.text[hit.start : hit.end], hit.label)


def _is_invented(page: Page, hit: Hit, certain: Sequence[Hit]) -> bool:
    """A lone name in a riddle or a story, where the rules have found nothing else."""
    if hit.label != "private_person" or " " in page.text[hit.start : hit.end]:
        return False
    if not mentions(page, "fiction", hit.start - NEARBY, hit.end + NEARBY):
        return False
    return not mentions(page, "own", hit.start - 60, hit.end + 60)
