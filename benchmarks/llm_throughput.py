"""How close a build comes to the ideal, against a server with 1 s of latency and 64 calls in flight.

    python -m benchmarks.llm_throughput CORPUS [CONVERSATIONS]

The stand-in server runs in this process and the build in another, on the same cores.
"""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import load
from pii_trace.files import write_lines
from pii_trace.records import Conversation, Turn
from tests.llm.stand_in import StandIn

LATENCY, IN_FLIGHT = 1.0, 64
BUILDS = {
    "Annotation, OpenAI's SDK": ["--annotators", "openai:any"],
    "Annotation, Anthropic's SDK": ["--annotators", "anthropic:any"],
    "Annotation, paraphrase and audit": ["--annotators", "openai:any", "--llm", "openai:any"],
}


def measure(conversations: Sequence[Conversation], options: Sequence[str]) -> str:
    with TemporaryDirectory() as temporary, StandIn(latency=LATENCY) as server:
        folder = Path(temporary)
        write_lines(folder / "source.jsonl", conversations)
        (folder / "config.toml").write_text(f"[llm]\nconcurrency = {IN_FLIGHT}\n")
        build = [Path(sys.executable).with_name("pii-trace"), "build", "source.jsonl", "--out", "run"]
        started = time.monotonic()
        subprocess.run(
            [*build, "--config", "config.toml", "--base-url", server.url, *options],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        whole = time.monotonic() - started
        timings = json.loads((folder / "run" / "summary.json").read_text())["timings"]
    calls = server.asked()
    assert server.most_in_flight <= IN_FLIGHT
    ideal = len(calls) * LATENCY / IN_FLIGHT
    stages = sum(timings[task] for task in {call.task for call in calls})
    times = " | ".join(f"{seconds:.1f} s ({ideal / seconds:.0%})" for seconds in (stages, whole))
    return f"{len(calls):,} | {ideal:.1f} s | {times}"


def main(corpus: Path, count: int = 3200) -> None:
    originals = [one for name in ("sgd", "oasst", "mtbench") for one in load(corpus, name)]
    # A last turn makes each copy a conversation of its own, which the cache cannot answer.
    conversations = [
        replace(one, id=str(number), spans=(), turns=(*one.turns, Turn("user", f"Now go on to step {number}.")))
        for number, one in enumerate(islice(cycle(originals), count))
    ]
    print("| The model does | Calls | Ideal | Its stages | Whole command |")
    print("|---|--:|--:|--:|--:|")
    for name, options in BUILDS.items():
        print(f"| {name} | {measure(conversations, options)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
