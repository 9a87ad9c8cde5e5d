"""Load detectors and peers by name, and run them against the clock."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pii_trace import llm
from pii_trace.annotate import failing_closed, load_detector
from pii_trace.batching import batched_by_size
from pii_trace.config import check_detector_name, load_config
from pii_trace.console import err
from pii_trace.errors import UsageError
from pii_trace.language import language_of
from pii_trace.llm import LLMSettings
from pii_trace.records import LABELS, Conversation, Detection, Detector, Turn
from pii_trace.scoring.metrics import conversation_holds
from pii_trace.scoring.peers import check_presidio, stock_presidio

PEERS = ("presidio", "privacy-filter")
BATCH_CHARACTERS = 200_000  # enough to keep a model or a server busy, and little enough to show progress
WARM_UP = Conversation("warm-up", (Turn("user", "I am Ann Berg. Write to ann@example.org or call 555-0142."),), "en")


@dataclass(frozen=True)
class DetectorSettings:
    llm: LLMSettings = field(default_factory=LLMSettings)
    label_map: Mapping[str, str] | None = None  # for `hf:` models: their labels to ours, or to "O"


@dataclass
class Speed:
    load_seconds: float
    seconds: float = 0.0
    characters: int = 0

    @property
    def characters_per_second(self) -> float:
        return self.characters / max(self.seconds, 1e-9)


class TimedDetector:
    def __init__(self, name: str, settings: DetectorSettings) -> None:
        started = time.perf_counter()
        self.name, self.detector = name, failing_closed(_load(name, settings))
        if not llm.is_llm(name):
            self.detector([WARM_UP])  # what loads on first use is not part of the throughput
        self.speed = Speed(time.perf_counter() - started)

    def run(self, conversations: Iterable[Conversation]) -> Iterator[tuple[Conversation, Detection]]:
        for batch in batched_by_size(conversations, lambda each: each.length, BATCH_CHARACTERS):
            # Only `labels` may see the spans that came with the input.
            shown = batch if self.name == "labels" else [replace(each, spans=(), sensitive=None) for each in batch]
            started = time.perf_counter()
            detections = self.detector(shown)
            self.speed.seconds += time.perf_counter() - started
            self.speed.characters += sum(each.length for each in batch)
            for conversation, detection in zip(batch, detections, strict=True):
                sound = all(conversation_holds(conversation, span) for span in detection.spans)
                yield conversation, detection if sound else Detection(failure="a span out of range")


def check_detectors(names: Sequence[str], settings: DetectorSettings) -> None:
    """Refuse wrong names and settings before any detector has spent time, and say where text will be sent."""
    for name in names:
        try:
            if name not in PEERS:
                check_detector_name(name)
        except ValueError as error:
            raise UsageError(f"The detector {error}; or a peer, {' or '.join(PEERS)}.") from None
    if "presidio" in names:
        check_presidio()
    if settings.label_map and not any(name.startswith("hf:") for name in names):
        raise UsageError("--label-map needs a token classifier: add --detector hf:MODEL.")
    for name, host in llm.hosts(names, settings.llm).items():
        err.print(f"{name} at {host} will receive the text of every conversation.")
    llm.preflight(names, settings.llm)


def with_language(conversation: Conversation) -> Conversation:
    return replace(conversation, language=language_of(conversation))


def detector_settings(
    names: Sequence[str], config: Path | None, base_url: str | None, label_map: Sequence[str]
) -> DetectorSettings:
    """From the options of `detect` and `evaluate`."""
    if base_url and not any(map(llm.is_llm, names)):
        raise UsageError("--base-url needs a language model: add --detector openai:MODEL.")
    loaded = load_config(config, overrides={"llm": {"base_url": base_url}} if base_url else None)
    return DetectorSettings(loaded.llm, _parse_label_map(label_map) or None)


def _parse_label_map(entries: Sequence[str]) -> dict[str, str]:
    """Each entry is `THEIRS=ours,THEIRS=ours`, or the path of a JSON object of such pairs."""
    pairs: list[Sequence[object]] = []
    for entry in entries:
        try:
            if "=" in entry:
                pairs += [pair.partition("=")[::2] for pair in entry.split(",")]
            else:
                pairs += json.loads(Path(entry).read_text("utf-8-sig")).items()
        except (OSError, ValueError, AttributeError):
            raise UsageError(f"--label-map {entry}: give pairs such as PER=private_person, or a JSON file.") from None
    label_map = {str(theirs).strip(): str(ours).strip() for theirs, ours in pairs}
    for theirs, ours in label_map.items():
        if ours not in (*LABELS, "O"):
            raise UsageError(f"--label-map: {theirs} must map to one of {', '.join(LABELS)}, or to O for no mark.")
    return label_map


def _load(name: str, settings: DetectorSettings) -> Detector:
    if name == "presidio":
        return stock_presidio()
    if name == "privacy-filter" or (name.startswith("hf:") and settings.label_map):
        from pii_trace.detector.classifiers import load_classifier, stock_filter

        return stock_filter() if name in PEERS else load_classifier(name.removeprefix("hf:"), settings.label_map)
    return load_detector(name, settings.llm)
