"""The run folder: where each file lives, and what is in it."""

import hmac
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock

from pii_trace.config import Config
from pii_trace.errors import UsageError
from pii_trace.files import read_json, read_lines
from pii_trace.outcomes import Audit, Draft, Outcome
from pii_trace.summary import Summary
from pii_trace.tally import ShardTally

FORMAT_VERSION = 1

ShardFile = Literal["source", "annotated", "paraphrased", "sightings", "audits", "outcomes", "tally"]


@dataclass(frozen=True)
class Run:
    root: Path

    @property
    def private(self) -> Path:
        return self.root / "private"

    @property
    def release(self) -> Path:
        return self.root / "release"

    @property
    def unfinished(self) -> Path:
        """A file that exists from the start of a build until its release is written."""
        return self.private / "unfinished"

    @cached_property
    def config(self) -> Config:
        return Config.model_validate_json((self.private / "config.json").read_bytes())

    @cached_property
    def secret(self) -> bytes:
        return (self.private / "secret").read_bytes()

    def digest(self, *parts: object) -> bytes:
        """A keyed hash: repeatable within this run, and meaningless without its secret."""
        return hmac.digest(self.secret, "\0".join(map(str, parts)).encode(), "sha256")

    def lock(self) -> FileLock:
        """Held by whatever writes shards or the release. The system frees it when its process dies."""
        return FileLock(self.private / "lock")

    def summary(self) -> Summary:
        return Summary.model_validate_json((self.root / "summary.json").read_bytes())

    def shards(self) -> list[int]:
        return sorted(int(path.parent.name) for path in self.private.glob("shards/*/source.jsonl"))

    def path(self, shard: int, name: ShardFile) -> Path:
        return self.private / "shards" / f"{shard:06}" / f"{name}.jsonl"

    def drafts_path(self, shard: int) -> Path:
        return self.path(shard, "paraphrased" if self.config.paraphraser else "annotated")

    def drafts(self, shard: int) -> Iterator[Draft]:
        return read_lines(self.drafts_path(shard), Draft)

    def outcomes(self, shard: int) -> Iterator[Outcome]:
        """In the order of the shard's drafts."""
        return read_lines(self.path(shard, "outcomes"), Outcome)

    def audits(self, shard: int) -> dict[str, Audit]:
        path = self.path(shard, "audits")
        return {audit.key: audit for audit in read_lines(path, Audit)} if path.exists() else {}

    def tally(self, shard: int) -> ShardTally:
        return read_json(self.path(shard, "tally"), ShardTally)


def open_run(root: Path) -> Run:
    """Open a run folder that `build` made."""
    run = Run(root.resolve())
    if not (run.private / "config.json").exists():
        raise UsageError(f"{root} is not a run folder, or its private folder was removed.")
    if (run.private / "version").read_text() != str(FORMAT_VERSION):
        raise UsageError(f"{root} was made by a newer pii-trace. Upgrade to open it.")
    return run
