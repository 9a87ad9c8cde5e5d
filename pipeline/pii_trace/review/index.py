"""Where each record is, and one short row about it, so that a large run can be listed without holding its text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.files import adapter, stamp
from pii_trace.outcomes import Draft, Outcome, Reason, Status
from pii_trace.records import Label
from pii_trace.store import Run

PREVIEW_CHARACTERS = 100
KEY_WITHIN_BYTES = 80  # an outcome's line starts with its key


class Place(NamedTuple):
    id: str
    shard: int
    line: int  # among the shard's drafts and its outcomes alike


class Row(NamedTuple):
    id: str
    shard: int
    line: int
    status: Status
    reasons: tuple[Reason, ...]
    labels: tuple[Label, ...]  # of its spans and of its findings
    language: str
    preview: str


@dataclass
class _Shard:
    """One version of a shard's outcomes. It is read only as far as it is asked about."""

    number: int
    path: Path
    stamp: object
    last_search: tuple[str, list[str]] | None = None

    @cached_property
    def lines(self) -> dict[str, int]:
        with self.path.open("rb") as file:
            starts = (from_json(line[:KEY_WITHIN_BYTES], allow_partial=True) for line in file)
            return {start["key"]: number for number, start in enumerate(starts)}

    @cached_property
    def rows(self) -> list[Row]:
        with self.path.open("rb") as file:
            return [row_of(line, self.number, number) for number, line in enumerate(file)]

    def containing(self, text: str) -> list[str]:
        if not self.last_search or self.last_search[0] != text:
            self.last_search = text, list(_search(self.path, text))
        return self.last_search[1]


class Index:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._written: object = None
        self._shards: dict[int, _Shard] = {}

    def catch_up(self) -> None:
        """Forget the shards that were rewritten since the last call."""
        # Every update ends by writing this file, so one look at it saves a look at each shard.
        written = None if self._run.unfinished.exists() else stamp(self._run.private / "applied")
        if written and written == self._written:
            return
        for number in self._run.shards():
            path, known = self._run.path(number, "outcomes"), self._shards.get(number)
            if path.exists() and (not known or known.stamp != stamp(path)):
                self._shards[number] = _Shard(number, path, stamp(path))
        self._written = written

    def rows(self) -> list[Row]:
        """In the run's order."""
        return [row for number in sorted(self._shards) for row in self._shards[number].rows]

    def find(self, start: str) -> Place:
        """The one record whose id is this, or starts with it."""
        for shard in self._shards.values():
            if start in shard.lines:
                return Place(start, shard.number, shard.lines[start])
        matches = [
            Place(id, shard.number, line)
            for shard in self._shards.values()
            for id, line in shard.lines.items()
            if start and id.startswith(start)
        ]
        if len(matches) != 1:
            raise UsageError(f"{'More than one' if matches else 'No'} record's id starts with {start[:64]!r}.")
        return matches[0]

    def draft(self, place: Place) -> Draft:
        return _read_line(self._run.drafts_path(place.shard), place, Draft)

    def outcome(self, place: Place) -> Outcome:
        return _read_line(self._run.path(place.shard, "outcomes"), place, Outcome)

    def containing(self, text: str) -> set[str]:
        """The ids of the records whose result holds this text, in any case."""
        return {id for shard in self._shards.values() for id in shard.containing(text)}


def row_of(line: bytes, shard: int, number: int) -> Row:
    """Sum up an outcome's JSON. Building the typed record first would take several times as long."""
    outcome: dict[str, Any] = from_json(line, cache_strings="keys")
    record, findings = outcome.get("record", {}), outcome.get("findings", ())
    quotes = (finding["text"] for finding in findings if "text" in finding)
    opening = (turn["text"] for turn in record.get("turns", ()) if turn["role"] == "user")
    labels = {each["label"] for each in (*record.get("spans", ()), *findings) if "label" in each}
    return Row(
        outcome["key"],
        shard,
        number,
        outcome["status"],
        tuple(dict.fromkeys(finding["reason"] for finding in findings)),
        tuple(sorted(labels)),
        record.get("language", "und"),
        (next(quotes, "") or next(opening, ""))[:PREVIEW_CHARACTERS],
    )


def _read_line[Keyed: (Draft, Outcome)](path: Path, place: Place, kind: type[Keyed]) -> Keyed:
    with path.open("rb") as file:
        line = next(islice(file, place.line, None), None)
    found = adapter(kind).validate_json(line) if line else None
    if found is None or found.key != place.id:
        raise PiiTraceError("A build is rewriting this record. Try again when it has finished.")
    return found


def _search(path: Path, text: str) -> Iterator[str]:
    needle = text.casefold()
    escaped = json.dumps(needle, ensure_ascii=False)[1:-1]
    with path.open("rb") as file:
        for line in file:
            # The raw line rules most records out; a hit may still be in a field name or a source value.
            if escaped in line.decode().casefold():
                outcome = from_json(line)
                if any(needle in turn["text"].casefold() for turn in outcome.get("record", {}).get("turns", ())):
                    yield outcome["key"]
