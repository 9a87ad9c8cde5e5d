"""`local` and `rules` beside the stock privacy filter and stock Presidio: F1, consistency, false alarms, long texts.

python -m benchmarks.detection CORPUS [--cache FOLDER] [--detectors NAME ...] [--half report] [--buried N]

The peers take about half an hour on two cores. With --cache, their predictions are made once and kept.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean

import pii_trace  # noqa: F401  # isort: skip  (switches telemetry off)

from benchmarks.corpus import Half, load
from pii_trace.annotate import load_detector
from pii_trace.detector.classifiers import stock_filter
from pii_trace.files import read_lines, write_lines
from pii_trace.records import Conversation, Detection, Detector, Turn
from pii_trace.scoring.metrics import score
from pii_trace.scoring.peers import stock_presidio

LABELLED = ("tau-airline", "nemotron", "presidio", "privy", "ko-pii", "pl-pii", "tab")
RECURRING = ("tau-airline", "sgd")
WITHOUT_PII = ("mtbench", "oasst")
PEERS: dict[str, Callable[[], Detector]] = {"stock filter": cache(stock_filter), "Presidio": cache(stock_presidio)}
DETECTORS = ("local", "rules", *PEERS)
BURIED_IN = 100_000  # characters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder with NAME.jsonl for each set in the table")
    parser.add_argument("--cache", type=Path, help="a folder for the peers' predictions")
    parser.add_argument("--half", choices=("tune", "report", "all"), default="report")
    parser.add_argument("--detectors", nargs="+", choices=DETECTORS, default=DETECTORS)
    parser.add_argument("--buried", type=int, default=8, metavar="N", help="conversations to bury, from each file")
    options = parser.parse_args()
    if not options.corpus.is_dir():
        parser.error(f"{options.corpus} is not a folder")

    @cache
    def measure(detector: str, name: str) -> dict[str, float]:
        gold = load(options.corpus, name, options.half)
        is_kept = options.cache and detector in PEERS
        kept = options.cache / f"{detector}-{name}-{options.half}.jsonl" if is_kept else None
        return figures(gold, predict(detector, gold, kept))

    detectors = options.detectors
    print("| |", " | ".join(detectors), "|\n|---|" + "--:|" * len(detectors))
    for name in LABELLED:
        row(f"Character F1, {name}", [measure(detector, name)["char_f1"] for detector in detectors])
    row("Mean error (1 - F1)", [1 - mean(measure(d, name)["char_f1"] for name in LABELLED) for d in detectors])
    row("Mean character recall", [mean(measure(d, name)["char_recall"] for name in LABELLED) for d in detectors])
    for name in RECURRING:
        row(f"Recurring identifiers, {name}", [measure(detector, name)["recurring"] for detector in detectors])
    for name in WITHOUT_PII:
        row(f"Flagged, {name}", [measure(detector, name)["false_alarms"] for detector in detectors])
    if options.buried:
        burying(options.corpus, options.half, options.buried)


def burying(corpus: Path, half: Half, count: int) -> None:
    rng = random.Random(0)
    filler = [turn for name in WITHOUT_PII for c in load(corpus, name, half) if c.language == "en" for turn in c.turns]
    print(f"\n| `local`, character recall | Alone | In {BURIED_IN:,} characters |\n|---|--:|--:|")
    for name in RECURRING:
        alone = rng.sample([c for c in load(corpus, name, half) if c.spans], count)
        sets = alone, [bury(conversation, filler, rng) for conversation in alone]
        row(f"{name}, {count} conversations", [figures(gold, predict("local", gold))["char_recall"] for gold in sets])


def bury(conversation: Conversation, filler: Sequence[Turn], rng: random.Random) -> Conversation:
    """The conversation at a random depth among other conversations' turns."""
    padding: list[Turn] = []
    length = conversation.length
    while length < BURIED_IN:
        first = rng.randrange(0, len(filler) - 1, 2)
        padding += filler[first : first + 2]
        length += len(padding[-1].text) + len(padding[-2].text)
    depth = rng.randrange(0, len(padding) + 1, 2)
    return replace(
        conversation,
        turns=(*padding[:depth], *conversation.turns, *padding[depth:]),
        spans=tuple(replace(span, turn=span.turn + depth) for span in conversation.spans),
    )


def predict(detector: str, gold: Sequence[Conversation], kept: Path | None = None) -> list[Detection]:
    if kept and kept.exists():
        return list(read_lines(kept, Detection))
    detect = PEERS[detector]() if detector in PEERS else load_detector(detector)
    detections = detect([replace(conversation, spans=()) for conversation in gold])
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_lines(kept, detections)
    return detections


def figures(gold: Sequence[Conversation], detections: Sequence[Detection]) -> dict[str, float]:
    scores = score(gold, [detection.spans for detection in detections])
    return {metric: each.value for metric, each in scores.items() if each.value is not None}


def row(title: str, values: Sequence[float]) -> None:
    print(f"| {title} |", " | ".join(f"{value:.3f}" for value in values), "|", flush=True)


if __name__ == "__main__":
    main()
