"""Run folders for tests: made by the installed command, or quickly by calling the stages without Prefect."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

from pii_trace.config import Config
from pii_trace.files import write_lines
from pii_trace.folder import claim
from pii_trace.intake import read_inputs
from pii_trace.refresh import rebuild
from pii_trace.stages import annotate_shard

COMMAND = str(Path(sys.executable).with_name("pii-trace"))
SAMPLE = Path(__file__).parents[1] / "data" / "sample.jsonl"


def command(*arguments, env=None, **options):
    environment = os.environ | {"COLUMNS": "160"} | (env or {})
    return subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, env=environment, timeout=400, **options
    )


def seeded_folder(root, inputs, config):
    """A run folder that has only a fixed secret, so that a test draws the same values each time."""
    with claim(root, inputs, config) as run:
        (run.private / "secret").write_bytes(bytes(32))


def quick_run(folder, conversations, annotators=("labels",), **settings):
    """A finished run in `folder/run`, without an audit."""
    write_lines(folder / "input.jsonl", conversations)
    arguments = folder / "run", [folder / "input.jsonl"], Config(annotators=annotators, **settings)
    seeded_folder(*arguments)
    with claim(*arguments) as run:
        read_inputs(run)
        for shard in run.shards():
            annotate_shard(run, shard)
        rebuild(run, {})
    return run


def outcomes_by_id(run):
    return {
        draft.source.id: outcome
        for shard in run.shards()
        for draft, outcome in zip(run.drafts(shard), run.outcomes(shard), strict=True)
    }


def text_of(outcome):
    return "\n".join(turn.text for turn in outcome.record.turns)


def released_rows(root):
    """Each released row by its id, with its split."""
    return {
        row["id"]: row | {"split": path.name.split("-")[0]}
        for path in sorted((root / "release" / "data").glob("*.parquet"))
        for row in pq.read_table(path).to_pylist()
    }


def release_bytes(root):
    return {path.name: path.read_bytes() for path in (root / "release").rglob("*") if path.is_file()}


def summary_of(root):
    return json.loads((root / "summary.json").read_text())


def write_support_chats(path, count, seed=0):
    """Invented support chats, each with its own email address and order number."""
    rng = random.Random(seed)
    with path.open("w") as file:
        for _ in range(count):
            user, order = "".join(rng.choices("bcdfgklmnprstvz", k=9)), rng.randrange(10**8, 10**9)
            words = " ".join(rng.choices(["late", "box", "blue", "kettle", "broken", "refund", "please", "lid"], k=30))
            messages = [
                {"role": "user", "content": f"My email is {user}@post.test and my order number is {order}. {words}"},
                {"role": "assistant", "content": f"I have sent a label to {user}@post.test."},
            ]
            file.write(json.dumps({"messages": messages}) + "\n")
    return path
