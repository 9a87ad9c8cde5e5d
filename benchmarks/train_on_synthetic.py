"""Train one model on a release and one on the text that it was built from, and test both on other conversations.

python -m benchmarks.train_on_synthetic CORPUS WORK

The release is built from the corpus's own labels, so that the two models differ in the synthesis alone. The halves are
split by customer. WORK keeps the release and the models, and the same command resumes.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean

from benchmarks.corpus import load
from pii_trace.annotate import load_detector
from pii_trace.build import build
from pii_trace.config import Config
from pii_trace.detector.training.run import train
from pii_trace.detector.training.settings import TrainSettings
from pii_trace.files import write_lines
from pii_trace.records import Conversation, Detector
from pii_trace.release.settings import ReleaseSettings
from pii_trace.scoring.metrics import score
from pii_trace.scoring.peers import stock_presidio

FILES = ("tau-airline", "multidogo", "sgd", "nemotron", "presidio", "ko-pii")


def train_both(corpus: Path, work: Path, seed: int) -> dict[str, Path]:
    work.mkdir(parents=True, exist_ok=True)
    original, run = work / "original.jsonl", work / "run"
    halves = (replace(each, id=f"{name}-{each.id}") for name in FILES for each in load(corpus, name, "tune"))
    write_lines(original, halves)
    summary = build([original], run, Config(annotators=("labels",), release=ReleaseSettings(validation=0.1, test=0)))
    print(f"Of {summary.read:,} conversations, {summary.released:,} were released and {summary.held:,} held.")
    models = {name: work / f"{name}-{seed}" for name in ("release", "original")}
    train([run], models["release"], TrainSettings(epochs=2, seed=seed))
    train([original], models["original"], TrainSettings(epochs=2, seed=seed, fresh_values=False))
    return models


def row(name: str, detect: Detector, tests: list[list[Conversation]]) -> str:
    detect(tests[-1][:1])
    wall, cpu = time.perf_counter(), time.process_time()
    found = [[detection.spans for detection in detect(gold)] for gold in tests]
    seconds = (time.perf_counter() - wall, time.process_time() - cpu)
    each = [score(gold, spans)["char_f1"].value or 0 for gold, spans in zip(tests, found, strict=True)]
    conversations = [conversation for gold in tests for conversation in gold]
    pooled = score(conversations, [spans for file in found for spans in file])
    figures = [*each, mean(each), *(pooled[f"char_{metric}"].value for metric in ("precision", "recall", "f1"))]
    characters = sum(len(turn.text) for conversation in conversations for turn in conversation.turns)
    cells = [name, *(f"{figure:.3f}" for figure in figures), *(f"{characters / spent:,.0f}" for spent in seconds)]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    models = train_both(arguments.corpus, arguments.work, arguments.seed)
    tests = [load(arguments.corpus, name, "report") for name in FILES]
    columns = [*FILES, "Mean", "Pooled P", "Pooled R", "Pooled F1", "Characters a second", "Per CPU second"]
    print(f"| Character F1 | {' | '.join(columns)} |\n|---{'|--:' * len(columns)}|")
    for name, folder in models.items():
        print(row(f"Trained on the {name}", load_detector(f"hf:{folder}"), tests), flush=True)
    print(row("`local`", load_detector("local"), tests), flush=True)
    print(row("Presidio", stock_presidio(), tests))


if __name__ == "__main__":
    main()
