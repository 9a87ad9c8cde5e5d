"""Run a detector so that any fault is an error, never "nothing found"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pii_trace.annotate import load_detector
from pii_trace.errors import PiiTraceError, UsageError, describe_safely
from pii_trace.forms import find_forms
from pii_trace.gates.encoded import encoded_blocks
from pii_trace.records import LABELS, Conversation, Detection, Detector, Span, Turn, Value

MOST_ENCODINGS = 3  # a block with more layers than this is masked unread


def resolve(detector: str | Detector) -> Detector:
    if detector == "labels":
        raise UsageError("The detector `labels` only repeats an input's spans, so it would mask nothing. Use `local`.")
    return load_detector(detector) if isinstance(detector, str) else detector


def scan(detector: Detector, conversation: Conversation, known: Sequence[Value] = (), depth: int = 0) -> Detection:
    """The detector's spans, and one over each encoded block that holds an identifier or cannot be read."""
    try:
        [detection] = detector([conversation])
    except Exception as error:
        raise PiiTraceError(f"Detection failed: {describe_safely(error)}") from None
    if detection.failure:
        raise PiiTraceError(f"Detection failed: {detection.failure}")
    lengths = {index: len(turn.text) for index, turn in enumerate(conversation.turns)}
    if not all(s.label in LABELS and 0 <= s.start < s.end <= lengths.get(s.turn, 0) for s in detection.spans):
        raise PiiTraceError("Detection failed: a span has an unknown label, or lies outside the text.")
    known = [*known, *replace(conversation, spans=detection.spans).values()]
    return replace(detection, spans=(*detection.spans, *_encoded(detector, conversation, known, depth)))


def _encoded(detector: Detector, conversation: Conversation, known: Sequence[Value], depth: int) -> Iterator[Span]:
    blocks, turns = [], []
    for index, turn in enumerate(conversation.turns):
        for start, end, decoded in encoded_blocks(turn.text):
            block = Span(index, start, end, "other_pii")
            if decoded is None or depth == MOST_ENCODINGS:
                yield block
            else:
                blocks.append(block)
                turns.append(Turn(turn.role, decoded))
    if turns:
        inside = scan(detector, replace(conversation, turns=tuple(turns)), known, depth + 1).spans
        hits = (*inside, *find_forms(known, turns, conversation.language or "und"))
        yield from dict.fromkeys(replace(blocks[hit.turn], label=hit.label) for hit in hits)
