"""One short row for each record, so that a large run can be listed and filtered without holding its text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from pydantic_core import from_json

from pii_trace.errors import PiiTraceError
from pii_trace.files import adapter
from pii_trace.outcomes import Draft, Outcome, Reason, Status
from pii_trace.records import Label
from pii_trace.store import Run

PREVIEW_CHARACTERS = 100

Keyed = TypeVar("Keyed", bound=Draft | Outcome)


class Row(NamedTuple):
    id: str
    shard: int
    line: int  # among the shard's drafts and its outcomes alike
    status: Status
    reasons: tuple[Reason, ...]
    labels: tuple[Label, ...]  # of its spans and of its findings
    language: str
    preview: str


class Stamp(NamedTuple):
    """Shard files are replaced whole, so this changes whenever their content does."""

    inode: int
    modified: int
    size: int


@dataclass
class Index:
    run: Run
    rows: dict[str, Row] = field(default_factory=dict)  # by id, in the run's order
    _written: Stamp | None = None
    _shards: dict[int, tuple[Stamp, list[Row]]] = field(default_factory=dict)
    _searched: dict[int, tuple[Stamp, str, list[str]]] = field(default_factory=dict)

    def catch_up(self) -> None:
        """Read the shards that were rewritten since the last call."""
        # Every update ends by writing this file, so one look at it saves a look at each shard.
        written = None if self.run.unfinished.exists() else _stamp(self.run.private / "applied")
        if written and written == self._written:
            return
        paths = {shard: self.run.path(shard, "outcomes") for shard in self.run.shards()}
        stamps = {shard: _stamp(path) for shard, path in paths.items() if path.exists()}
        known = {shard: stamp for shard, (stamp, _) in self._shards.items()}
        self._shards = {
            shard: self._shards[shard] if known.get(shard) == stamp else (stamp, _read_rows(paths[shard], shard))
            for shard, stamp in stamps.items()
        }
        self.rows = {row.id: row for _, rows in self._shards.values() for row in rows}
        self._written = written

    def draft(self, row: Row) -> Draft:
        return _read_line(self.run.drafts_path(row.shard), row, Draft)

    def outcome(self, row: Row) -> Outcome:
        return _read_line(self.run.path(row.shard, "outcomes"), row, Outcome)

    def containing(self, text: str) -> set[str]:
        """The ids of the records whose result holds this text, in any case."""
        for shard, (stamp, _) in self._shards.items():
            if self._searched.get(shard, ())[:2] != (stamp, text):
                self._searched[shard] = (stamp, text, list(_search(self.run.path(shard, "outcomes"), text)))
        return {key for shard in self._shards for key in self._searched[shard][2]}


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


def _stamp(path: Path) -> Stamp:
    stat = path.stat()
    return Stamp(stat.st_ino, stat.st_mtime_ns, stat.st_size)


def _read_rows(path: Path, shard: int) -> list[Row]:
    with path.open("rb") as file:
        return [row_of(line, shard, number) for number, line in enumerate(file)]


def _read_line(path: Path, row: Row, kind: type[Keyed]) -> Keyed:
    with path.open("rb") as file:
        line = next(islice(file, row.line, None), None)
    found: Keyed | None = adapter(cast(type, kind)).validate_json(line) if line else None
    if found is None or found.key != row.id:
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
