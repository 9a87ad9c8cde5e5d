"""Turn what a reviewer points at into the source text that a decision names."""

from dataclasses import dataclass
from typing import Literal

from pii_trace.errors import UsageError
from pii_trace.marks import covered_by, occurrences
from pii_trace.outcomes import Draft, Outcome
from pii_trace.records import Turn
from pii_trace.template import before_fill


@dataclass(frozen=True, slots=True)
class Selection:
    """Offsets are code points within the turn, end excluded."""

    side: Literal["source", "result"]
    turn: int
    start: int
    end: int


def text_to_mark(target: Selection | str, draft: Draft, outcome: Outcome) -> str:
    """A synthetic value within the target stands for the source value that it replaced."""
    return _resolve(target, draft, outcome)[1]


def text_to_leave(target: Selection | str, draft: Draft, outcome: Outcome) -> str:
    """Harmless text keeps its source wording, so it may take in a marked value only by naming exactly that value."""
    shown, text = _resolve(target, draft, outcome)
    if shown != text:
        raise UsageError("That takes in a synthetic value, which is harmless already. To keep it, approve the record.")
    covers = covered_by([text], draft.working.turns)
    restored = {draft.working.text_of(mark) for mark in outcome.marks if covers(mark.turn, mark.start, mark.end)}
    if restored and text not in restored:
        raise UsageError("That would put marked values back into the record. Remove such spans one by one.")
    # No approval settles this finding, and calling it harmless would be one by another name.
    if any(finding.reason == "encoded_value" and finding.text in text for finding in outcome.findings):
        raise UsageError("That encoded block holds an identifier. Mark the whole block, or drop the record.")
    return text


def _resolve(target: Selection | str, draft: Draft, outcome: Outcome) -> tuple[str, str]:
    """The target as it is shown, and as it was before the synthetic values went in."""
    if isinstance(target, str):
        target = _find(target.strip(), draft, outcome)
    shown, before = (target, target) if isinstance(target, str) else _selected(target, draft, outcome)
    if not any(character.isalnum() for character in before):
        raise UsageError("Choose text that has a letter or a digit in it.")
    return shown.strip(), before.strip()


def _find(text: str, draft: Draft, outcome: Outcome) -> Selection | str:
    if not text or any(occurrences(text, draft.source.turns + draft.working.turns)):
        return text
    if where := next(occurrences(text, _result(outcome)), None):
        return Selection("result", *where)
    raise UsageError("That text is not in this record. Give it exactly as it is written there.")


def _selected(selection: Selection, draft: Draft, outcome: Outcome) -> tuple[str, str]:
    turns = draft.source.turns if selection.side == "source" else _result(outcome)
    turn, start, end = selection.turn, selection.start, selection.end
    if not (0 <= turn < len(turns) and 0 <= start < end <= len(turns[turn].text)):
        raise UsageError("That selection is not within this record.")
    shown = turns[turn].text[start:end]
    if selection.side == "source" or outcome.record is None:
        return shown, shown
    _, first, last = before_fill((turn, start, end), outcome.record.spans, outcome.marks)
    return shown, draft.working.turns[turn].text[first:last]


def _result(outcome: Outcome) -> tuple[Turn, ...]:
    return outcome.record.turns if outcome.record else ()
