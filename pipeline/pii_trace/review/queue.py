"""The review queue: list a run's records, show one, and decide on it."""

import getpass
from collections.abc import Sequence
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from pii_trace.errors import UsageError
from pii_trace.files import to_json
from pii_trace.finish import finish
from pii_trace.known import known_in_shard
from pii_trace.outcomes import Draft, Edits, Outcome
from pii_trace.records import LABELS, Label
from pii_trace.refresh import refresh
from pii_trace.review.choices import Action
from pii_trace.review.decisions import ConflictError, Decision, load_decisions
from pii_trace.review.index import Index, Row, row_of
from pii_trace.review.listing import Filter, Listing, list_rows
from pii_trace.review.selection import Selection, text_to_leave, text_to_mark
from pii_trace.review.updates import applied_version, is_stale
from pii_trace.review.view import RecordView, open_actions, view_of
from pii_trace.store import Run, open_run

ON_TEXT: tuple[Action, ...] = ("mark", "harmless", "harmless-everywhere")
HELD = Filter()


class _Rebuilt(NamedTuple):
    """A record with decisions that its shard does not have yet."""

    draft: Draft
    edits: Edits
    outcome: Outcome
    row: Row


class Queue:
    """Answers with every saved decision in effect, even those that have yet to reach the release. Thread-safe."""

    def __init__(self, run: Run, who: str | None = None) -> None:
        self.run = run
        self.who = who or getpass.getuser()
        self._decisions = load_decisions(run)
        self._index = Index(run)
        self._applied = 0
        self._rebuilt: dict[str, _Rebuilt] = {}
        self._lock = RLock()

    def version(self) -> int:
        """How many decisions have been made on this run, by anyone."""
        with self._lock:
            self._decisions.catch_up()
            return self._decisions.version

    def list(self, wanted: Filter = HELD, offset: int = 0, limit: int | None = None) -> Listing:
        with self._lock:
            self._catch_up()
            stored = self._index.rows
            ahead = {each.key for each in self._unapplied()}.union(self._rebuilt)
            rows = stored | {key: self._rebuild(stored[key]).row for key in ahead if key in stored}
            found = self._index.containing(wanted.search) if wanted.search else ()
            page = slice(offset, None if limit is None else offset + limit)
            return list_rows([*rows.values()], set(self._decisions.decided), found, wanted, page)

    def show(self, id: str) -> RecordView:
        """Any start of an id will do, if no other record's starts alike."""
        with self._lock:
            row, draft, outcome = self._open(id)
            edits, history = self._decisions.edits_on(draft), self._decisions.standing(row.id)
            return view_of(draft, outcome, edits, history, self._version_of(outcome))

    def decide(
        self,
        id: str,
        action: Action,
        target: Selection | str | None = None,
        label: Label | None = None,
        if_version: str | None = None,
    ) -> RecordView:
        """Save a decision and return the record rebuilt with it. `if_version` is the version that was looked at."""
        if (action in ON_TEXT) != (target is not None):
            raise UsageError(
                f"'{action}' needs the text that it is about." if target is None else f"'{action}' takes no text."
            )
        if (action == "mark") != (label is not None):
            raise UsageError("'mark' needs a label." if label is None else f"'{action}' takes no label.")
        if label is not None and label not in LABELS:
            raise UsageError(f"{label!r} is not a label. The labels are {', '.join(LABELS)}.")
        with self._lock:
            row, draft, outcome = self._open(id)
            seen = self._decisions.version_of(row.id)
            if if_version is not None and if_version != self._version_of(outcome):
                raise ConflictError("This record has changed since you looked at it. Nothing was saved.")
            if action not in open_actions(outcome, self._decisions.standing(row.id)):
                raise UsageError(_refusal(action, outcome))
            text_of = text_to_mark if action == "mark" else text_to_leave
            text = "" if target is None else text_of(target, draft, outcome)
            shown = tuple((finding.reason, finding.text) for finding in outcome.findings if action == "approve")
            self._decisions.add(Decision(row.id, action, self.who, text, label, shown), seen)
            return self.show(row.id)

    def decide_and_apply(
        self,
        ids: str | Sequence[str],
        action: Action,
        text: str | None = None,
        label: Label | None = None,
        if_version: str | None = None,
    ) -> Sequence[RecordView]:
        """Make one decision on each record, then update the release. A refusal leaves the later ones undecided."""
        keys = dict.fromkeys(self.show(id).id for id in ([ids] if isinstance(ids, str) else ids))
        try:
            for key in keys:
                self.decide(key, action, text, label, if_version)
        finally:
            if is_stale(self.run):
                refresh(self.run)
        return [self.show(key) for key in keys]

    def _catch_up(self) -> None:
        # In this order: an update writes the shards first, and says what it applied last.
        applied = applied_version(self.run)
        self._decisions.catch_up()
        self._index.catch_up()
        if applied != self._applied:
            self._applied, self._rebuilt = applied, {}

    def _unapplied(self) -> Sequence[Decision]:
        return self._decisions.entries[self._applied :]

    def _open(self, id: str) -> tuple[Row, Draft, Outcome]:
        self._catch_up()
        rows = self._index.rows
        matches = [id] if id in rows else [key for key in rows if id and key.startswith(id)]
        if len(matches) != 1:
            raise UsageError(f"{'More than one' if matches else 'No'} record's id starts with {id[:64]!r}.")
        row = rows[matches[0]]
        # "Harmless everywhere", or its undoing, can bear on any record.
        behind = any(each.key == row.id or each.action in ("harmless-everywhere", "undo") for each in self._unapplied())
        return row, self._index.draft(row), self._rebuild(row).outcome if behind else self._index.outcome(row)

    def _rebuild(self, row: Row) -> _Rebuilt:
        earlier = self._rebuilt.get(row.id)
        draft = earlier.draft if earlier else self._index.draft(row)
        edits = self._decisions.edits_on(draft)
        if not earlier or earlier.edits != edits:
            audit, known = self.run.audits(row.shard).get(row.id), known_in_shard(self.run, row.shard).get(row.id, ())
            outcome = finish(self.run, draft, edits, audit, known)
            self._rebuilt[row.id] = _Rebuilt(draft, edits, outcome, row_of(to_json(outcome), row.shard, row.line))
        return self._rebuilt[row.id]

    def _version_of(self, outcome: Outcome) -> str:
        """It covers the text and findings too, which a build or a mark on another record can change."""
        content = self.run.digest(outcome.status, outcome.record, outcome.findings)
        return f"{self._decisions.version_of(outcome.key)}-{content.hex()[:8]}"


def open_queue(root: Path | str, who: str | None = None) -> Queue:
    """The queue of a run folder. Decisions are saved under `who`, or else under the login name."""
    return Queue(open_run(Path(root)), who)


def _refusal(action: Action, outcome: Outcome) -> str:
    if action == "undo":
        return "This record has no decision to undo."
    if action == "approve" and outcome.status == "held":
        return "This record fails a check that no approval can settle. Edit it until it passes, or drop it."
    return f"'{action}' does not apply to a record that is {outcome.status}."
