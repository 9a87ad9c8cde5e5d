"""How close a build's annotation comes to the ideal, against a server with 1 s of latency and 64 calls in flight.

    python -m benchmarks.llm_throughput CORPUS [CONVERSATIONS]

The stand-in server runs in this process and the build in another, on the same cores.
"""

import json
import subprocess
import sys
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import load
from pii_trace.files import write_lines
from pii_trace.records import Turn
from tests.llm.stand_in import StandIn

LATENCY, IN_FLIGHT = 1.0, 64


def main(corpus: Path, count: int = 3200) -> None:
    originals = [one for name in ("sgd", "oasst", "mtbench") for one in load(corpus, name)]
    # A last turn makes each copy a conversation of its own, which the cache cannot answer.
    conversations = [
        replace(one, id=str(number), spans=(), turns=(*one.turns, Turn("user", f"Step {number}")))
        for number, one in enumerate(islice(cycle(originals), count))
    ]
    print("| SDK | Calls | Ideal | First call to last reply | Annotation stage | Whole command |")
    print("|---|--:|--:|--:|--:|--:|")
    for provider in ("openai", "anthropic"):
        with TemporaryDirectory() as temporary, StandIn(latency=LATENCY) as server:
            folder = Path(temporary)
            write_lines(folder / "source.jsonl", conversations)
            (folder / "config.toml").write_text(f"[llm]\nconcurrency = {IN_FLIGHT}\n")
            options = ["--config", "config.toml", "--annotators", f"{provider}:any", "--base-url", server.url]
            started = time.monotonic()
            subprocess.run(
                [Path(sys.executable).with_name("pii-trace"), "build", "source.jsonl", "--out", "run", *options],
                cwd=folder,
                check=True,
                capture_output=True,
            )
            whole = time.monotonic() - started
            stage = json.loads((folder / "run" / "summary.json").read_text())["timings"]["annotate"]
        calls = server.asked()
        assert server.most_in_flight <= IN_FLIGHT
        ideal = len(calls) * LATENCY / IN_FLIGHT
        calling = max(call.answered_at for call in calls) - min(call.at for call in calls)
        times = " | ".join(f"{seconds:.1f} s ({ideal / seconds:.0%})" for seconds in (calling, stage, whole))
        print(f"| {provider} | {len(calls):,} | {ideal:.1f} s | {times} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
