"""Time `pii-trace convert` on generated exports of growing size, and take its peak memory.

python -m benchmarks.convert [--formats chatgpt csv langfuse] [--megabytes 100 1000]
"""

import argparse
import csv
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from faker.providers.lorem.en_US import Provider

TURNS = 12


def texts(rng: random.Random) -> list[str]:
    """Short questions and long answers, with the escapes that real ones have."""
    return [
        " ".join(rng.choices(Provider.word_list, k=rng.randint(80, 400) if turn % 2 else rng.randint(5, 60)))
        + '.\n\n"Zoë" 🙂'
        for turn in range(TURNS)
    ]


def role(turn: int) -> str:
    return "assistant" if turn % 2 else "user"


def chatgpt(rng: random.Random) -> Iterator[str]:
    for number in count():
        mapping, parent = {}, None
        for turn, text in enumerate(texts(rng)):
            id = str(uuid.UUID(int=rng.getrandbits(128)))
            message = {
                "id": id,
                "author": {"role": role(turn), "name": None, "metadata": {}},
                "create_time": 1780000000.25 + turn,
                "content": {"content_type": "text", "parts": [text]},
                "status": "finished_successfully",
                "weight": 1.0,
                "metadata": {"model_slug": "gpt-5", "citations": []},
                "recipient": "all",
            }
            mapping[id], parent = {"id": id, "message": message, "parent": parent}, id
        chat = {"title": "Chat", "mapping": mapping, "current_node": parent, "conversation_id": f"c{number}"}
        yield ("," if number else "[") + json.dumps(chat)


def table(rng: random.Random) -> Iterator[str]:
    """A hundred conversations at a time, interleaved."""
    yield "conversation_id,turn,role,content\n"
    for first in count(step=100):
        chats, buffer = [texts(rng) for _ in range(100)], io.StringIO()
        rows = ((first + n, turn, role(turn), chat[turn]) for turn in range(TURNS) for n, chat in enumerate(chats))
        csv.writer(buffer).writerows(rows)
        yield buffer.getvalue()


def langfuse(rng: random.Random) -> Iterator[str]:
    """Each call repeats the history, and the newest comes first."""
    for number in count():
        messages = [{"role": role(turn), "content": text} for turn, text in enumerate(texts(rng))]
        for turn in range(TURNS - 1, 0, -2):
            call = {"type": "GENERATION", "trace_id": f"t{number}-{turn}", "session_id": f"s{number}", "name": "chat"}
            content = {"input": json.dumps(messages[:turn]), "output": json.dumps(messages[turn])}
            yield json.dumps(call | content | {"start_time": f"2026-08-02 14:{turn:02}:00"}) + "\n"


FORMATS = {
    "chatgpt": (chatgpt, "conversations.json", "]"),
    "csv": (table, "a.csv", ""),
    "langfuse": (langfuse, "a.jsonl", ""),
}


def write_export(path: Path, format: str, size: int) -> None:
    pieces, member, ending = FORMATS[format]
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w", force_zip64=True) as file,
    ):
        for piece in pieces(random.Random(0)):
            size -= file.write(piece.encode())
            if size <= 0:
                break
        file.write(ending.encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--megabytes", nargs="+", type=int, default=[100, 1000], help="unpacked")
    arguments = parser.parse_args()
    print("| Format | Unpacked MB | Conversations | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|--:|--:|")
    for format in arguments.formats:
        for megabytes in arguments.megabytes:
            with tempfile.TemporaryDirectory() as folder:
                export, out = Path(folder, "export.zip"), Path(folder, "records.jsonl")
                write_export(export, format, megabytes * 1_000_000)
                command = [Path(sys.executable).with_name("pii-trace"), "convert", export, "--out", out]
                started = time.perf_counter()
                _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
                seconds = time.perf_counter() - started
                if status:
                    sys.exit("convert failed")
                with out.open("rb") as file:
                    conversations = sum(1 for _ in file)
            peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
            cpu = usage.ru_utime + usage.ru_stime
            print(
                f"| {format} | {megabytes:,} | {conversations:,} | {seconds:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True
            )


if __name__ == "__main__":
    main()
