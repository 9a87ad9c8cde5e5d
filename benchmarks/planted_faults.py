"""Plant faults in finished records, one at a time, and count those that the gates catch.

    python -m benchmarks.planted_faults CORPUS [--half report] [--each 50] [--show]

A fault counts as caught only if the gate whose job it is reports it. As a control, each record also gets a harmless
sentence, and must then pass.
"""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import get_args

from benchmarks.corpus import Half, load
from benchmarks.faults import FAULTS, Case, Fault, with_sentence
from benchmarks.replacement import FILES, built
from pii_trace import gates
from pii_trace.records import Conversation

REASONS = {
    "span": {"span_mismatch"},
    "consistency": {"inconsistent_entity"},
    "source value": {"source_value", "encoded_value"},
    "unmarked identifier": {"unmarked_identifier", "encoded_value"},
}


def finished(conversations: list[Conversation]) -> list[Case]:
    labelled = {conversation.id: conversation.values() for conversation in conversations}
    with tempfile.TemporaryDirectory() as folder:
        run = built(conversations, Path(folder))
        pairs = [pair for shard in run.shards() for pair in zip(run.drafts(shard), run.outcomes(shard), strict=True)]
    return [
        Case(
            outcome.record,
            [span.text for span in outcome.record.spans],
            Conversation("", draft.working.turns, spans=outcome.marks).values(),
            labelled[draft.source.id],
        )
        for draft, outcome in sorted(pairs, key=lambda pair: pair[0].source.id)
        if outcome.status == "released" and outcome.record and outcome.marks
    ]


def planted(fault: Fault, cases: list[Case], rng: Random) -> Iterator[tuple[Case, Case]]:
    for case in rng.sample(cases, len(cases)):
        if (faulty := fault(case, rng)) and faulty.record != case.record:
            yield case, faulty


def reasons(case: Case) -> set[str]:
    return {finding.reason for finding in gates.check(case.record, case.drawn, case.replaced)}


def difference(case: Case, faulty: Case) -> str:
    spans = [
        f"{old.text!r} -> {new.text!r}"
        for old, new in zip(case.record.spans, faulty.record.spans, strict=False)
        if old.text != new.text
    ]
    turns = [
        new.text[len(old.text) :] for old, new in zip(case.record.turns, faulty.record.turns, strict=True) if old != new
    ]
    return (spans or turns or [""])[0].strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--half", choices=get_args(Half), default="report")
    parser.add_argument("--each", type=int, default=50, help="the most faults of one kind")
    parser.add_argument("--show", action="store_true", help="print each fault that is missed")
    arguments = parser.parse_args()

    cases = finished([each for name in FILES for each in load(arguments.corpus, name, arguments.half)])
    rng = Random(0)
    total = total_missed = 0
    print("| Gate | Fault | Planted | Missed |\n|---|---|--:|--:|")
    for gate, faults in FAULTS.items():
        for name, fault in faults.items():
            pairs = list(islice(planted(fault, cases, rng), arguments.each))
            missed = [pair for pair in pairs if not reasons(pair[1]) & REASONS[gate]]
            total, total_missed = total + len(pairs), total_missed + len(missed)
            print(f"| {gate} | {name} | {len(pairs)} | {len(missed)} |", flush=True)
            for pair in missed if arguments.show else ():
                print("   ", difference(*pair))
    alarms = sum(bool(reasons(with_sentence(case, "Noted: nothing else (thanks).", rng))) for case in cases)
    print(
        f"\nCaught {total - total_missed} of {total}. False alarms: {alarms} of {len(cases)} records without a fault."
    )


if __name__ == "__main__":
    main()
