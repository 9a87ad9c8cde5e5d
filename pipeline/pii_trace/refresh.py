"""Bring a finished run's release up to date with its review decisions."""

import time
from collections.abc import Callable
from functools import partial

from loky import cpu_count

from pii_trace import known
from pii_trace.errors import UsageError
from pii_trace.files import write_bytes
from pii_trace.intake import intake_of
from pii_trace.release.write import write_release
from pii_trace.report import write_report
from pii_trace.review.decisions import load_decisions
from pii_trace.review.updates import is_stale
from pii_trace.stages import finish_shard
from pii_trace.store import Run
from pii_trace.summarize import summarize
from pii_trace.summary import Summary
from pii_trace.workers import processes

RECORDS_WORTH_WORKERS = 20_000  # below this, starting them takes longer than a pass over the run


def refresh(run: Run) -> Summary:
    """Rebuild the records that decisions touch, in any shard, and write the release again. It calls no model."""
    with run.lock():
        if run.unfinished.exists():
            raise UsageError(f"The build in {run.root} is not finished. Run it again: it applies the decisions too.")
        run = Run(run.root)  # a build may have changed the settings since they were read
        return rebuild(run, run.summary().timings)


def rebuild(run: Run, timings: dict[str, float]) -> Summary:
    """From drafts to release, without Prefect: a decision should not wait for its server to start."""
    version = load_decisions(run).version
    with processes(min(run.config.run.worker_count, cpu_count())) as pool:
        apply = pool.map if intake_of(run).stored >= RECORDS_WORTH_WORKERS else map
        settle(lambda _name, stage: list(apply(partial(stage, run), run.shards())), lambda step: step(run))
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
