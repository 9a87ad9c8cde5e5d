"""The `local` detector. The embedded model proposes, the rules add and vet, and each value spreads to its other forms."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from pii_trace.annotate import rules
from pii_trace.annotate.local.circumstances import find_circumstances
from pii_trace.annotate.local.people import find_listed_names, find_payees, find_relatives, likely_names
from pii_trace.annotate.local.privacy import is_private, keep_private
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
    proposed = _proposals(pages, transcript, scored, BIAS)
    suspected = _proposals(pages, transcript, scored, NAME_BIAS)
    likely = []
    for index, page in enumerate(pages):
        previous = pages[index - 1] if index else None
        guesses = [
            *vet(page, previous, proposed[index], certain[index]),
            *find_payees(page, previous),
            *find_relatives(page),
        ]
        if page.turn.role != "assistant":
            guesses += likely_names(page, suspected[index])
        likely.append(guesses)
    for page, sure, guesses in zip(pages, certain, likely, strict=True):
        if page.turn.role == "user":
            among_people = bool(sure) or any(is_private(page, hit) for hit in guesses)
            guesses += find_listed_names(page, among_people)
    hits = keep_private(pages, certain, likely)
    if any(hits):
        for page, on_page, proposals in zip(pages, hits, proposed, strict=True):
            on_page += find_circumstances(page, on_page, proposals)
    return spread(replace(conversation, language=language, spans=tuple(rules.to_spans(pages, hits))))


def _proposals(
    pages: Sequence[Page], transcript: Transcript, scored: Scored, bias: float | dict[Label, float]
) -> list[list[Hit]]:
    hits: list[list[Hit]] = [[] for _ in pages]
    for span in transcript.spans(decode(scored, bias)):
        page = pages[span.turn]
        hits[span.turn].append(Hit(page.offset(span.start), page.offset(span.end), span.label))
    return hits
