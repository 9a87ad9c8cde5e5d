"""Time `build --annotators rules` beside stock Presidio, and as a run grows.

python -m benchmarks.scale CORPUS [peer] [small] [growth] [prefect]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from benchmarks.corpus import load
from benchmarks.inputs import CHATS, support_chats
from pii_trace.files import write_lines
from pii_trace.records import Conversation, Turn
from pii_trace.scoring.peers import check_presidio
from pii_trace.server import prefect_server

COMMAND = str(Path(sys.executable).with_name("pii-trace"))


@dataclass(frozen=True)
class Measured:
    characters: int
    seconds: float
    cores_busy: float
    peak_megabytes: float  # summed over the command, its workers and its Prefect server
    summary: dict

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s, {self.characters / self.seconds:,.0f} characters/s, {self.cores_busy:.2f} cores, "
            f"{self.peak_megabytes:,.0f} MB, {self.summary['released']:,} of {self.summary['read']:,} released"
        )


def build(conversations: Iterable[Conversation], annotators: str = "rules") -> Measured:
    with tempfile.TemporaryDirectory() as name:
        folder, characters = Path(name), 0

        def counted() -> Iterator[Conversation]:
            nonlocal characters
            for conversation in conversations:
                characters += conversation.length
                yield replace(conversation, spans=(), language=None)

        write_lines(folder / "in.jsonl", counted())
        arguments = ["build", folder / "in.jsonl", "--out", folder / "run", "--annotators", annotators]
        started, peak, cpu = time.perf_counter(), 0, {}
        process = psutil.Popen([COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - started
        summary = json.loads((folder / "run" / "summary.json").read_text())
        return Measured(characters, seconds, sum(cpu.values()) / seconds, peak / 1e6, summary)


def peer(corpus: Path) -> None:
    """Presidio's loading time is left out; ours, Prefect's start included, is not."""
    check_presidio()
    from presidio_analyzer import AnalyzerEngine
    from presidio_anonymizer import AnonymizerEngine

    chats = [conversation for name in CHATS for conversation in load(corpus, name)]
    analyzer, anonymizer = AnalyzerEngine(), AnonymizerEngine()
    texts = [turn.text for conversation in chats[::4] for turn in conversation.turns]
    started = time.perf_counter()
    for text in texts:
        anonymizer.anonymize(text, analyzer.analyze(text, language="en"))
    theirs = sum(map(len, texts)) / (time.perf_counter() - started)
    print(f"stock Presidio: {theirs:,.0f} characters/s")
    for copies in (1, 10):
        # A number at the end of each turn keeps the copies from being dropped as duplicates, or found in a cache.
        ours = build(
            replace(each, turns=tuple(Turn(turn.role, turn.text + f" ({copy})" * (copy > 0)) for turn in each.turns))
            for copy in range(copies)
            for each in chats
        )
        print(f"build, {ours.characters:,} characters: {ours}; {ours.characters / ours.seconds / theirs:.1f}x")


def small(corpus: Path) -> None:
    print("10 conversations:", build(support_chats(corpus, 10)))


def growth(corpus: Path) -> None:
    for count in (10_000, 100_000):
        measured = build(support_chats(corpus, count))
        print(f"{count:,} conversations: {measured}\n  {measured.summary['timings']}")


def prefect(_corpus: Path) -> None:
    """What Prefect adds to the run of 100,000 conversations: its server, and that many tasks with nothing to do."""
    started, tasks = time.perf_counter(), 200 * 8  # shards, and passes over them
    with tempfile.TemporaryDirectory() as home, prefect_server(Path(home)):
        import prefect

        idle = prefect.task(lambda shard: shard)
        runner = prefect.task_runners.ThreadPoolTaskRunner(max_workers=4)
        prefect.flow(lambda: idle.map(range(tasks)).result(), task_runner=runner)()
    print(f"Prefect's start and {tasks:,} idle tasks: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peer, small, growth, prefect)}
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
