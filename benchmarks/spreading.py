"""Mark only the first mention of each entity, and count how many of the other mentions spreading finds.

python -m benchmarks.spreading CORPUS [--half report]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import get_args

from benchmarks.corpus import Half, load
from pii_trace.annotate.spread import spread
from pii_trace.entities import link
from pii_trace.records import Conversation, Span
from pii_trace.values import draw_values

FILES = ("tau-airline", "sgd", "names-ru")


def first_mentions(conversation: Conversation) -> Conversation:
    """Spans without an entity id each count as a first mention."""
    firsts: dict[object, Span] = {}
    for span in sorted(conversation.spans, key=lambda span: (span.turn, span.start)):
        firsts.setdefault(span.entity_id or span, span)
    return replace(conversation, spans=tuple(firsts.values()))


def characters(conversation: Conversation, spans: tuple[Span, ...]) -> set[tuple[int, int]]:
    return {
        (span.turn, index)
        for span in spans
        for index in range(span.start, span.end)
        if conversation.turns[span.turn].text[index].isalnum()
    }


def measure(conversations: list[Conversation]) -> str:
    """A table row. A mention is gone when every letter and digit of it is marked."""
    others = gone = unlabelled = 0
    seconds = 0.0
    for gold in conversations:
        first = first_mentions(gold)
        started = time.process_time()
        marked = link(spread(first))
        draw_values(marked, Random(0))
        seconds += time.process_time() - started
        covered, labelled = characters(gold, marked.spans), characters(gold, gold.spans)
        later = set(gold.spans) - set(first.spans)
        others += len(later)
        gone += sum(characters(gold, (span,)) <= covered for span in later)
        unlabelled += sum(characters(gold, (span,)).isdisjoint(labelled) for span in marked.spans)
    return f"{len(conversations)} | {others} | {gone} | {gone / max(others, 1):.1%} | {unlabelled} | {seconds:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--half", choices=get_args(Half), default="report")
    arguments = parser.parse_args()
    print("| File | Records | Later mentions | Gone | Share | Spans outside the labels | CPU seconds |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in FILES:
        print(f"| {name} | {measure(load(arguments.corpus, name, arguments.half))} |")


if __name__ == "__main__":
    main()
