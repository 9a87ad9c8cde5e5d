"""From a draft to a record: put synthetic values in, run the gates, repair what they find, and hold what is left."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from pii_trace import gates
from pii_trace.distinctive import distinctive_key
from pii_trace.errors import describe_safely
from pii_trace.known import foreign
from pii_trace.language import is_structured
from pii_trace.marks import covered_by, mark, occurrences, with_edits
from pii_trace.outcomes import APPROVABLE, Audit, Draft, Edits, Finding, Outcome, Status
from pii_trace.records import Conversation, Released, ReleasedSpan, Span, Value
from pii_trace.release.links import links_of
from pii_trace.store import Run
from pii_trace.template import before_fill, fill, make_template
from pii_trace.values import draw_values

MOST_REPAIRS = 4
LONGEST_ENCODED_IDENTIFIER = 120  # a longer block is a document, and labelling it as one identifier would be wrong
NO_EDITS = Edits()


def finish(
    run: Run, draft: Draft, edits: Edits = NO_EDITS, audit: Audit | None = None, known: Sequence[Value] = ()
) -> Outcome:
    """Build one record. `known` are the values of other conversations that occur in it."""
    # A record's own flags come back to it as known values. Replacing those would settle the flags unseen.
    own_flags = [
        Value(each.text, each.label)
        for each in (audit.findings if audit else ())
        if each.label and (each.reason, each.text) not in edits.approved
    ]
    try:
        outcome = _build(run, draft, edits, foreign(known, own_flags))
    except OSError, ImportError:  # the machine's fault, not the record's
        raise
    except Exception as error:
        failure = Finding("build_failed", detail=describe_safely(error))
        outcome = Outcome(draft.key, "held", findings=(failure,), distinctive=_distinctive(draft.source.values()))

    findings = [*draft.failures, *outcome.findings, *_open_flags(audit, draft, outcome, edits)]
    if edits.pulled_back:
        findings.append(Finding("pulled_back"))
    findings = [
        each for each in findings if not (each.reason in APPROVABLE and (each.reason, each.text) in edits.approved)
    ]
    status: Status = "dropped" if edits.dropped else "held" if findings else "released"
    # Until a reviewer says otherwise, what the auditor flagged here must not be released elsewhere.
    flagged = [
        Value(each.text, each.label)
        for each in findings
        if each.reason == "audit_flag" and each.label and any(occurrences(each.text, draft.working.turns))
    ]
    return replace(
        outcome, status=status, findings=tuple(findings), distinctive=_distinctive([*outcome.distinctive, *flagged])
    )


def _build(run: Run, draft: Draft, edits: Edits, known: Sequence[Value]) -> Outcome:
    marked = with_edits(draft.working, edits)
    if edits.marked or edits.harmless:  # otherwise the stages before left the spans spread and linked
        marked = mark(marked, edits.marked, edits)
    private = [*with_edits(draft.source, edits).values(), *edits.marked]
    outcome = _replace_and_check(run, draft, marked, private, edits)
    marked = replace(marked, spans=outcome.marks)

    # What this record tells the others must not depend on what they tell it, or a mistake could never be undone.
    own = _distinctive([*private, *marked.values()])
    if learnt := [value for value in foreign(known, own) if not _is_harmless(value, edits)]:
        outcome = _replace_and_check(run, draft, mark(marked, learnt, edits), [*private, *learnt], edits)
        marked = replace(marked, spans=outcome.marks)
    return replace(outcome, distinctive=own, links=links_of(draft.source if draft.paraphrase else marked, run.secret))


def _replace_and_check(run: Run, draft: Draft, marked: Conversation, private: Sequence[Value], edits: Edits) -> Outcome:
    repairs = 0
    while True:
        drawn = draw_values(marked, Random(run.digest(draft.key, edits.redraws, repairs)), run.config.realistic_values)
        record = _record(draft, marked, drawn)
        harmless = covered_by(edits.harmless, record.turns)
        findings = tuple(
            finding
            for finding in gates.check(record, drawn, marked.values(), private)
            if finding.reason == "encoded_value"  # what looks harmless while encoded can still be decoded
            or not (finding.where and _is_outside_spans(finding, record) and harmless(*finding.where))
        )
        missed = list(_missed_spans(findings, record, marked))
        redraw = any(finding.reason not in ("encoded_value", "rescan_failed") for finding in findings)
        if repairs == MOST_REPAIRS or not (missed or redraw):
            return Outcome(draft.key, "held", record, marked.spans, findings, repairs)
        repairs += 1
        if missed:
            marked = mark(replace(marked, spans=(*marked.spans, *missed)), (), edits)


def _is_harmless(known: Value, edits: Edits) -> bool:
    key = distinctive_key(known) or known.text
    return any((distinctive_key(Value(text, known.label)) or text) == key for text in edits.harmless)


def _record(draft: Draft, marked: Conversation, drawn: Sequence[str]) -> Released:
    turns, spans = fill(make_template(marked), lambda slot: drawn[slot.mention])
    return Released(
        id=draft.key,
        language=marked.language or "und",
        turns=turns,
        spans=tuple(
            ReleasedSpan(span.turn, span.start, span.end, span.label, span.entity_id or "", text)
            for span, text in zip(spans, drawn, strict=True)
        ),
        paraphrased=draft.paraphrase is not None,
        structured=is_structured(turns),
        sensitive=draft.source.sensitive,
    )


def _missed_spans(findings: Sequence[Finding], record: Released, marked: Conversation) -> Iterator[Span]:
    """What the rescan found, as spans of the conversation that the record was made from."""
    for finding in findings:
        if not finding.where or not finding.label:
            continue
        # A source value that touches a synthetic one came about by chance, and another draw mends it.
        if (
            finding.reason == "unmarked_identifier"
            or (finding.reason == "source_value" and _is_outside_spans(finding, record))
            or (finding.reason == "encoded_value" and len(finding.text) <= LONGEST_ENCODED_IDENTIFIER)
        ):
            yield Span(*before_fill(finding.where, record.spans, marked.spans), finding.label)


def _is_outside_spans(finding: Finding, record: Released) -> bool:
    assert finding.where
    turn, start, end = finding.where
    count = bisect_right(record.spans, (turn, start), key=lambda span: (span.turn, span.end))
    following = record.spans[count : count + 1]
    return not following or (following[0].turn, following[0].start) >= (turn, end)


def _open_flags(audit: Audit | None, draft: Draft, outcome: Outcome, edits: Edits) -> Iterator[Finding]:
    """The auditor's findings stand until the text that they quote is replaced or called harmless."""
    turns = outcome.record.turns if outcome.record else ()
    harmless = covered_by(edits.harmless, turns)
    for finding in audit.findings if audit else ():
        places = [place for place in occurrences(finding.text, turns) if not harmless(*place)]
        if places or not any(occurrences(finding.text, draft.working.turns)):
            yield replace(finding, where=finding.where if finding.where in places else next(iter(places), None))


def _distinctive(values: Sequence[Value]) -> tuple[Value, ...]:
    return tuple({key: value for value in dict.fromkeys(values) if (key := distinctive_key(value))}.values())
