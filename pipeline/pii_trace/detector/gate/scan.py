"""Run a detector so that any fault is an error, never "nothing found"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from pii_trace.annotate import load_detector
from pii_trace.detector.gate.passages import splice
from pii_trace.detector.gate.policy import Policy
from pii_trace.errors import PiiTraceError, UsageError, describe_safely
from pii_trace.forms import find_forms
from pii_trace.gates.encoded import encoded_blocks
from pii_trace.llm.settings import LLMSettings, is_llm
from pii_trace.records import LABELS, Conversation, Detection, Detector, Span, Turn, Value
from pii_trace.settings import validated

MOST_ENCODINGS = 3  # a block with more layers than this is masked unread
LAST_LINE = re.compile(r"(?:\r?\n|(?:\\r)?\\n)[^\n\\]{0,200}\Z")


def detector_of(detector: str | Detector, base_url: str | None) -> Detector:
    if base_url and not (isinstance(detector, str) and is_llm(detector)):
        raise UsageError("A base URL is for an LLM as the detector, such as openai:MODEL.")
    if detector == "labels":
        raise UsageError("The detector `labels` only repeats an input's spans, so it would mask nothing. Use `local`.")
    if not isinstance(detector, str):
        return detector
    return load_detector(detector, validated(LLMSettings, {"base_url": base_url}))


def scan(
    detector: Detector, policy: Policy, conversation: Conversation, known: Sequence[Value] = (), depth: int = 0
) -> Detection:
    """The spans that the policy does not allow, and one over each encoded block that holds such a value."""
    unreadable, blocks, decoded = [], [], []
    for index, turn in enumerate(conversation.turns):
        for start, end, text in encoded_blocks(turn.text):
            block = Span(index, start, end, policy.strictest_label)  # unread, it might hold anything
            if text is None or depth >= MOST_ENCODINGS:
                unreadable.append(block)
            else:
                blocks.append(block)
                decoded.append(Turn(turn.role, text))

    detection = _detect(detector, _blanked(conversation, unreadable))
    spans = [span for span in detection.spans if not policy.allows(span.label)]
    known = [*known, *replace(conversation, spans=tuple(spans)).values()]
    spans += (block for block in unreadable if not policy.allows(block.label))
    if decoded:
        inside = scan(detector, policy, replace(conversation, turns=tuple(decoded)), known, depth + 1).spans
        hits = (*inside, *find_forms(known, decoded, conversation.language or "und"))
        spans += dict.fromkeys(replace(blocks[hit.turn], label=hit.label) for hit in hits)
    return replace(detection, spans=tuple(spans))


def _blanked(conversation: Conversation, blocks: Sequence[Span]) -> Conversation:
    """With spaces for the blocks: a model would spend minutes on an embedded file, and learn nothing."""
    turns = list(conversation.turns)
    for index, in_turn in groupby(blocks, lambda block: block.turn):
        blanks = [_blank(block, turns[index].text) for block in in_turn]
        turns[index] = replace(turns[index], text=splice(turns[index].text, blanks))
    return replace(conversation, turns=tuple(turns))


def _blank(block: Span, text: str) -> tuple[int, int, str]:
    """What looks like a block's last line stays, as it may be the first word after it: "Password" or half a number."""
    last_line = LAST_LINE.search(text, block.start, block.end)
    end = last_line.start() if last_line else block.end
    return block.start, end, " " * (end - block.start)


def _detect(detector: Detector, conversation: Conversation) -> Detection:
    try:
        [detection] = detector([conversation])
    except Exception as error:
        raise PiiTraceError(f"Detection failed: {describe_safely(error)}") from None
    if detection.failure:
        raise PiiTraceError(f"Detection failed: {detection.failure}")
    lengths = {index: len(turn.text) for index, turn in enumerate(conversation.turns)}
    for span in detection.spans:
        if span.label not in LABELS or not 0 <= span.start < span.end <= lengths.get(span.turn, 0):
            raise PiiTraceError("Detection failed: a span has an unknown label, or lies outside the text.")
    return detection
