"""Gate 3: no form of a source value is left, and nothing outside the spans looks like an identifier."""

from collections.abc import Iterable, Iterator, Sequence

from pii_trace.annotate import rules
from pii_trace.distinctive import ValueFinder, distinctive_key
from pii_trace.forms import find_forms
from pii_trace.gates import presidio
from pii_trace.gates.encoded import encoded_blocks
from pii_trace.outcomes import Finding, Reason
from pii_trace.records import Released, Span, Turn, Value

BLANK = "\0"
MOST_ENCODINGS = 3  # layers of encoding that are undone


def rescan(record: Released, private: Sequence[Value]) -> list[Finding]:
    rest = blank_spans(record)
    findings = _findings("source_value", record.turns, _source_values(private, record.turns, record.language))
    try:
        hits = [*rules.find(record.turns, record.language), *presidio.find(rest, record.language)]
        outside = (hit for hit in hits if any(map(str.isalnum, rest[hit.turn].text[hit.start : hit.end])))
        findings += _findings("unmarked_identifier", record.turns, outside)
        findings += _in_encoded_blocks(rest, private, record.language, MOST_ENCODINGS)
    except presidio.ScanTimeoutError:
        findings.append(Finding("rescan_failed", detail="A pattern ran out of time."))
    return findings


def blank_spans(record: Released) -> list[Turn]:
    """The turns with each synthetic value blanked out, at the same offsets."""
    pieces: list[list[str]] = [[] for _ in record.turns]
    cursors = [0] * len(record.turns)
    for span in record.spans:
        pieces[span.turn] += record.turns[span.turn].text[cursors[span.turn] : span.start], BLANK * len(span.text)
        cursors[span.turn] = span.end
    return [
        Turn(turn.role, "".join([*head, turn.text[cursor:]]))
        for turn, head, cursor in zip(record.turns, pieces, cursors, strict=True)
    ]


def _source_values(private: Sequence[Value], turns: Sequence[Turn], language: str) -> Iterator[Span]:
    yield from find_forms(private, turns, language)
    # A second, plainer search, so that a fault in the first cannot both miss a value and pass it.
    finder = ValueFinder({key: value for value in private if (key := distinctive_key(value))})
    for index, turn in enumerate(turns):
        yield from (Span(index, start, end, value.label) for value, start, end in finder.find(turn.text))


def _in_encoded_blocks(turns: Sequence[Turn], private: Sequence[Value], language: str, depth: int) -> list[Finding]:
    findings = []
    for index, turn in enumerate(turns):
        for start, end, decoded in encoded_blocks(turn.text):
            where, text = (index, start, end), turn.text[start:end]
            if decoded is None:
                findings.append(Finding("rescan_failed", text, "other_pii", where, "It is an embedded file."))
                continue
            inner = [Turn(turn.role, decoded)]
            if (
                any(_source_values(private, inner, language))
                or rules.find(inner, language)
                or presidio.find(inner, language)
                or (depth > 1 and _in_encoded_blocks(inner, private, language, depth - 1))
            ):
                findings.append(Finding("encoded_value", text, "other_pii", where, f"It decodes to: {decoded[:500]}"))
    return findings


def _findings(reason: Reason, turns: Sequence[Turn], hits: Iterable[Span]) -> list[Finding]:
    labels = {(hit.turn, hit.start, hit.end): hit.label for hit in reversed(list(hits))}
    return [
        Finding(reason, turns[turn].text[start:end], label, (turn, start, end))
        for (turn, start, end), label in sorted(labels.items())
    ]
