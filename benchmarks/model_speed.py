"""The embedded model's fast pass beside stock transformers: throughput, long texts and cost in F1.

python -m benchmarks.model_speed CORPUS {speed,length,accuracy} [--every N] [--cache FOLDER]
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

import pii_trace  # noqa: F401  # isort: skip  (switches telemetry off)

import torch

from benchmarks.corpus import load
from benchmarks.detection import LABELLED, figures, predict
from pii_trace.detector import privacy_filter
from pii_trace.detector.download import fetch
from pii_trace.detector.hardware import best_device, best_dtype
from pii_trace.detector.tagger import Tagger, as_detector
from pii_trace.detector.transcript import transcribe
from pii_trace.records import Conversation


def length(corpus: Path) -> None:
    started = time.perf_counter()
    tagger = privacy_filter.load()
    tagger.score(["Hello"])
    print(f"Loaded, and scored a first text, in {time.perf_counter() - started:.1f} s")
    prose = "\n".join(texts_of(load(corpus, "mtbench")))
    print("| Characters | Tokens | Tokens a second | Per CPU second | Peak memory, GB |\n|--:|--:|--:|--:|--:|")
    for characters in (10_000, 100_000, 1_000_000):
        tokens, wall, cpu = timed(tagger, ["".join(islice(cycle(prose), characters))])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"| {characters:,} | {tokens:,} | {tokens / wall:,.0f} | {tokens / cpu:,.0f} | {peak / 1e9:.1f} |")


def speed(corpus: Path, every: int) -> None:
    folder, device = fetch(privacy_filter.MODEL), best_device()
    stock, fast = (partial(make, folder, device) for make in (privacy_filter.stock_tagger, privacy_filter.fast_tagger))
    settings: dict[str, Callable[[], Tagger]] = {
        "transformers, as it loads": partial(stock, "eager", 1),
        "transformers, `grouped_mm`": partial(stock, "grouped_mm", 1),
        "transformers, `grouped_mm`, sorted batches of 2,048 tokens": partial(stock, "grouped_mm", 2048),
        "transformers, `grouped_mm`, sorted batches of 4,096 tokens": partial(stock, "grouped_mm", 4096),
        "pii-trace, plain torch in torch.float32": partial(fast, torch.float32, None),
        f"pii-trace, plain torch in {best_dtype(device)}": partial(fast, best_dtype(device), None),
        "pii-trace, as it loads": privacy_filter.load,
    }
    texts = texts_of(load(corpus, "mtbench")[::every])
    print(f"{len(texts)} conversations of mtbench\n| | Tokens a second | Per CPU second |\n|---|--:|--:|")
    for name, make in settings.items():
        tagger = make()
        tagger.score(texts[:2])  # to page the weights in
        tokens, wall, cpu = timed(tagger, texts)
        print(f"| {name} | {tokens / wall:,.0f} | {tokens / cpu:,.0f} |", flush=True)


def accuracy(corpus: Path, cache: Path | None) -> None:
    detect = as_detector(privacy_filter.load())
    print("| Character F1 | Stock | Fast | Difference |\n|---|--:|--:|--:|")
    rows = []
    for name in LABELLED:
        gold = load(corpus, name, "report")
        kept = cache / f"stock filter-{name}-report.jsonl" if cache else None
        stock, fast = (figures(gold, found)["char_f1"] for found in (predict("stock filter", gold, kept), detect(gold)))
        print(f"| {name} | {stock:.3f} | {fast:.3f} | {fast - stock:+.3f} |", flush=True)
        rows.append((stock, fast))
    stock, fast = map(mean, zip(*rows, strict=True))
    print(f"| Mean | {stock:.3f} | {fast:.3f} | {fast - stock:+.4f} |")


def timed(tagger: Tagger, texts: Sequence[str]) -> tuple[int, float, float]:
    """The tokens scored, and the wall-clock and CPU seconds, tokenizing included."""
    wall, cpu = time.perf_counter(), time.process_time()
    tokens = sum(len(scored.logits) for scored in tagger.score(texts))
    return tokens, time.perf_counter() - wall, time.process_time() - cpu


def texts_of(conversations: Sequence[Conversation]) -> list[str]:
    return [transcribe(conversation.turns).text for conversation in conversations]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("part", choices=["speed", "length", "accuracy"])
    parser.add_argument("--every", type=int, default=8, metavar="N", help="speed: read every Nth conversation")
    parser.add_argument("--cache", type=Path, help="accuracy: the cache of benchmarks.detection")
    options = parser.parse_args()
    print(f"{best_device()}, {torch.get_num_threads()} threads")
    if options.part == "speed":
        speed(options.corpus, options.every)
    elif options.part == "length":
        length(options.corpus)
    else:
        accuracy(options.corpus, options.cache)


if __name__ == "__main__":
    main()
