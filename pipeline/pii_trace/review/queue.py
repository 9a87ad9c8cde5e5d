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
from pii_trace.refresh import refresh_if_behind
from pii_trace.review.choices import Action
from pii_trace.review.decisions import ConflictError, Decision, load_decisions
from pii_trace.review.index import Index, Place, Row, row_of
from pii_trace.review.listing import Filter, Listing, list_rows
from pii_trace.review.selection import Selection, text_to_leave, text_to_mark
from pii_trace.review.updates import applied_version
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
        self._who = who
        self._decisions = load_decisions(run)
        self._index = Index(run)
        self._applied = 0
        self._rebuilt: dict[str, _Rebuilt] = {}
        self._lock = RLock()

    @property
    def who(self) -> str:
        try:
            return self._who or getpass.getuser()
        except KeyError, OSError:  # as in a container whose user has only a number
            raise UsageError("You have no login name to save with decisions. Pass --who NAME.") from None

    def version(self) -> int:
        """How many decisions have been made on this run, by anyone."""
        with self._lock:
            self._decisions.catch_up()
            return self._decisions.version

    def list(self, wanted: Filter = HELD, offset: int = 0, limit: int | None = None) -> Listing:
        with self._lock:
            self._catch_up()
            ahead = {each.key for each in self._unapplied()}.union(self._rebuilt)
            rows = [
                self._rebuild(Place(row.id, row.shard, row.line)).row if row.id in ahead else row
                for row in self._index.rows()
            ]
            found = self._index.containing(wanted.search) if wanted.search else ()
            page = slice(offset, None if limit is None else offset + limit)
            return list_rows(rows, set(self._decisions.decided), found, wanted, page)

    def show(self, id: str) -> RecordView:
        """Any start of an id will do, if no other record's starts alike."""
        with self._lock:
            draft, outcome = self._open(id)
            edits, history = self._decisions.edits_on(draft), self._decisions.standing(draft.key)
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
        with self._lock:
            [key] = self._save([id], action, target, label, if_version)
            return self.show(key)

    def decide_and_apply(
        self,
        ids: str | Sequence[str],
        action: Action,
        text: str | None = None,
        label: Label | None = None,
        if_version: str | None = None,
    ) -> Sequence[RecordView]:
        """Make one decision on each record, then update the release. If one is refused, none is saved."""
        with self._lock:
            keys = self._save([ids] if isinstance(ids, str) else ids, action, text, label, if_version)
        refresh_if_behind(self.run)
        return [self.show(key) for key in keys]

    def _save(
        self,
        ids: Sequence[str],
        action: Action,
        target: Selection | str | None,
        label: Label | None,
        if_version: str | None,
    ) -> Sequence[str]:
        """Check the decision on every record before saving any. Returns their whole ids."""
        _check_arguments(action, target, label)
        seen, decisions = self.version(), {}
        for draft, outcome in map(self._open, ids):
            if if_version is not None and if_version != self._version_of(outcome):
                raise ConflictError("This record has changed since you looked at it. Nothing was saved.")
            try:
                decisions[draft.key] = self._decision_on(draft, outcome, action, target, label)
            except UsageError as refusal:
                if len(ids) == 1:
                    raise
                raise UsageError(f"{draft.key}: {refusal} Nothing was saved.") from None
        self._decisions.add([*decisions.values()], seen)
        return [*decisions]

    def _decision_on(
        self, draft: Draft, outcome: Outcome, action: Action, target: Selection | str | None, label: Label | None
    ) -> Decision:
        if action not in open_actions(outcome, self._decisions.standing(draft.key)):
            raise UsageError(_refusal(action, outcome))
        text_of = text_to_mark if action == "mark" else text_to_leave
        text = "" if target is None else text_of(target, draft, outcome)
        shown = tuple((finding.reason, finding.text) for finding in outcome.findings if action == "approve")
        return Decision(draft.key, action, self.who, text, label, shown)

    def _catch_up(self) -> None:
        # In this order: an update writes the shards first, and says what it applied last.
        applied = applied_version(self.run)
        self._decisions.catch_up()
        self._index.catch_up()
        if applied != self._applied:
            self._applied, self._rebuilt = applied, {}

    def _unapplied(self) -> Sequence[Decision]:
        return self._decisions.entries[self._applied :]

    def _open(self, id: str) -> tuple[Draft, Outcome]:
        self._catch_up()
        place = self._index.find(id)
        # "Harmless everywhere", or its undoing, can bear on any record.
        if any(each.key == place.id or each.action in ("harmless-everywhere", "undo") for each in self._unapplied()):
            rebuilt = self._rebuild(place)
            return rebuilt.draft, rebuilt.outcome
        return self._index.draft(place), self._index.outcome(place)

    def _rebuild(self, place: Place) -> _Rebuilt:
        key, shard, line = place
        earlier = self._rebuilt.get(key)
        draft = earlier.draft if earlier else self._index.draft(place)
        edits = self._decisions.edits_on(draft)
        if not earlier or earlier.edits != edits:
            audit, known = self.run.audits(shard).get(key), known_in_shard(self.run, shard).get(key, ())
            outcome = finish(self.run, draft, edits, audit, known)
            self._rebuilt[key] = _Rebuilt(draft, edits, outcome, row_of(to_json(outcome), shard, line))
        return self._rebuilt[key]

    def _version_of(self, outcome: Outcome) -> str:
        """It covers the text and findings too, which a build or a mark on another record can change."""
        content = self.run.digest(outcome.status, outcome.record, outcome.findings)
        return f"{self._decisions.version_of(outcome.key)}-{content.hex()[:8]}"


def open_queue(root: Path | str, who: str | None = None) -> Queue:
    """The queue of a run folder. Decisions are saved under `who`, or else under the login name."""
    return Queue(open_run(Path(root)), who)


def _check_arguments(action: Action, target: Selection | str | None, label: Label | None) -> None:
    if action in ON_TEXT and target is None:
        raise UsageError(f"'{action}' needs the text that it is about. Pass --text.")
    if action not in ON_TEXT and target is not None:
        raise UsageError(f"'{action}' takes no text.")
    if action != "mark" and label is not None:
        raise UsageError(f"'{action}' takes no label.")
    if action == "mark" and label not in LABELS:
        fault = "'mark' needs a label" if label is None else f"{label!r} is not a label"
        raise UsageError(f"{fault}. Pass --label with one of {', '.join(LABELS)}.")


def _refusal(action: Action, outcome: Outcome) -> str:
    if action == "undo":
        return "This record has no decision to undo."
    if action == "approve" and outcome.status == "held":
        return "This record fails a check that no approval can settle. Edit it until it passes, or drop it."
    return f"'{action}' does not apply to a record that is {outcome.status}."
