"""The log of reviewers' decisions. It only grows, and each record's edits are folded from it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import reduce
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from pii_trace.errors import PiiTraceError
from pii_trace.files import adapter, to_json
from pii_trace.marks import covered_by, occurrences, relevant
from pii_trace.outcomes import Draft, Edits, Reason
from pii_trace.records import Conversation, Label, Value
from pii_trace.review.choices import Action
from pii_trace.store import Run


class ConflictError(PiiTraceError):
    """The record has changed since the reviewer looked at it."""


@dataclass(frozen=True, slots=True)
class Decision:
    key: str
    action: Action
    who: str
    text: str = ""
    label: Label | None = None
    settles: tuple[tuple[Reason, str], ...] = ()  # of an approval: the reason and text of each finding that was shown
    version: int = 0  # its place in the log, from 1; the log sets this and `when`
    when: str = ""


@dataclass
class Decisions:
    """The log as it stood when it was last read."""

    path: Path
    entries: list[Decision] = field(default_factory=list)
    _offset: int = 0
    _standing: dict[str, list[Decision]] = field(default_factory=dict)  # by key, without what was undone
    _versions: dict[str, int] = field(default_factory=dict)
    _everywhere: dict[int, str] = field(default_factory=dict)

    @property
    def version(self) -> int:
        return len(self.entries)

    @property
    def decided(self) -> list[str]:
        """The keys of the records that have decisions of their own."""
        return [key for key, standing in self._standing.items() if standing]

    def version_of(self, key: str) -> int:
        """The version of the last decision on this record, or 0."""
        return self._versions.get(key, 0)

    def standing(self, key: str) -> list[Decision]:
        """This record's decisions that were not undone, oldest first."""
        return list(self._standing.get(key, ()))

    def edits_for(self, key: str) -> Edits:
        """This record's own decisions."""
        return reduce(_apply, self._standing.get(key, ()), Edits())

    def edits_on(self, draft: Draft) -> Edits:
        """Its own decisions, and each "harmless everywhere" of another record that is safe to apply here."""
        edits = self.edits_for(draft.key)
        # What was decided on this very record weighs more: a mark stays, and an approved text stays as it was seen.
        marked = "\n".join(value.text for value in edits.marked).casefold()
        until = self._standing[draft.key][-1].version if edits.approved else self.version
        shared = (
            text
            for version, text in self._everywhere.items()
            if version <= until and text.casefold() not in marked and not _uncovers_another_value(text, draft.working)
        )
        return relevant(replace(edits, harmless=tuple(dict.fromkeys([*edits.harmless, *shared]))), draft)

    def bearing_on(self, keys: Iterable[str]) -> list[int]:
        """Versions that change whenever `edits_on` may for one of these records."""
        return [*self._everywhere, *filter(None, map(self.version_of, keys))]

    def catch_up(self) -> None:
        """Read what any process has added since. A last line without its newline was never acknowledged."""
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if line.endswith(b"\n"):
                    self._take(self._parse(line))
                    self._offset += len(line)

    def add(self, new: Decision | Sequence[Decision], if_version: int) -> None:
        """Save all or none: none if one of their records was decided on after the log had that version."""
        decisions = [new] if isinstance(new, Decision) else new
        with FileLock(self.path.with_suffix(".lock")):
            self.catch_up()
            if any(self.version_of(each.key) > if_version for each in decisions):
                raise ConflictError("This record was decided on elsewhere in the meantime. Nothing was saved.")
            now = datetime.now(UTC).isoformat(timespec="seconds")
            with self.path.open("ab") as file:
                file.truncate(self._offset)
                for version, decision in enumerate(decisions, self.version + 1):
                    file.write(to_json(replace(decision, version=version, when=now)) + b"\n")
                file.flush()
                os.fsync(file.fileno())
            self.catch_up()

    def _parse(self, line: bytes) -> Decision:
        try:
            decision: Decision = adapter(Decision).validate_json(line)
        except ValidationError:
            raise PiiTraceError(f"Line {self.version + 1} of {self.path} is damaged. Repair or remove it.") from None
        return replace(decision, version=self.version + 1)

    def _take(self, decision: Decision) -> None:
        self.entries.append(decision)
        standing = self._standing.setdefault(decision.key, [])
        if decision.action != "undo":
            standing.append(decision)
        elif standing:
            self._everywhere.pop(standing.pop().version, None)
        if decision.action == "harmless-everywhere":
            self._everywhere[decision.version] = decision.text
        self._versions[decision.key] = decision.version


def load_decisions(run: Run) -> Decisions:
    decisions = Decisions(run.private / "decisions.jsonl")
    decisions.catch_up()
    return decisions


def _uncovers_another_value(text: str, conversation: Conversation) -> bool:
    """Whether the text is more than a marked value here, or a short form of one: the town "Berg" beside "Ann Berg"."""
    if not any(occurrences(text, conversation.turns)):
        return False
    covers = covered_by([text], conversation.turns)
    entities = {span.entity_id for span in conversation.spans if covers(span.turn, span.start, span.end)}
    mentions = (conversation.text_of(span) for span in conversation.spans if span.entity_id in entities)
    return max(mentions, key=len, default=text).casefold() != text.casefold()


def _apply(edits: Edits, decision: Decision) -> Edits:
    if decision.action == "approve":
        return replace(edits, approved=(*edits.approved, *decision.settles))
    edits = replace(edits, approved=())  # an approval covers only what the reviewer saw
    marked = tuple(value for value in edits.marked if value.text != decision.text)
    harmless = tuple(text for text in edits.harmless if text != decision.text)
    match decision.action:
        case "mark":
            return replace(
                edits, marked=(*marked, Value(decision.text, decision.label or "other_pii")), harmless=harmless
            )
        case "harmless" | "harmless-everywhere":
            return replace(edits, marked=marked, harmless=(*harmless, decision.text))
        case "regenerate":
            return replace(edits, redraws=edits.redraws + 1)
        case "pull-back":
            return replace(edits, pulled_back=True)
        case _:
            return replace(edits, dropped=True)
