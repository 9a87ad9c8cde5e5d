"""The three gates. They judge a finished record on their own, whatever made it."""

from collections.abc import Collection, Sequence

from pii_trace.gates.rescan import rescan
from pii_trace.gates.spans import repeat_consistency, span_match
from pii_trace.outcomes import Finding
from pii_trace.records import Released, Value

__all__ = ["check", "repeat_consistency", "rescan", "span_match"]


def check(
    record: Released, drawn: Sequence[str], replaced: Sequence[Value], also_private: Collection[Value] = ()
) -> list[Finding]:
    """All that is wrong with `record`, whose spans should hold `drawn` in the places of `replaced`."""
    # The other two gates rely on the offsets.
    return span_match(record, drawn) or [
        *repeat_consistency(record, replaced),
        *rescan(record, list(dict.fromkeys([*replaced, *also_private]))),
    ]
