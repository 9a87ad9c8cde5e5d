"""Time each command and its Python function, once warmed up, on small, large and awkward inputs.

python -m benchmarks.commands CORPUS [DETECTOR] [SEED]
"""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

from benchmarks.inputs import awkward_texts, support_chats
from benchmarks.scale import COMMAND
from pii_trace.build import build
from pii_trace.config import Config
from pii_trace.detector.gate import redact
from pii_trace.files import write_lines
from pii_trace.folder import purge
from pii_trace.readers.convert import convert
from pii_trace.records import Conversation, Turn
from pii_trace.release.publish import publish
from pii_trace.release.verify import verify
from pii_trace.review.listing import Filter
from pii_trace.review.queue import open_queue
from pii_trace.scoring.detect import detect
from pii_trace.scoring.evaluate import evaluate
from pii_trace.store import open_run


def jobs(detector: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each command line and the same call. Later ones use what earlier ones wrote; each interface has its own run."""
    yield "convert in.jsonl --out a.jsonl", partial(convert, "in.jsonl", "b.jsonl")
    yield f"detect in.jsonl --out gold.jsonl --detector {detector}", partial(detect, "in.jsonl", "c.jsonl", detector)
    yield f"evaluate gold.jsonl --detector {detector}", partial(evaluate, "gold.jsonl", detector)
    yield f"redact in.txt --detector {detector}", partial(redact, Path("in.txt").read_text(), detector)
    yield (
        f"build in.jsonl --out a --annotators {detector}",
        partial(build, "in.jsonl", "b", Config(annotators=[detector])),
    )
    yield "verify a/release", partial(verify, "b/release")
    yield "publish a owner/name --dry-run", partial(publish, "b", "owner/name", dry_run=True)
    yield "queue list a --status released", lambda: open_queue("b").list(Filter(status="released"))
    first, other = (next(open_run(Path(run)).outcomes(0)).key for run in "ab")
    yield f"queue decide a regenerate {first}", lambda: open_queue("b").decide_and_apply([other], "regenerate")
    yield "purge a --yes", partial(purge, Path("b"))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(conversations: list[Conversation], detector: str) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_lines(Path("in.jsonl"), conversations)
        Path("in.txt").write_text("\n".join(turn.text for each in conversations for turn in each.turns)[:1_000_000])
        for line, call in jobs(detector):
            words = line.split()
            command = partial(subprocess.run, [COMMAND, *words], check=True, capture_output=True)
            yield " ".join(words[: 2 if words[0] == "queue" else 1]), f"{seconds(command):.1f} ({seconds(call):.2f})"


def main(corpus: str, detector: str = "rules", seed: str = "0") -> None:
    inputs = {f"{count:,} short": list(support_chats(Path(corpus), count)) for count in (10, 10_000)}
    for name, text in awkward_texts(Path(corpus), int(seed)).items():
        inputs[name] = [Conversation(name, (Turn("user", text),))]
    list(measure(list(support_chats(Path(corpus), 3)), detector))  # to load what the functions need
    rows = defaultdict(list)
    for name, conversations in inputs.items():
        for command, cell in measure(conversations, detector):
            print(name, command, cell, file=sys.stderr)
            rows[command].append(cell)
    print(f"| Seconds | {' | '.join(inputs)} |\n|---|{'--:|' * len(inputs)}")
    for command, cells in rows.items():
        print(f"| `{command}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
