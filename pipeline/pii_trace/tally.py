"""The counts of one shard, so that the run's summary need not read every record again."""

from collections import Counter
from dataclasses import dataclass, field

from pii_trace.distinctive import distinctive_key, other_orders
from pii_trace.outcomes import Draft, Outcome
from pii_trace.records import Label, Value


@dataclass
class ShardTally:
    basis: str = ""  # a digest of all that went into the shard's outcomes
    keys: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    labels: Counter[Label] = field(default_factory=Counter)
    marked_by_all: Counter[Label] = field(default_factory=Counter)
    marked_by_any: Counter[Label] = field(default_factory=Counter)
    wording_kept: list[float] = field(default_factory=list)
    distinctive: dict[str, Value] = field(default_factory=dict)  # what to seek in other conversations, by key
    names: Counter[str] = field(default_factory=Counter)  # in how many conversations each name is marked, by key
    auditable: dict[str, str] = field(default_factory=dict)  # languages by key

    def add(self, draft: Draft, outcome: Outcome, was_flagged: bool) -> None:
        self.keys.append(draft.key)
        reasons = [finding.reason for finding in outcome.findings]
        self.counts.update(
            {
                outcome.status: 1,
                "repaired": outcome.repairs > 0,
                "unmatched_quotes": draft.unmatched_quotes,
                "unreviewed": outcome.status == "held" and not {"audit_flag", "audit_failed"}.isdisjoint(reasons),
            }
        )
        sought = {
            distinctive_key(form): form for value in outcome.distinctive for form in (*other_orders(value), value)
        }
        for key, value in sought.items():
            if key:
                self.distinctive.setdefault(key, value)
                self.names.update([key] if value.label == "private_person" else [])
        for label, (by_all, by_any) in draft.votes.items():
            self.marked_by_all[label] += by_all
            self.marked_by_any[label] += by_any
        if outcome.status != "released":
            self.reasons[reasons[0] if outcome.status == "held" else "dropped_in_review"] += 1
        elif outcome.record:
            self.labels.update(span.label for span in outcome.record.spans)
            if draft.wording_kept is not None:
                self.wording_kept.append(draft.wording_kept)
        if outcome.record and (was_flagged or outcome.status == "released"):
            self.auditable[draft.key] = outcome.record.language
