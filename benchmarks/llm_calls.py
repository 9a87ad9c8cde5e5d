"""Calls and fixed prompt tokens for each conversation, in a build with two LLM annotators.

    python -m benchmarks.llm_calls CORPUS

The build runs against the tests' stand-in server, so this counts what is asked, and no model's retries.
"""

import json
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpus import load
from pii_trace.build import build, estimate
from pii_trace.config import Config
from pii_trace.detector.download import fetch
from pii_trace.files import write_lines
from pii_trace.llm import LLMSettings
from tests.llm.stand_in import StandIn

SETS = ("sgd", "oasst", "mtbench", "tau-airline")


def main(corpus: Path) -> None:
    from tokenizers import Tokenizer

    # This model's vocabulary is o200k, that of OpenAI's chat models.
    tokenizer = Tokenizer.from_file(str(fetch("openai/privacy-filter") / "tokenizer.json"))
    print("| Set | Conversations | Median characters | Calls | Fixed tokens | Estimated calls | Held |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in SETS:
        conversations = load(corpus, name)
        with TemporaryDirectory() as folder, StandIn() as server:
            source = Path(folder) / "source.jsonl"
            write_lines(source, conversations)
            config = Config(
                annotators=("openai:first", "anthropic:second"),
                paraphraser="openai:first",
                auditor="anthropic:third",
                audit={"minimum": 0},  # as in a large run, where the share decides
                llm=LLMSettings(base_url=server.url),
            )
            expected = sum(usage.calls for usage in estimate([source], config)[1].values())
            summary = build([source], Path(folder) / "run", config)
        calls = server.asked()
        fixed = sum(len(tokenizer.encode(call.system + json.dumps(call.schema))) for call in calls)
        size = statistics.median(sum(len(turn.text) for turn in one.turns) for one in conversations)
        count = summary.read
        print(
            f"| {name} | {count} | {size:,.0f} | {len(calls) / count:.2f} | {fixed / count:,.0f} "
            f"| {expected / count:.2f} | {summary.reasons or 0} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
