"""A second opinion on a sample of finished records."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import NormalDist

import regex

from pii_trace.config import AuditSettings
from pii_trace.outcomes import Audit, Finding
from pii_trace.records import Conversation, Detector, Released, Span

Z_95 = NormalDist().inv_cdf(0.975)
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+")


def choose_sample(keys_and_languages: Iterable[tuple[str, str]], settings: AuditSettings) -> set[str]:
    """The keys to audit: from each language its share, rounded up, so that no language goes unread.

    Keys are keyed hashes. Taking the lowest is thus a seeded draw that stays much the same as a run grows.
    """
    by_language: defaultdict[str, list[str]] = defaultdict(list)
    for key, language in keys_and_languages:
        by_language[language].append(key)
    total = sum(map(len, by_language.values()))
    wanted = max(settings.share * total, settings.minimum)
    return {
        key
        for keys in by_language.values()
        for key in heapq.nsmallest(math.ceil(round(wanted * len(keys) / total, 9)), keys)
    }


def flag_rate_interval(flagged: int, audited: int) -> tuple[float, float]:
    """Wilson's 95% interval for the share of all records that the auditor would flag."""
    if not audited:
        return 0.0, 1.0
    centre = (flagged + Z_95**2 / 2) / (audited + Z_95**2)
    margin = Z_95 * math.sqrt(flagged * (audited - flagged) / audited + Z_95**2 / 4) / (audited + Z_95**2)
    return (centre - margin if flagged else 0.0), (centre + margin if flagged < audited else 1.0)


def audit_with_detector(records: Sequence[Released], detector: Detector) -> list[Audit]:
    """Flag whatever a detector finds apart from the synthetic values."""
    detections = detector([Conversation(record.id, record.turns, record.language) for record in records])
    return [
        Audit(record.id, (Finding("audit_failed", detail=detection.failure),))
        if detection.failure
        else Audit(record.id, tuple(_flags(record, detection.spans)))
        for record, detection in zip(records, detections, strict=True)
    ]


def _flags(record: Released, spans: Iterable[Span]) -> Iterator[Finding]:
    """One flag for each text that is marked and holds no synthetic value.

    A mark that touches a synthetic value is that value, found again with other edges.
    """
    synthetic = [bytearray(len(turn.text)) for turn in record.turns]
    for known in record.spans:
        synthetic[known.turn][known.start : known.end] = b"\1" * (known.end - known.start)
    seen = set()
    for span in spans:
        text = record.turns[span.turn].text[span.start : span.end]
        if text not in seen and WORD.search(text) and not any(synthetic[span.turn][span.start : span.end]):
            seen.add(text)
            yield Finding("audit_flag", text, span.label, (span.turn, span.start, span.end))
