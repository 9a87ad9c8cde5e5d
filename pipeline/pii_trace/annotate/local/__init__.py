"""The `local` detector. The embedded model and a second head propose, the rules add and vet, and values spread."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from pii_trace.annotate import rules
from pii_trace.annotate.local.circumstances import find_circumstances
from pii_trace.annotate.local.head import reread
from pii_trace.annotate.local.overlooked import (
    find_companions,
    find_in_machine_text,
    find_listed_names,
    find_payees,
    find_relatives,
)
from pii_trace.annotate.local.people import likely_names
from pii_trace.annotate.local.privacy import is_public, keep_private
from pii_trace.annotate.local.second_opinion import second_opinion
from pii_trace.annotate.local.small_letters import find_echoes, find_typed_names
from pii_trace.annotate.local.vetting import vet
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.spread import spread
from pii_trace.detector import privacy_filter
from pii_trace.detector.decode import decode
from pii_trace.detector.tagger import as_detector
from pii_trace.detector.tags import OUTSIDE, TAGS, Scored, label_of
from pii_trace.detector.transcript import Transcript
from pii_trace.language import language_of
from pii_trace.records import Conversation, Detection, Detector, Label, Span

# Added to the model's logits. Vetting removes most of what a generous setting gets wrong.
BIAS = 2.0
# At this one the model's names count only if the name lists agree.
NAME_BIAS: dict[Label, float] = {"private_person": 7.0}
HEAD_BIAS = 1.5
# Below this confidence, what the second head finds counts only in a conversation that is about a private person anyway.
HEAD_SHOWS_A_PERSON = 0.85
NAME_TAGS = [tag for tag in range(1, len(TAGS)) if label_of(tag) == "private_person"]


@cache
def load() -> Detector:
    tagger = privacy_filter.load()

    def detect(conversations: Sequence[Conversation]) -> list[Detection]:
        in_order = iter(conversations)
        judged = as_detector(tagger, lambda *scores: Detection(mark(next(in_order), *scores).spans), hidden=True)
        return judged(conversations)

    return detect


def mark(conversation: Conversation, transcript: Transcript, scored: Scored) -> Conversation:
    """The conversation with the spans that the model's scores and the rules lead to."""
    language = language_of(conversation)
    pages = [Page(turn, language) for turn in conversation.turns]
    certain = list(rules.find_hits(pages))
    proposed, suspected = (_proposals(pages, transcript, scored, bias) for bias in (BIAS, NAME_BIAS))
    previous: list[Page | None] = [None, *pages]
    guessed = list(map(_guesses, pages, previous, certain, proposed, suspected))
    odds = partial(_name_odds, pages, transcript, scored)
    for index, page in enumerate(pages):
        guessed[index] += find_typed_names(page, index, odds)
        for turn, hit in find_echoes(pages, index, odds) if index else ():
            guessed[turn].append(hit)
    doubtful = []
    for index, finds in enumerate(_second_head(pages, transcript, scored)):
        opinion = partial(second_opinion, pages[index], previous[index], known=[*certain[index], *guessed[index]])
        doubtful.append(opinion([find for find in finds if find[1] <= HEAD_SHOWS_A_PERSON]))
        guessed[index] += opinion([find for find in finds if find[1] > HEAD_SHOWS_A_PERSON])
    kept = keep_private(pages, certain, guessed)
    if any(kept):
        for page, on_page, proposals, others in zip(pages, kept, proposed, doubtful, strict=True):
            on_page += find_circumstances(page, on_page, proposals)
            on_page += (hit for hit in others if not is_public(page, hit))
    return spread(replace(conversation, language=language, spans=tuple(rules.to_spans(pages, kept))))


def _guesses(
    page: Page, previous: Page | None, certain: list[Hit], proposed: list[Hit], suspected: list[Hit]
) -> list[Hit]:
    """The weaker signs count only outside the assistant's turns, where most names are public or invented."""
    role = page.turn.role
    guesses = list(vet(page, previous, proposed, certain))
    if role in ("user", "assistant"):
        guesses += (*find_payees(page, previous), *find_relatives(page))
    if role != "assistant":
        guesses += likely_names(page, suspected)
    if role == "user":
        guesses += find_in_machine_text(page)
        among_people = bool(certain) or not all(is_public(page, hit) for hit in guesses)
        guesses += find_listed_names(page, among_people)
        guesses += list(find_companions(page, [hit for hit in (*certain, *guesses) if not is_public(page, hit)]))
    return guesses


def _proposals(
    pages: Sequence[Page], transcript: Transcript, scored: Scored, bias: float | dict[Label, float]
) -> list[list[Hit]]:
    hits: list[list[Hit]] = [[] for _ in pages]
    for span in transcript.spans(decode(scored, bias)):
        hits[span.turn].append(_on_page(pages[span.turn], span))
    return hits


def _second_head(pages: Sequence[Page], transcript: Transcript, scored: Scored) -> list[list[tuple[Hit, float]]]:
    finds: list[list[tuple[Hit, float]]] = [[] for _ in pages]
    for found in decode(reread(scored), HEAD_BIAS):
        for span in transcript.spans([found]):
            finds[span.turn].append((_on_page(pages[span.turn], span), found.confidence))
    return finds


def _on_page(page: Page, span: Span) -> Hit:
    return Hit(page.offset(span.start), page.offset(span.end), span.label)


def _name_odds(pages: Sequence[Page], transcript: Transcript, scored: Scored, turn: int, start: int, end: int) -> float:
    """The model's mean log-odds that a stretch of a page is a name."""
    start, end = (transcript.starts[turn] + offset for offset in pages[turn].folded.source(start, end))
    first = bisect_right(scored.offsets[:, 1], start)
    logits = scored.logits[first : max(first + 1, bisect_left(scored.offsets[:, 0], end))]
    return float((logits[:, NAME_TAGS].max(axis=1) - logits[:, OUTSIDE]).mean())
