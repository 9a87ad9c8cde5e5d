"""What a default build leaves of the invented, model-labelled chats in chats/: python -m benchmarks.casual

Nothing was trained or tuned on these chats. Keep it so: fix a miss from examples of your own.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from pii_trace.build import build
from pii_trace.files import write_lines
from pii_trace.store import open_run
from training.chats import read_chats
from training.scores import print_scores


def main() -> None:
    chats = {chat.turns: chat for chat in read_chats(Path(__file__).with_name("chats"))}
    with tempfile.TemporaryDirectory() as name:
        source, out = Path(name) / "in.jsonl", Path(name) / "run"
        write_lines(source, (replace(chat, spans=(), language=None) for chat in chats.values()))
        summary, run = build(source, out), open_run(out)
        print(f"Released: {summary.released} of {summary.read}. Held records are scored too.")
        records = (pair for shard in run.shards() for pair in zip(run.drafts(shard), run.outcomes(shard), strict=True))
        print_scores((chats[draft.source.turns], outcome.marks) for draft, outcome in records)


if __name__ == "__main__":
    main()
