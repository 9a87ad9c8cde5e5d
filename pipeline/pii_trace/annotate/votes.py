"""Merge the annotators' views of one conversation. Whatever any of them marks is replaced."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from pii_trace.annotate.spread import spread
from pii_trace.entities import link
from pii_trace.forms.edges import PRECEDENCE
from pii_trace.outcomes import Draft, Finding
from pii_trace.records import LABELS, Conversation, Detection, Label, Span

Mark = tuple[Span, str]  # a span, and the annotator that marked it


def merge_votes(key: str, conversation: Conversation, detections: Mapping[str, Detection]) -> Draft:
    """The union of all marks, each labelled by vote, spread to every mention and linked into entities."""
    answered = {name for name, detection in detections.items() if detection.failure is None}
    spans: list[Span] = []
    by_all, by_any = Counter[Label](), Counter[Label]()
    for marks in _overlapping(detections):
        first = marks[0][0]
        label = _elect(marks)
        hint = next((span.entity_id for span, _ in marks if span.entity_id and span.label == label), None)
        spans.append(Span(first.turn, first.start, max(span.end for span, _ in marks), label, hint))
        by_any[label] += 1
        by_all[label] += answered <= {name for _, name in marks}

    judged = [detection.sensitive for detection in detections.values() if detection.sensitive is not None]
    merged = replace(conversation, spans=tuple(spans), sensitive=any(judged) if judged else conversation.sensitive)
    return Draft(
        key,
        link(spread(merged)),
        failures=tuple(
            Finding("annotation_failed", detail=f"{name}: {detection.failure}")
            for name, detection in detections.items()
            if name not in answered
        ),
        # One voice always agrees with itself, which is no measure of anything.
        votes={label: (by_all[label], by_any[label]) for label in LABELS if by_any[label] and len(answered) > 1},
        unmatched_quotes=sum(detection.unmatched_quotes for detection in detections.values()),
    )


def _overlapping(detections: Mapping[str, Detection]) -> Iterator[list[Mark]]:
    """Runs of marks that share characters, in the order of the text."""
    marks = [(span, name) for name, detection in detections.items() for span in detection.spans]
    run: list[Mark] = []
    reach = (0, 0)
    for span, name in sorted(marks, key=lambda mark: (mark[0].turn, mark[0].start)):
        if run and (span.turn, span.start) >= reach:
            yield run
            run = []
        run.append((span, name))
        reach = max(reach, (span.turn, span.end))
    if run:
        yield run


def _elect(marks: list[Mark]) -> Label:
    """Each annotator's vote weighs as much as it marked, so a name inside an email address cannot outvote it."""
    longest = max(span.end - span.start for span, _ in marks)
    weights = Counter[Label]()
    for span, _ in marks:
        weights[span.label] += span.end - span.start
    whole = {span.label for span, _ in marks if 3 * (span.end - span.start) >= 2 * longest}
    return max((label for label in PRECEDENCE if label in whole), key=weights.__getitem__)
