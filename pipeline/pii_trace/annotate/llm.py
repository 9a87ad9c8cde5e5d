"""A language model as an annotator. It quotes identifiers, and code finds every mention of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from pii_trace.annotate.spread import spread
from pii_trace.llm import LLM
from pii_trace.llm.calls import Request
from pii_trace.llm.prompts import frame
from pii_trace.llm.quotes import locate
from pii_trace.llm.replies import QUOTES, Quote, read_json, record_of
from pii_trace.llm.windows import Window, ask_each, windows_of
from pii_trace.records import Conversation, Detection, Detector, Span, Value

SCHEMA = record_of(identifiers=QUOTES, sensitive={"type": "boolean"})


@dataclass(frozen=True, slots=True)
class Annotation:
    identifiers: list[Quote]
    sensitive: bool


def llm_detector(llm: LLM) -> Detector:
    async def ask(window: Window) -> Annotation:
        request = annotation_request(llm.prompts["annotate"], window)
        return await llm.ask(request, partial(read_json, kind=Annotation), window.divisible)

    async def annotate(conversation: Conversation) -> Detection:
        return _detection(conversation, await ask_each(windows_of(conversation.turns, llm.settings.window_tokens), ask))

    def detect(conversations: Sequence[Conversation]) -> list[Detection]:
        return llm.map_or_fail(annotate, conversations, lambda _, cause: Detection(failure=cause))

    return detect


def annotation_request(prompt: str, window: Window) -> Request:
    turns = window.turns
    shown = frame(({"role": turns[turn].role}, turns[turn].text[start:end]) for turn, start, end in window.excerpts())
    return Request("annotate", prompt, shown, SCHEMA, expected_output=40 + len(shown) // 80)


def _detection(conversation: Conversation, answers: Sequence[tuple[Window, Annotation]]) -> Detection:
    spans: list[Span] = []
    unmatched = 0
    for window, annotation in answers:
        quotes = (Value(quote.text, quote.label) for quote in annotation.identifiers)
        found = locate(quotes, conversation.turns, list(window.excerpts()), conversation.language or "und")
        for places in found.values():
            spans += places
            unmatched += not places
    marked = spread(replace(conversation, spans=tuple(dict.fromkeys(spans))))
    sensitive = any(annotation.sensitive for _, annotation in answers)
    return Detection(marked.spans, sensitive, unmatched_quotes=unmatched)
