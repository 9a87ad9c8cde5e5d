"""What each shard gives to the release. It is kept, so that a review decision reads one shard again and not all."""

import shutil
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import IO

from pydantic import ConfigDict, with_config

from pii_trace.files import adapter, replacing, to_json
from pii_trace.release.links import pack
from pii_trace.release.manifest import describe_file
from pii_trace.release.splits import Member
from pii_trace.release.statistics import Statistics, stratum_of
from pii_trace.store import Run

VERSION = version("pii-trace")


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True)
class Part:
    """A part's file has a line that says what it was made from, then this, then the released rows."""

    members: list[Member] = field(default_factory=list)
    row_sizes: dict[str, int] = field(default_factory=dict)  # in bytes, by key, in the order of the rows
    statistics: Statistics = field(default_factory=Statistics)


def copy_part(run: Run, shard: int, spool: IO[bytes]) -> Part:
    """Append the shard's released rows to `spool`, as JSON."""
    outcomes = run.path(shard, "outcomes")
    path = outcomes.with_name("released.jsonl")
    # By content, not by date: a stale part would publish a row that was pulled back.
    basis = f'"{VERSION} {describe_file(outcomes).sha256}"\n'.encode()
    if not _starts_with(path, basis):
        _write_part(run, shard, path, basis)
    with path.open("rb") as file:
        file.seek(len(basis))
        part = adapter(Part).validate_json(file.readline())
        shutil.copyfileobj(file, spool)
    return part


def _starts_with(path: Path, line: bytes) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as file:
        return file.readline() == line


def _write_part(run: Run, shard: int, path: Path, basis: bytes) -> None:
    part, rows = Part(), []
    for outcome in run.outcomes(shard):
        stratum = None
        if outcome.status == "released" and outcome.record:
            rows.append(to_json(outcome.record) + b"\n")
            part.row_sizes[outcome.key] = len(rows[-1])
            part.statistics.add(outcome.record)
            stratum = stratum_of(outcome.record)
        part.members.append(Member(outcome.key, pack(outcome.links), stratum))
    with replacing(path) as file:
        file.writelines([basis, to_json(part) + b"\n", *rows])
