"""Bring a finished run's release up to date with its review decisions."""

import time
from collections.abc import Callable

from pii_trace import known
from pii_trace.errors import UsageError
from pii_trace.files import write_bytes
from pii_trace.release.write import write_release
from pii_trace.report import write_report
from pii_trace.review.decisions import load_decisions
from pii_trace.review.updates import is_stale
from pii_trace.stages import finish_shard
from pii_trace.store import Run
from pii_trace.summarize import summarize
from pii_trace.summary import Summary


def refresh(run: Run) -> Summary:
    """Rebuild the records that decisions touch, in any shard, and write the release again. It calls no model."""
    with run.lock():
        if run.unfinished.exists():
            raise UsageError(f"The build in {run.root} is not finished. Run it again: it applies the decisions too.")
        run = Run(run.root)  # a build may have changed the settings since they were read
        return rebuild(run, run.summary().timings)


def rebuild(run: Run, timings: dict[str, float]) -> Summary:
    """From drafts to release, in this process: a decision should not wait for a Prefect server."""

    def on_shards(_name: str, stage: Callable[[Run, int], None]) -> None:
        for shard in run.shards():
            stage(run, shard)

    version = load_decisions(run).version
    settle(on_shards, lambda step: step(run))
    return write_results(run, version, timings)


def settle(
    on_shards: Callable[[str, Callable[[Run, int], None]], object], once: Callable[[Callable[[Run], None]], None]
) -> None:
    """Bring each record in line with its draft, edits and audit, and then with what the other records mark."""
    on_shards("replace and check", finish_shard)
    once(known.index_values)
    on_shards("search across the run", known.search_shard)
    once(known.list_public_names)
    on_shards("replace what was found", finish_shard)


def refresh_if_behind(run: Run) -> None:
    if is_stale(run):
        refresh(run)


def write_results(run: Run, decisions_version: int, timings: dict[str, float]) -> Summary:
    """Write the release, the summary and the report, and only then note that they are current."""
    started, summary = time.monotonic(), summarize(run)
    summary.splits = write_release(run, summary)
    summary.timings = timings | {"release": round(time.monotonic() - started, 2)}
    write_bytes(run.root / "summary.json", summary.model_dump_json(indent=2).encode() + b"\n")
    write_report(run, summary)
    write_bytes(run.private / "applied", str(decisions_version).encode())
    run.unfinished.unlink(missing_ok=True)
    return summary
