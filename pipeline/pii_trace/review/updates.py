"""Bring the release up to date with the decisions, now or in the background."""

import subprocess
import sys
from dataclasses import dataclass
from threading import Event, Thread
from typing import Literal

from pii_trace.review.decisions import load_decisions
from pii_trace.store import Run

QUIET_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class ReleaseState:
    state: Literal["current", "updating", "failed", "unfinished"]
    applied: int
    decisions: int
    error: str = ""


def applied_version(run: Run) -> int:
    """How many decisions the stored records and the release reflect."""
    path = run.private / "applied"
    return int(path.read_text()) if path.exists() else 0


def is_stale(run: Run) -> bool:
    return applied_version(run) != load_decisions(run).version


class Updater:
    """Updates the release whenever it is nudged, and once more on leaving its `with` block."""

    def __init__(self, run: Run) -> None:
        self.error = ""
        self._run = run
        self._nudged, self._leaving = Event(), Event()
        self._thread = Thread(target=self._work, daemon=True)

    def __enter__(self) -> Updater:
        self._thread.start()
        self.nudge()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._nudged.set()
        self._thread.join()

    def nudge(self) -> None:
        self._nudged.set()

    def state(self, decisions: int) -> ReleaseState:
        applied = applied_version(self._run)
        if self._run.unfinished.exists():
            return ReleaseState("unfinished", applied, decisions)
        if applied == decisions:
            return ReleaseState("current", applied, decisions)
        if self.error:
            return ReleaseState("failed", applied, decisions, self.error)
        self.nudge()  # the decision may be that of another process, which was killed
        return ReleaseState("updating", applied, decisions)

    def _work(self) -> None:
        last = False
        while not last:
            self._nudged.wait()
            self._leaving.wait(QUIET_SECONDS)  # so that a burst of decisions costs one update
            self._nudged.clear()
            last = self._leaving.is_set()
            self.error = self._update() if is_stale(self._run) else ""

    def _update(self) -> str:
        # A process of its own keeps the page quick meanwhile, and its own session keeps Ctrl-C from cutting it short.
        main = "from pii_trace.cli import main; main()"
        command = [sys.executable, "-P", "-c", main, "queue", "apply", str(self._run.root)]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, start_new_session=True)
        errors = [line.removeprefix("Error: ") for line in done.stderr.splitlines() if line.startswith("Error: ")]
        return "" if done.returncode == 0 else next(iter(errors), f"It ended with status {done.returncode}.")
