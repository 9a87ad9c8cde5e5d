"""Gates 1 and 2: spans recover their values, and an entity keeps its value."""

from collections import defaultdict
from collections.abc import Sequence

from pii_trace.entities import forms_agree
from pii_trace.forms.escapes import plain
from pii_trace.forms.spellings import keys_of
from pii_trace.outcomes import Finding, Reason
from pii_trace.records import Released, ReleasedSpan, Value


def span_match(record: Released, drawn: Sequence[str]) -> list[Finding]:
    """Each span slices back to the value that was drawn for it, and they are in order and disjoint."""
    if len(record.spans) != len(drawn):
        return [Finding("span_mismatch", detail=f"{len(drawn)} values were drawn for {len(record.spans)} spans.")]
    findings = []
    cursor = (0, 0)
    for span, value in zip(record.spans, drawn, strict=True):
        text = record.turns[span.turn].text if 0 <= span.turn < len(record.turns) else ""
        in_place = cursor <= (span.turn, span.start) and 0 <= span.start < span.end <= len(text)
        if not (in_place and text[span.start : span.end] == span.text == value):
            findings.append(_finding("span_mismatch", span))
        cursor = (span.turn, span.end)
    return findings


def repeat_consistency(record: Released, replaced: Sequence[Value]) -> list[Finding]:
    """Mentions of an entity are forms of one value, a repeat stays a repeat, and distinct values stay distinct."""
    findings = []
    entities: dict[str, list[ReleasedSpan]] = defaultdict(list)
    first_of_source: dict[tuple[str, str], ReleasedSpan] = {}
    first_of_synthetic: dict[tuple[str, str], tuple[str, str]] = {}
    for span, source in zip(record.spans, replaced, strict=True):
        entities[span.entity_id].append(span)
        if first_of_source.setdefault((span.entity_id, source.text), span).text != span.text:
            findings.append(_finding("inconsistent_entity", span, "The same source text got two values."))
        entity, text = first_of_synthetic.setdefault((span.label, span.text), (span.entity_id, source.text))
        # Two people may share a surname, and so its replacement.
        if entity != span.entity_id and not _alike(Value(text, span.label), source.text, record.language):
            findings.append(_finding("inconsistent_entity", span, "Two entities got the same value."))
    for first, *others in entities.values():
        texts = list(dict.fromkeys(span.text for span in (first, *others)))
        if any(span.label != first.label for span in others):
            findings.append(_finding("inconsistent_entity", first, "One entity has two labels."))
        elif len(texts) > 1 and not forms_agree(first.label, texts, record.language):
            findings.append(_finding("inconsistent_entity", first, "Its mentions are not forms of one value."))
    return findings


def _alike(value: Value, other: str, language: str) -> bool:
    if value.label == "private_person" and " " not in value.text + other:  # or any two words would pass as a full name
        return not keys_of(plain(value.text), language).isdisjoint(keys_of(plain(other), language))
    return forms_agree(value.label, [value.text, other], language)


def _finding(reason: Reason, span: ReleasedSpan, detail: str = "") -> Finding:
    return Finding(reason, span.text, span.label, (span.turn, span.start, span.end), detail)
