"""Mask the identifiers in one text, for good."""

from collections.abc import Collection
from dataclasses import replace

from pii_trace.detector.gate.masks import Masks
from pii_trace.detector.gate.passages import plain_passage
from pii_trace.detector.gate.policy import Policy
from pii_trace.detector.gate.scan import detector_of, scan
from pii_trace.detector.gate.spreading import hidden_spans
from pii_trace.errors import UsageError
from pii_trace.language import text_language
from pii_trace.records import LABELS, Conversation, Detector, Turn

LANGUAGE_SAMPLE = 10_000  # characters


def redact(
    text: str, detector: str | Detector = "local", keep: Collection[str] = (), base_url: str | None = None
) -> str:
    """Replace every form of each identifier by a mask such as `[PERSON_1]`, but for the labels in `keep`."""
    keep = [keep] if isinstance(keep, str) else keep
    if unknown := sorted(set(keep) - set(LABELS)):
        raise UsageError(f"{unknown[0]!r} is not a label. The labels are {', '.join(LABELS)}.")
    detect = detector_of(detector, base_url)
    passage, language = plain_passage(text), text_language(text[:LANGUAGE_SAMPLE])
    conversation = Conversation("", (Turn("user", text),), language)
    policy = Policy(labels={label: "allow" for label in LABELS if label in keep})
    found = passage.clip(scan(detect, policy, conversation).spans)
    spans = tuple(passage.clip(hidden_spans(replace(conversation, spans=tuple(found)), policy)))

    masks = Masks()
    masks.reserve(text)
    masks.add(replace(conversation, spans=spans).values(), language)
    return passage.rewritten((span.start, span.end, masks.of_entity(text[span.start : span.end])) for span in spans)


def redact_bytes(
    content: bytes, detector: str | Detector = "local", keep: Collection[str] = (), base_url: str | None = None
) -> bytes:
    """Everything but the identifiers stays byte for byte: line ends, a byte-order mark, a missing last newline."""
    not_text = UsageError("The input is not UTF-8 text, so it cannot be checked. Convert it first, with iconv for one.")
    if b"\0" in content:  # UTF-16 can pass for UTF-8, with a NUL between the letters of every identifier
        raise not_text
    try:
        text = content.decode()
    except UnicodeDecodeError:
        raise not_text from None
    return redact(text, detector, keep, base_url).encode()
