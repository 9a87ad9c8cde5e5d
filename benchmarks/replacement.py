"""How much of a labelled corpus is released, and whether any labelled value is left in it.

    python -m benchmarks.replacement CORPUS [--half report] [--show]

The search for values reads the released Parquet files, and shares no code with the gates or with `pii_trace.forms`.
"""

import argparse
import re
import tempfile
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import pyarrow.parquet as pq

from benchmarks.corpus import Half, load
from pii_trace.build import build
from pii_trace.config import Config
from pii_trace.files import write_lines
from pii_trace.records import Conversation
from pii_trace.store import Run, open_run

FILES = ("tau-airline", "nemotron", "ko-pii", "pl-pii", "privy", "names-ru")
SPACED_LETTER = "0-9a-zà-ɏа-яё"  # Korean attaches particles, so Hangul is no part of a boundary
LONG_NUMBER = 7  # digits; such a number is also looked for with any spacing


def built(conversations: list[Conversation], folder: Path) -> Run:
    write_lines(folder / "input.jsonl", conversations)
    build([folder / "input.jsonl"], folder / "run", Config(annotators=("labels", "rules")))
    return open_run(folder / "run")


def released_texts(run: Run) -> dict[str, str]:
    """The released text of each source id."""
    sources = {draft.key: draft.source.id for shard in run.shards() for draft in run.drafts(shard)}
    rows = (row for path in run.release.glob("data/*.parquet") for row in pq.read_table(path).to_pylist())
    return {sources[row["id"]]: "\n".join(turn["text"] for turn in row["turns"]) for row in rows}


def survivors(conversation: Conversation, output: str) -> Iterator[str]:
    """The labelled values that the output holds as whole words, in any case and width, each with its surroundings."""
    output = _normal(output)
    for value in {_normal(value.text).strip() for value in conversation.values()}:
        digits = re.sub(r"[ ().+/-]", "", value)
        is_number = digits.isdecimal() and len(digits) >= LONG_NUMBER
        body = "[ ()./-]{0,2}".join(digits) if is_number else r"\s+".join(map(re.escape, value.split()))
        if found := re.search(f"(?<![{SPACED_LETTER}]){body}(?![{SPACED_LETTER}])", output):
            yield f"{value!r} in {output[max(0, found.start() - 40) : found.end() + 40]!r}"


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--half", choices=get_args(Half), default="report")
    parser.add_argument("--files", nargs="+", default=FILES)
    parser.add_argument("--show", action="store_true", help="print each value that is left")
    arguments = parser.parse_args()

    print("| File | Conversations | Released | Values in the source | In the output | Held for |")
    print("|---|--:|--:|--:|--:|---|")
    for name in arguments.files:
        conversations = load(arguments.corpus, name, arguments.half)
        with tempfile.TemporaryDirectory() as folder:
            run = built(conversations, Path(folder))
            summary, outputs = run.summary(), released_texts(run)
        released = [conversation for conversation in conversations if conversation.id in outputs]
        left = [each for conversation in released for each in survivors(conversation, outputs[conversation.id])]
        # The same search in the source text, which also shows that the search works.
        values = sum(len(list(survivors(each, "\n".join(turn.text for turn in each.turns)))) for each in released)
        reasons = ", ".join(f"{reason} {count}" for reason, count in summary.reasons.items())
        share = len(released) / len(conversations)
        print(f"| {name} | {len(conversations)} | {share:.1%} | {values} | {len(left)} | {reasons} |", flush=True)
        for each in left if arguments.show else ():
            print("   ", each)


if __name__ == "__main__":
    main()
