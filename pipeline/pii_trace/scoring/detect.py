"""Write conversations as records, with the spans that a detector finds."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from pii_trace.entities import link
from pii_trace.readers import Paths, ReadOptions, Tally, as_paths, check, read
from pii_trace.readers.options import DEFAULT_OPTIONS
from pii_trace.readers.output import record_line, records_output
from pii_trace.readers.tally import listed
from pii_trace.records import Conversation, Span
from pii_trace.scoring.detectors import Speed, TimedDetector, check_detectors
from pii_trace.scoring.settings import DetectorSettings


@dataclass
class Detected:
    speed: Speed
    tally: Tally = field(default_factory=Tally)
    marked: int = 0  # conversations with a span
    labels: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)  # conversations, by cause

    def lines(self, detector: str) -> list[str]:
        found = f": {listed(self.labels)}" if self.labels else ""
        marked = f"{detector} marked {self.marked:,} of {self.tally.conversations:,} conversations{found}."
        return [self.tally.headline(), *self.tally.notes(), marked]


def detect(
    inputs: Paths,
    out: Path | str,
    detector: str = "local",
    options: ReadOptions = DEFAULT_OPTIONS,
    settings: DetectorSettings | None = None,
    on_progress: Callable[[int], object] = lambda done: None,
) -> Detected:
    """Where the detector fails, the line has only `id` and `failure`, so that nothing can take it for "no PII"."""
    inputs, settings = as_paths(inputs), settings or DetectorSettings()
    check(inputs, options)
    with records_output(Path(out), inputs) as file:
        check_detectors([detector], settings)
        timed = TimedDetector(detector, settings, steps=[_with_entity_ids])
        result = Detected(timed.speed)
        for done, (conversation, detection) in enumerate(timed.run(read(inputs, options, result.tally)), 1):
            if detection.failure is None:
                file.write(record_line(replace(conversation, spans=detection.spans, sensitive=detection.sensitive)))
                result.marked += bool(detection.spans)
                result.labels.update(span.label for span in detection.spans)
            else:
                file.write(json.dumps({"id": conversation.id, "failure": detection.failure}).encode() + b"\n")
                result.failures[detection.failure] += 1
            on_progress(done)
    return result


def _with_entity_ids(marked: Conversation) -> tuple[Span, ...]:
    """The labels stay the detector's own, so that the file scores as the detector does."""
    pairs = zip(marked.spans, link(marked).spans, strict=True)
    return tuple(replace(span, entity_id=linked.entity_id) for span, linked in pairs)
