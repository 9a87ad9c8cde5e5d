"""Load detectors and peers by name, and run them against the clock."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pii_trace import llm
from pii_trace.annotate import failing_closed, load_detector
from pii_trace.annotate.spread import spread
from pii_trace.config import check_detector_name
from pii_trace.console import err
from pii_trace.errors import UsageError
from pii_trace.language import language_of
from pii_trace.records import Conversation, Detection, Detector, Span, Turn
from pii_trace.scoring.cores import in_this_process, on_all_cores
from pii_trace.scoring.counting import conversation_holds
from pii_trace.scoring.peers import check_presidio, stock_presidio
from pii_trace.scoring.settings import DetectorSettings

PEERS = ("presidio", "privacy-filter")
WARM_UP = Conversation("warm-up", (Turn("user", "I am Ann Berg. Write to ann@example.org or call 555-0142."),), "en")

Step = Callable[[Conversation], tuple[Span, ...]]  # from a conversation with the spans found so far, to better ones


@dataclass
class Speed:
    load_seconds: float
    seconds: float = 0.0
    characters: int = 0

    @property
    def characters_per_second(self) -> float:
        return self.characters / max(self.seconds, 1e-9)


class TimedDetector:
    def __init__(self, name: str, settings: DetectorSettings, steps: Sequence[Step] = ()) -> None:
        """The `steps` follow the detector, in its worker processes if it has any."""
        started = time.perf_counter()
        if name == "rules":  # they leave a value's other mentions to `spread`, which `local` includes
            steps = [lambda marked: spread(marked).spans, *steps]
        detector = failing_closed(partial(_detect, _load(name, settings), steps))
        self._answer = partial(_answer, detector, sees_spans=name == "labels")
        # A model already uses every core, and an LLM waits for its server.
        self._map = on_all_cores if name == "rules" else in_this_process
        if not llm.is_llm(name):
            self._answer([WARM_UP])  # what loads on first use is not part of the throughput
        self.speed = Speed(time.perf_counter() - started)

    def run(self, conversations: Iterable[Conversation]) -> Iterator[tuple[Conversation, Detection]]:
        """Each conversation, with its language, and what was found in it."""
        started = time.perf_counter()
        for conversation, (language, detection) in self._map(self._answer, conversations):
            self.speed.seconds = time.perf_counter() - started
            self.speed.characters += conversation.length
            yield replace(conversation, language=language), detection


def check_detectors(names: Sequence[str], settings: DetectorSettings) -> None:
    """Refuse wrong names and settings before any time is spent, and say where text will be sent."""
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


def _load(name: str, settings: DetectorSettings) -> Detector:
    if name == "presidio":
        return stock_presidio()
    if name == "privacy-filter" or (name.startswith("hf:") and settings.label_map):
        from pii_trace.detector.classifiers import load_classifier, stock_filter

        return stock_filter() if name in PEERS else load_classifier(name.removeprefix("hf:"), settings.label_map)
    return load_detector(name, settings.llm)


def _answer(detector: Detector, batch: list[Conversation], sees_spans: bool) -> list[tuple[str | None, Detection]]:
    """The language of each conversation, and what was found in it."""
    shown = [replace(each, language=language_of(each)) for each in batch]
    if not sees_spans:
        shown = [replace(each, spans=(), sensitive=None) for each in shown]
    return list(zip((each.language for each in shown), detector(shown), strict=True))


def _detect(detector: Detector, steps: Sequence[Step], batch: Sequence[Conversation]) -> list[Detection]:
    return [_finished(each, found, steps) for each, found in zip(batch, detector(batch), strict=True)]


def _finished(conversation: Conversation, found: Detection, steps: Sequence[Step]) -> Detection:
    if not all(conversation_holds(conversation, span) for span in found.spans):
        return Detection(failure="a span out of range")
    for step in steps:
        found = replace(found, spans=step(replace(conversation, spans=found.spans)))
    return found
