"""Time the review queue on a large run of invented conversations.

python -m benchmarks.review_queue FOLDER [--records 100000] [--held 10000]

The run is built in FOLDER once, and kept there for later measurements.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, Request, build_opener

from pii_trace.config import Config
from pii_trace.files import write_lines
from pii_trace.folder import claim
from pii_trace.intake import read_inputs
from pii_trace.outcomes import Audit, Finding
from pii_trace.records import Conversation, Span, Turn
from pii_trace.refresh import rebuild
from pii_trace.stages import annotate_shard

COMMAND = str(Path(sys.executable).with_name("pii-trace"))
WORDS = "the parcel is late and my blue kettle came with a broken lid so please send a refund or a new one soon"
REPEATS = 20


def conversation(number: int) -> Conversation:
    rng = random.Random(number)
    email = "".join(rng.choices("bcdfgklmnprstvz", k=10)) + "@post.test"
    texts = [" ".join(rng.choices(WORDS.split(), k=55)) for _ in range(4)]
    texts[0] = f"{email} is me. Ask Quillon. {texts[0]}"
    turns = tuple(Turn("assistant" if index % 2 else "user", text) for index, text in enumerate(texts))
    return Conversation(str(number), turns, "en", (Span(0, 0, len(email), "private_email"),))


def build_run(folder: Path, records: int, held: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_lines(folder / "input.jsonl", map(conversation, range(records)))
    flag = (Finding("audit_flag", "Quillon", "private_person"),)
    with claim(folder / "run", [folder / "input.jsonl"], Config(annotators=("labels",))) as run:
        read_inputs(run)
        for shard in run.shards():
            annotate_shard(run, shard)
            flagged = (draft for draft in run.drafts(shard) if int(draft.source.id) % (records // held) == 0)
            write_lines(run.path(shard, "audits"), (Audit(draft.key, flag) for draft in flagged))
        rebuild(run, {})


def measure(root: Path) -> None:
    opener = build_opener(ProxyHandler({}))

    def ask(path: str, body: dict | None = None) -> tuple[float, dict]:
        request = Request(f"{url}api/{path}", body and json.dumps(body).encode(), {"Content-Type": "application/json"})
        start = time.perf_counter()
        answer = json.load(opener.open(request))
        return time.perf_counter() - start, answer

    def report(name: str, seconds: list[float]) -> None:
        print(f"{name:36} median {median(seconds) * 1000:8,.0f} ms   slowest {max(seconds) * 1000:8,.0f} ms")

    start = time.perf_counter()
    with subprocess.Popen([COMMAND, "review", root, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            ids = [row["id"] for row in ask(f"records?limit={REPEATS}")[1]["rows"]]
            report("start to the first list", [time.perf_counter() - start])
            for name, query in [("list held", "reason=audit_flag"), ("list released", "status=released&offset=5000")]:
                report(name, [ask(f"records?{query}")[0] for _ in ids])
            report("search all text", [ask(f"records?status=released&search={id}")[0] for id in ids[:3]])
            shown = [ask(f"records/{id}") for id in ids]
            report("open a record", [seconds for seconds, _ in shown])
            mark = {"action": "mark", "target": "Quillon", "label": "private_person"}
            marked = [ask(f"records/{view['id']}", mark | {"version": view["version"]}) for _, view in shown]
            report("mark a value", [seconds for seconds, _ in marked])
            start = time.perf_counter()
            while ask("release")[1]["state"] == "updating":
                time.sleep(0.2)
            report("release updated, in the background", [time.perf_counter() - start])
            for _, view in marked:
                ask(f"records/{view['id']}", {"action": "undo", "version": ask(f"records/{view['id']}")[1]["version"]})
        finally:
            server.terminate()
    for command, *arguments in [("show", ids[0]), ("decide", "drop", ids[0]), ("decide", "undo", ids[0])]:
        start = time.perf_counter()
        subprocess.run([COMMAND, "queue", command, root, *arguments], stdout=subprocess.DEVNULL, check=True)
        report(f"`queue {command}`, whole command", [time.perf_counter() - start])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--held", type=int, default=10_000)
    arguments = parser.parse_args()
    if not (arguments.folder / "run" / "summary.json").exists():
        build_run(arguments.folder, arguments.records, arguments.held)
    measure(arguments.folder / "run")
