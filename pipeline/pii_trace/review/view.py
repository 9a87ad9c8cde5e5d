"""A record as a reviewer sees it. The page and `queue show --json` both get this."""

from dataclasses import dataclass, replace
from itertools import islice

from pii_trace.annotate.spread import spread
from pii_trace.marks import occurrences
from pii_trace.outcomes import APPROVABLE, EXPLANATIONS, Draft, Edits, Finding, Outcome, Reason, Status
from pii_trace.records import Label, Released, Span, Turn
from pii_trace.review.choices import Action
from pii_trace.review.decisions import Decision

MOST_REPEATS = 20
RETRY = "Run the same `pii-trace build` again to retry it."
ADVICE: dict[Reason, str] = {
    "annotation_failed": f"{RETRY} Or read all of it, mark what was missed and approve.",
    "paraphrase_failed": f"{RETRY} Or approve, to release it in its own wording.",
    "build_failed": "Regenerate the values, or drop the record.",
    "span_mismatch": "Regenerate the values, or drop the record.",
    "inconsistent_entity": "Regenerate the values, relabel or remove the span, or drop the record.",
    "source_value": "Mark the text, regenerate the values, or drop the record.",
    "encoded_value": "Mark the whole block, or drop the record.",
    "unmarked_identifier": "Mark the text, or call it harmless.",
    "rescan_failed": "Check that part yourself. Then mark it, approve or drop.",
    "audit_flag": "Mark the text or call it harmless. If no one value is to blame, approve or drop.",
    "audit_failed": f"{RETRY} Or read all of it, then approve or drop.",
    "pulled_back": "Approve to release it again, or drop it.",
}


@dataclass(frozen=True, slots=True)
class Side:
    turns: tuple[Turn, ...]
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class ExplainedFinding:
    reason: Reason
    explanation: str
    advice: str
    approvable: bool
    text: str
    label: Label | None
    places: tuple[tuple[int, int, int], ...]  # turn, start and end in the result; repeats of its text come last
    detail: str


@dataclass(frozen=True, slots=True)
class RecordView:
    id: str
    version: str  # hand this back with a decision, and it is refused if the record has changed since
    status: Status
    language: str
    paraphrased: bool
    wording_kept: float | None  # of a paraphrase: the share of the source's long phrases that it still has
    findings: tuple[ExplainedFinding, ...]
    source: Side
    result: Side | None
    replaced: tuple[str, ...]  # the source value behind each span of the result
    actions: tuple[Action, ...]  # what can be decided now
    history: tuple[Decision, ...]  # the decisions that stand, oldest first


def view_of(draft: Draft, outcome: Outcome, edits: Edits, history: list[Decision], version: str) -> RecordView:
    record = outcome.record
    return RecordView(
        id=draft.key,
        version=version,
        status=outcome.status,
        language=draft.source.language or "und",
        paraphrased=draft.paraphrase is not None,
        wording_kept=draft.wording_kept,
        findings=tuple(_explain(finding, record) for finding in outcome.findings),
        source=Side(draft.source.turns, _source_spans(draft, outcome, edits)),
        result=Side(record.turns, _plain_spans(record)) if record else None,
        replaced=tuple(draft.working.text_of(mark) for mark in outcome.marks),
        actions=open_actions(outcome, history),
        history=tuple(history),
    )


def open_actions(outcome: Outcome, history: list[Decision]) -> tuple[Action, ...]:
    actions: list[Action] = ["undo"] if history else []
    if outcome.status != "dropped":
        actions += ["mark", "harmless", "harmless-everywhere", "regenerate", "drop"]
    if outcome.status == "released":
        actions.append("pull-back")
    if outcome.status == "held" and outcome.record and all(each.reason in APPROVABLE for each in outcome.findings):
        actions.append("approve")
    return tuple(actions)


def _explain(finding: Finding, record: Released | None) -> ExplainedFinding:
    reason = finding.reason
    places = [finding.where, *islice(occurrences(finding.text, record.turns), MOST_REPEATS)] if record else []
    return ExplainedFinding(
        reason,
        EXPLANATIONS[reason],
        ADVICE[reason],
        reason in APPROVABLE,
        finding.text,
        finding.label,
        tuple(dict.fromkeys(filter(None, places))),
        finding.detail,
    )


def _plain_spans(record: Released) -> tuple[Span, ...]:
    return tuple(Span(span.turn, span.start, span.end, span.label, span.entity_id) for span in record.spans)


def _source_spans(draft: Draft, outcome: Outcome, edits: Edits) -> tuple[Span, ...]:
    if outcome.record and not draft.paraphrase:
        return outcome.marks
    # The marks index into the paraphrase, so their values are looked up in the source, for their entities' colours.
    source = draft.source
    kept = tuple(span for span in source.spans if source.text_of(span) not in edits.harmless)
    replaced = replace(draft.working, spans=outcome.marks).values()
    marks = {value.text: mark for value, mark in zip(replaced, outcome.marks, strict=True)}
    spans = []
    for span in spread(replace(source, spans=kept), [*replaced, *edits.marked]).spans:
        mark = marks.get(source.text_of(span))
        spans.append(replace(span, label=(mark or span).label, entity_id=mark.entity_id if mark else None))
    return tuple(spans)
