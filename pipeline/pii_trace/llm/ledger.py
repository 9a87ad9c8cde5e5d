"""The record of every paid call of a run."""

import os
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from uuid import uuid4

from pydantic import ValidationError

from pii_trace.files import adapter, to_json, write_lines
from pii_trace.llm.cost import total
from pii_trace.summary import Usage


@dataclass(frozen=True, slots=True)
class Entry:
    model: str
    usage: Usage


class Ledger:
    """Each process appends to a file of its own, so none needs a lock on shared storage."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._own = f"{uuid4().hex}.jsonl"
        self._read: dict[str, tuple[int, dict[str, Usage]]] = {}  # by file: the bytes read so far, and their sums
        self._lock = threading.Lock()

    def record(self, model: str, usage: Usage) -> None:
        if self.folder is None:
            with self._lock:
                _add(self._read.setdefault(self._own, (0, {}))[1], Entry(model, usage))
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / self._own).open("ab") as file:
            file.write(to_json(Entry(model, usage)) + b"\n")

    def record_once(self, name: str, model: str, usage: Usage) -> None:
        """A charge that counts once however often it is recorded, as a batch's may be after a crash."""
        if self.folder is None:
            self.record(model, usage)
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_lines(self.folder / f"{name}.jsonl", [Entry(model, usage)])

    def totals(self) -> dict[str, Usage]:
        """By model. Only lines that are new since the last call are read."""
        with self._lock:
            if self.folder is not None:
                self._read = {path.name: self._catch_up(path) for path in self.folder.glob("*.jsonl")}
            by_model = defaultdict(list)
            for _, sums in self._read.values():
                for model, usage in sums.items():
                    by_model[model].append(usage)
        return {model: total(by_model[model]) for model in sorted(by_model)}

    def _catch_up(self, path: Path) -> tuple[int, dict[str, Usage]]:
        offset, sums = self._read.get(path.name, (0, {}))
        with path.open("rb") as file:
            file.seek(offset)
            for line in file:
                if not line.endswith(b"\n"):  # still being written, or cut off by a crash
                    break
                offset += len(line)
                with suppress(ValidationError):
                    _add(sums, adapter(Entry).validate_json(line))
        return offset, sums


def _add(sums: dict[str, Usage], entry: Entry) -> None:
    sums[entry.model] = total([sums.get(entry.model, Usage()), entry.usage])


def usage(folder: Path | None) -> dict[str, Usage]:
    """The calls, tokens and cost of a run so far, by model, over all its processes and restarts."""
    return ledger_in(folder).totals()


def ledger_in(folder: Path | None) -> Ledger:
    """This process's one ledger for a folder. Without a folder, it is kept in memory."""
    return _ledger(folder and folder.absolute() / "ledger", os.getpid())


@cache
def _ledger(folder: Path | None, pid: int) -> Ledger:
    return Ledger(folder)
