"""Add the shards' counts up to the run's summary."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from pii_trace import llm
from pii_trace.audit import flag_rate_interval
from pii_trace.intake import intake_of
from pii_trace.known import public_names
from pii_trace.records import LABELS
from pii_trace.store import FORMAT_VERSION, Run
from pii_trace.summary import AuditSummary, Summary
from pii_trace.tally import ShardTally


def summarize(run: Run) -> Summary:
    config, intake, total = run.config, intake_of(run), ShardTally()
    for tally in map(run.tally, run.shards()):
        total.counts.update(tally.counts)
        total.reasons.update(tally.reasons)
        total.labels.update(tally.labels)
        total.marked_by_all.update(tally.marked_by_all)
        total.marked_by_any.update(tally.marked_by_any)
        total.wording_kept += tally.wording_kept
    counts = total.counts
    flagged = [bool(audit.findings) for shard in run.shards() for audit in run.audits(shard).values()]
    dropped = counts["dropped"] + intake.duplicates
    return Summary(
        format_version=FORMAT_VERSION,
        read=counts["released"] + counts["held"] + dropped,
        released=counts["released"],
        held=counts["held"],
        dropped=dropped,
        skipped=sum(intake.skipped.values()),
        reasons=dict((total.reasons + Counter(duplicate=intake.duplicates)).most_common()),
        skipped_reasons=intake.skipped,
        input_notes=intake.notes,
        repaired=counts["repaired"],
        labels={label: total.labels[label] for label in LABELS if total.labels[label]},
        annotators=list(config.annotators),
        agreement={label: total.marked_by_all[label] / count for label, count in total.marked_by_any.items()},
        unmatched_quotes=counts["unmatched_quotes"],
        paraphraser=config.paraphraser,
        wording_kept=fmean(total.wording_kept) if total.wording_kept else None,
        audit=AuditSummary(
            auditor=config.audited_by,
            also_annotator=config.audited_by in config.annotators,
            audited=len(flagged),
            flagged=sum(flagged),
            unreviewed=counts["unreviewed"],
            flag_rate_interval=flag_rate_interval(sum(flagged), len(flagged)),
        ),
        notes=list(_notes(run)),
        tokens=llm.usage(run.private / "llm"),
    )


def _notes(run: Run) -> Iterator[str]:
    config = run.config
    if not config.paraphraser:
        yield "The wording was kept: only identifiers were replaced. --llm MODEL turns on paraphrasing."
    if not llm.is_llm(config.audited_by):
        yield f"The {config.audited_by} detector audited the sample. --llm MODEL has a language model do that."
    if config.audited_by in config.annotators:
        yield "The auditor is also an annotator, so it tends to miss the same things."
    if not config.has_model_annotator:
        yield "No model read the text, and rules miss many names and addresses. The default annotator, local, has one."
    elif not any(map(llm.is_llm, config.annotators)):
        yield "Every detector misses some identifiers, most of all in casual text. Read a sample before you publish."
    if config.realistic_values:
        yield "Realistic values were drawn. They may belong to strangers, so keep this dataset private."
    if count := len(public_names(run)):
        yield f"Names taken for public figures' and replaced only where marked: {count} (private/public-names.jsonl)."
