"""A conversation both as the rules read it, in pages, and as a model reads it, in scored tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.detector import privacy_filter
from pii_trace.detector.decode import decode, pii_probability
from pii_trace.detector.tagger import score_conversations
from pii_trace.detector.tags import Floats, Scored
from pii_trace.detector.transcript import Transcript
from pii_trace.language import language_of
from pii_trace.records import Conversation


@dataclass(frozen=True)
class Reading:
    language: str
    pages: Sequence[Page]
    transcript: Transcript
    scored: Scored

    def hits(self, bias: float) -> list[list[Hit]]:
        """What the scores mark on each page."""
        hits: list[list[Hit]] = [[] for _ in self.pages]
        for span in self.transcript.spans(decode(self.scored, bias)):
            hits[span.turn].append(Hit(*self.pages[span.turn].folded.covering(span.start, span.end), span.label))
        return hits

    def tokens(self, turn: int, start: int, end: int) -> slice:
        """Those that a stretch of a page touches."""
        starts, ends = self._edges
        origin = self.transcript.starts[turn]
        start, end = self.pages[turn].folded.source(start, end)
        return slice(bisect_right(ends, origin + start), bisect_left(starts, origin + end))

    def confidence(self, turn: int, hit: Hit) -> float:
        """The mean probability that its tokens are PII of any kind. What no token covers is not doubted."""
        probabilities = self._probabilities[self.tokens(turn, hit.start, hit.end)]
        return float(probabilities.mean()) if len(probabilities) else 1.0

    @cached_property
    def _edges(self) -> list[list[int]]:
        edges: list[list[int]] = self.scored.offsets.T.tolist()
        return edges

    @cached_property
    def _probabilities(self) -> Floats:
        return pii_probability(self.scored.logits)


def read(conversations: Sequence[Conversation]) -> Iterator[Reading]:
    """With the embedded model's scores and hidden states."""
    scores = score_conversations(privacy_filter.load(), conversations, hidden=True)
    for conversation, (transcript, scored) in zip(conversations, scores, strict=True):
        language = language_of(conversation)
        yield Reading(language, [Page(turn, language) for turn in conversation.turns], transcript, scored)
