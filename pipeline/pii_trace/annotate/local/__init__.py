"""The `local` detector. The rules and the embedded model propose, a second head judges and adds, and values spread."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from pii_trace.annotate import rules
from pii_trace.annotate.local.circumstances import find_circumstances
from pii_trace.annotate.local.clues import gather_clues
from pii_trace.annotate.local.head import Head, load_head
from pii_trace.annotate.local.overlooked import find_overlooked
from pii_trace.annotate.local.privacy import is_from_record, keep_private
from pii_trace.annotate.local.reading import Reading, read
from pii_trace.annotate.local.second_opinion import second_opinion
from pii_trace.annotate.local.vetting import vet
from pii_trace.annotate.spread import spread
from pii_trace.detector import privacy_filter
from pii_trace.records import Conversation, Detection, Detector

BIAS = 2.0  # added to every label's logits; the later steps remove most of what a generous setting gets wrong
RULED_OUT = 0.02  # a guess is dropped only if the head is less confident of it than this: a miss is a leak


@cache
def load() -> Detector:
    privacy_filter.load()  # a download, or its failure, comes now and not at the first conversation
    head = load_head()

    def detect(conversations: Sequence[Conversation]) -> list[Detection]:
        readings = zip(conversations, read(conversations), strict=True)
        return [Detection(mark(conversation, reading, head).spans) for conversation, reading in readings]

    return detect


def mark(conversation: Conversation, first: Reading, head: Head) -> Conversation:
    """The conversation with the spans that the rules, the model's `first` reading and the head lead to."""
    pages = first.pages
    certain = list(rules.find_hits(pages))
    second = replace(first, scored=head.reread(first.scored, gather_clues(first, certain)))
    proposed, found = first.hits(BIAS), second.hits(BIAS)

    guessed = []
    for turn, page in enumerate(pages):
        previous = pages[turn - 1] if turn else None
        guesses = [*vet(page, previous, proposed[turn], certain[turn]), *find_overlooked(page, previous)]
        guesses = [hit for hit in guesses if second.confidence(turn, hit) > RULED_OUT or is_from_record(page, hit)]
        finds = [(hit, second.confidence(turn, hit)) for hit in found[turn]]
        guessed.append([*guesses, *second_opinion(page, previous, finds, known=[*certain[turn], *guesses])])

    kept = keep_private(pages, certain, guessed, second.confidence)
    if any(kept):
        for page, on_page, proposals in zip(pages, kept, proposed, strict=True):
            on_page += find_circumstances(page, on_page, proposals)
    return spread(replace(conversation, language=first.language, spans=tuple(rules.to_spans(pages, kept))))
