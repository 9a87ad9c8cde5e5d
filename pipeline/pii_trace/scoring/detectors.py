"""Load detectors and peers by name, and run them against the clock."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

from loky import cpu_count

from pii_trace import llm
from pii_trace.annotate import failing_closed, load_detector
from pii_trace.annotate.spread import spread
from pii_trace.batching import batched_by_size
from pii_trace.config import check_detector_name
from pii_trace.console import err
from pii_trace.errors import UsageError
from pii_trace.language import language_of
from pii_trace.records import Conversation, Detection, Detector, Turn
from pii_trace.scoring.metrics import conversation_holds
from pii_trace.scoring.peers import check_presidio, stock_presidio
from pii_trace.scoring.settings import DetectorSettings
from pii_trace.workers import processes

PEERS = ("presidio", "privacy-filter")
BATCH_CHARACTERS = 200_000  # enough to keep a model or a server busy, and little enough to show progress
BATCHES_ALONE = 10  # a smaller input is done before worker processes would have loaded
WARM_UP = Conversation("warm-up", (Turn("user", "I am Ann Berg. Write to ann@example.org or call 555-0142."),), "en")
OUT_OF_RANGE = Detection(failure="a span out of range")

Answered = list[tuple[Conversation, Detection]]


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
        self.name, self.answer = name, partial(_answer, failing_closed(_load(name, settings)), name == "labels")
        if not llm.is_llm(name):
            self.answer([WARM_UP])  # what loads on first use is not part of the throughput
        self.speed = Speed(time.perf_counter() - started)

    def run(self, conversations: Iterable[Conversation]) -> Iterator[tuple[Conversation, Detection]]:
        """Each conversation, with its language, and what was found in it."""
        batches = batched_by_size(conversations, lambda each: each.length, BATCH_CHARACTERS)
        # A model already uses every core, and an LLM waits for its server.
        answers = _on_all_cores(self.answer, batches) if self.name == "rules" else map(self.answer, batches)
        started = time.perf_counter()
        for conversation, detection in chain.from_iterable(answers):
            self.speed.seconds = time.perf_counter() - started
            self.speed.characters += conversation.length
            yield conversation, detection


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


def _load(name: str, settings: DetectorSettings) -> Detector:
    if name == "presidio":
        return stock_presidio()
    if name == "privacy-filter" or (name.startswith("hf:") and settings.label_map):
        from pii_trace.detector.classifiers import load_classifier, stock_filter

        return stock_filter() if name in PEERS else load_classifier(name.removeprefix("hf:"), settings.label_map)
    detector = load_detector(name, settings.llm)
    return _spreading(detector) if name == "rules" else detector


def _spreading(detector: Detector) -> Detector:
    """The rules leave a value's other mentions to `spread`, which `local` includes and `build` runs after them."""
    return lambda conversations: [
        replace(found, spans=spread(replace(conversation, spans=found.spans)).spans)
        for conversation, found in zip(conversations, detector(conversations), strict=True)
    ]


def _answer(detector: Detector, sees_spans: bool, batch: list[Conversation]) -> Answered:
    batch = list(map(with_language, batch))
    shown = batch if sees_spans else [replace(each, spans=(), sensitive=None) for each in batch]
    return [
        (each, found if all(conversation_holds(each, span) for span in found.spans) else OUT_OF_RANGE)
        for each, found in zip(batch, detector(shown), strict=True)
    ]


def _on_all_cores(
    answer: Callable[[list[Conversation]], Answered], batches: Iterator[list[Conversation]]
) -> Iterator[Answered]:
    """In order, and with only a few batches in memory."""
    cores = cpu_count()
    yield from map(answer, islice(batches, BATCHES_ALONE if cores > 1 else None))
    with processes(cores) as pool:
        pending: deque[Future[Answered]] = deque()
        for batch in batches:
            pending.append(pool.submit(answer, batch))
            if len(pending) > 2 * cores:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
