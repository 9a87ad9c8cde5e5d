"""Bring a finished run's release up to date with its review decisions."""

import time

from pii_trace import known
from pii_trace.errors import UsageError
from pii_trace.files import write_bytes
from pii_trace.release import write_release
from pii_trace.report import write_report
from pii_trace.review.decisions import load_decisions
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
    """The flow's stages from drafts to release, less the audit. A decision should not wait for a Prefect server."""
    version, shards = load_decisions(run).version, run.shards()
    for shard in shards:
        finish_shard(run, shard)
    known.index_values(run)
    for shard in shards:
        known.search_shard(run, shard)
    known.list_public_names(run)
    for shard in shards:
        finish_shard(run, shard)
    return write_results(run, version, timings)


def refresh_if_behind(run: Run) -> None:
    if int((run.private / "applied").read_text()) < load_decisions(run).version:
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
