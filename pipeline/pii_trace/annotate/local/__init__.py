"""The `local` detector. The embedded model proposes, the rules add and vet, and each value spreads to its forms."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from pii_trace.annotate import rules
from pii_trace.annotate.local.circumstances import find_circumstances
from pii_trace.annotate.local.overlooked import find_listed_names, find_payees, find_relatives
from pii_trace.annotate.local.people import likely_names
from pii_trace.annotate.local.privacy import is_public, keep_private
from pii_trace.annotate.local.vetting import vet
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.spread import spread
from pii_trace.detector import privacy_filter
from pii_trace.detector.decode import decode
from pii_trace.detector.tagger import as_detector
from pii_trace.detector.tags import Scored
from pii_trace.detector.transcript import Transcript
from pii_trace.language import language_of
from pii_trace.records import Conversation, Detection, Detector, Label

# Added to the model's logits. Vetting removes most of what a generous setting gets wrong.
BIAS = 2.0
# At this one the model's names count only if the name lists agree.
NAME_BIAS: dict[Label, float] = {"private_person": 7.0}


@cache
def load() -> Detector:
    tagger = privacy_filter.load()

    def detect(conversations: Sequence[Conversation]) -> list[Detection]:
        in_order = iter(conversations)
        return as_detector(tagger, lambda *scores: Detection(mark(next(in_order), *scores).spans))(conversations)

    return detect


def mark(conversation: Conversation, transcript: Transcript, scored: Scored) -> Conversation:
    """The conversation with the spans that the model's scores and the rules lead to."""
    language = language_of(conversation)
    pages = [Page(turn, language) for turn in conversation.turns]
    certain = list(rules.find_hits(pages))
    proposed, suspected = (_proposals(pages, transcript, scored, bias) for bias in (BIAS, NAME_BIAS))
    previous: list[Page | None] = [None, *pages]
    guessed = list(map(_guesses, pages, previous, certain, proposed, suspected))
    hits = keep_private(pages, certain, guessed)
    if any(hits):
        for page, on_page, proposals in zip(pages, hits, proposed, strict=True):
            on_page += find_circumstances(page, on_page, proposals)
    return spread(replace(conversation, language=language, spans=tuple(rules.to_spans(pages, hits))))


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
        among_people = bool(certain) or not all(is_public(page, hit) for hit in guesses)
        guesses += find_listed_names(page, among_people)
    return guesses


def _proposals(
    pages: Sequence[Page], transcript: Transcript, scored: Scored, bias: float | dict[Label, float]
) -> list[list[Hit]]:
    hits: list[list[Hit]] = [[] for _ in pages]
    for span in transcript.spans(decode(scored, bias)):
        page = pages[span.turn]
        hits[span.turn].append(Hit(page.offset(span.start), page.offset(span.end), span.label))
    return hits
