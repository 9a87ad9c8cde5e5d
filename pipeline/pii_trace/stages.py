"""The work on one shard. Each stage keeps what is already done, so running it again resumes it."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Lock

from pii_trace import llm
from pii_trace.annotate import failing_closed, is_embedded_model, load_detector
from pii_trace.annotate.votes import merge_votes
from pii_trace.audit import audit_with_detector, audit_with_llm
from pii_trace.files import read_lines, to_json, write_bytes, write_lines
from pii_trace.finish import finish
from pii_trace.known import foreign, known_in_shard
from pii_trace.language import language_of
from pii_trace.outcomes import Audit, Draft, Edits, Outcome
from pii_trace.paraphrase import paraphrase
from pii_trace.records import Conversation, Detection, Detector, Value
from pii_trace.review.decisions import load_decisions
from pii_trace.store import Run
from pii_trace.tally import ShardTally

# Shards that wait for an LLM run side by side in threads. An embedded model already uses every core.
ONE_MODEL_AT_A_TIME = Lock()


def annotate_shard(run: Run, shard: int) -> int:
    """Returns the number of conversations that every annotator answered for."""

    def annotate(drafts: Sequence[Draft]) -> list[Draft]:
        names = run.config.annotators
        detectors = [_detector(run, name) for name in names]  # first, so that Ctrl-C finds each LLM open, and stops it
        conversations = [replace(draft.source, language=language_of(draft.source)) for draft in drafts]
        with ThreadPoolExecutor(len(names) if any(map(llm.is_llm, names)) else 1) as pool:
            views = list(pool.map(lambda detect: detect(conversations), detectors))
        return [
            merge_votes(draft.key, conversation, dict(zip(names, detections, strict=True)))
            for draft, conversation, *detections in zip(drafts, conversations, *views, strict=True)
        ]

    return _advance(run, run.path(shard, "source"), run.path(shard, "annotated"), annotate)


def paraphrase_shard(run: Run, shard: int) -> int:
    """Returns the number of conversations that came through."""
    assert run.config.paraphraser
    step = partial(paraphrase, llm=_open_llm(run, run.config.paraphraser))
    return _advance(run, run.path(shard, "annotated"), run.path(shard, "paraphrased"), step)


def finish_shard(run: Run, shard: int) -> None:
    """Build each record whose draft, edits, audit or known values have changed."""
    decisions, known, drafts_file = load_decisions(run), known_in_shard(run, shard), run.drafts_path(shard).stat()
    audits = {key: audit for key, audit in run.audits(shard).items() if audit.findings}

    def basis(tally: ShardTally) -> str:
        decided = decisions.bearing_on(tally.keys)
        return run.digest(drafts_file.st_size, drafts_file.st_mtime_ns, decided, audits, known).hex()

    if run.path(shard, "tally").exists() and (stored := run.tally(shard)).basis == basis(stored):
        return

    earlier = {each.key: each for each in run.outcomes(shard)} if run.path(shard, "outcomes").exists() else {}
    outcomes, tally = [], ShardTally()
    for draft in run.drafts(shard):
        edits = decisions.edits_on(draft)
        audit, values = audits.get(draft.key), known.get(draft.key, ())
        outcome = earlier.get(draft.key)
        basis_of = partial(_basis, run, draft, edits, audit, values)
        if outcome is None or outcome.basis != basis_of(outcome):
            outcome = finish(run, draft, edits, audit, values)
            outcome = replace(outcome, basis=basis_of(outcome))
        outcomes.append(outcome)
        tally.add(draft, outcome, was_flagged=audit is not None)
    if any(outcome is not earlier.get(outcome.key) for outcome in outcomes):
        run.path(shard, "tally").unlink(missing_ok=True)
        write_lines(run.path(shard, "outcomes"), outcomes)
    write_bytes(run.path(shard, "tally"), to_json(replace(tally, basis=basis(tally))))


def audit_shard(run: Run, shard: int, sample: Collection[str]) -> None:
    audits = run.audits(shard)
    failed = {key for key, audit in audits.items() if audit.failed}
    wanted = (set(sample) - audits.keys()) | (failed - _approved(run))
    if not wanted:
        return
    records = [outcome.record for outcome in run.outcomes(shard) if outcome.key in wanted and outcome.record]
    auditor = run.config.audited_by
    fresh: list[Audit]
    if llm.is_llm(auditor):
        fresh = audit_with_llm(records, _open_llm(run, auditor))
    else:
        fresh = audit_with_detector(records, _detector(run, auditor))
    write_lines(run.path(shard, "audits"), (audits | {audit.key: audit for audit in fresh}).values())


def _basis(run: Run, draft: Draft, edits: Edits, audit: Audit | None, known: Sequence[Value], outcome: Outcome) -> str:
    """A draft changes only when a failed one is retried."""
    return run.digest(
        draft.failures, edits, audit.findings if audit else (), foreign(known, outcome.distinctive)
    ).hex()[:16]


def _advance(run: Run, source: Path, target: Path, step: Callable[[Sequence[Draft]], list[Draft]]) -> int:
    """Put the drafts of `source` through `step`, but for those that came through it before."""
    done = {draft.key: draft for draft in read_lines(target, Draft)} if target.exists() else {}
    failed = {key for key, draft in done.items() if draft.failures}
    # A retry would change a record under the reviewer who approved it as it was.
    retry = failed - _approved(run) if failed else failed
    if retry or not done:
        drafts = [draft for draft in read_lines(source, Draft) if draft.key in retry or draft.key not in done]
        done |= {draft.key: draft for draft in step(drafts)}
        write_lines(target, done.values())
    return sum(not draft.failures or draft.key in failed - retry for draft in done.values())


def _approved(run: Run) -> set[str]:
    decisions = load_decisions(run)
    return {key for key in decisions.decided if decisions.edits_for(key).approved}


def _detector(run: Run, name: str) -> Detector:
    if not is_embedded_model(name) or llm.is_llm(name):
        return failing_closed(load_detector(name, run.config.llm, run.private / "llm", _share(run)))

    def detect(conversations: Sequence[Conversation]) -> list[Detection]:
        with ONE_MODEL_AT_A_TIME:
            return failing_closed(load_detector(name))(conversations)

    return detect


def _open_llm(run: Run, name: str) -> llm.LLM:
    return llm.open_llm(name, run.config.llm, run.private / "llm", _share(run))


def _share(run: Run) -> int:
    """The number of processes that call the models, and so split their limits."""
    return run.config.run.worker_count if run.config.run.runner == "dask" else 1
