"""Write conversations as records, with the spans that a detector finds."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pii_trace.entities import link
from pii_trace.readers import ReadOptions, Tally, check, read
from pii_trace.readers.options import DEFAULT_OPTIONS
from pii_trace.readers.output import private_output, record_line
from pii_trace.records import Conversation, Detection
from pii_trace.scoring.detectors import DetectorSettings, Speed, TimedDetector, check_detectors, with_language


@dataclass
class Detected:
    speed: Speed
    tally: Tally = field(default_factory=Tally)
    marked: int = 0  # conversations with a span
    labels: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)  # conversations, by cause


def detect(
    inputs: Sequence[Path],
    out: Path,
    detector: str = "local",
    options: ReadOptions = DEFAULT_OPTIONS,
    settings: DetectorSettings | None = None,
    on_progress: Callable[[int], object] = lambda done: None,
) -> Detected:
    """Where the detector fails, the line has only `id` and `failure`, so that nothing can take it for "no PII"."""
    settings = settings or DetectorSettings()
    check(inputs, options)
    with private_output(out, inputs) as file:
        check_detectors([detector], settings)
        timed = TimedDetector(detector, settings)
        result = Detected(timed.speed)
        conversations = map(with_language, read(inputs, options, result.tally))
        for done, (conversation, detection) in enumerate(timed.run(conversations), 1):
            if detection.failure is None:
                file.write(record_line(_marked(conversation, detection)))
                result.marked += bool(detection.spans)
                result.labels.update(span.label for span in detection.spans)
            else:
                file.write(json.dumps({"id": conversation.id, "failure": detection.failure}).encode() + b"\n")
                result.failures[detection.failure] += 1
            on_progress(done)
    return result


def _marked(conversation: Conversation, detection: Detection) -> Conversation:
    """With entity ids. The labels stay the detector's own, so that the file scores as the detector does."""
    marked = replace(conversation, spans=detection.spans, sensitive=detection.sensitive)
    pairs = zip(marked.spans, link(marked).spans, strict=True)
    return replace(marked, spans=tuple(replace(span, entity_id=linked.entity_id) for span, linked in pairs))
