"""Write a run's released rows, card and manifest, and put them in place at once."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_json as dict_to_json

from pii_trace import llm
from pii_trace.batching import batched_by_size
from pii_trace.files import adapter, to_json, write_bytes
from pii_trace.intake import inputs_of
from pii_trace.records import Released
from pii_trace.release.card import render_card
from pii_trace.release.manifest import (
    CARD,
    MANIFEST,
    Manifest,
    Models,
    Splitting,
    describe_file,
    public_name,
    versions,
)
from pii_trace.release.paired import paired
from pii_trace.release.parquet import PAIRED_SCHEMA, SCHEMA, write_parquet
from pii_trace.release.parts import copy_part
from pii_trace.release.settings import SPLITS, Split
from pii_trace.release.splits import Assignment, Member, assign
from pii_trace.release.statistics import Statistics
from pii_trace.store import Run
from pii_trace.summary import Summary

SHARD_BYTES = 256 << 20  # before compression


class _Place(NamedTuple):
    """Where a row lies in the spool file. Only this much of it stays in memory."""

    key: str
    offset: int
    size: int


class _Dealt(BaseModel):
    """Every row that was ever released, so that none changes its split."""

    shares: dict[Split, float]
    splits: dict[str, Split]


def write_release(run: Run, summary: Summary) -> dict[str, int]:
    """Returns the number of rows in each split that has any."""
    settings = run.config.release
    with _staged(run) as folder, TemporaryFile(dir=run.private) as spool:
        members, places, statistics = _collect(run, spool)
        assignment = _assign_for_good(run, members)
        sizes = {}
        for split in SPLITS:
            if rows := [place for place in places if assignment.splits[place.key] == split]:
                sizes[split] = len(rows)
                _write_split(folder, split, rows, spool, settings.pii_trace_layout)

        manifest = _manifest(run, summary, assignment, sizes, statistics)
        write_bytes(folder / CARD, render_card(manifest, settings).encode())
        paths = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
        manifest.files = {path: describe_file(folder / path) for path in paths}
        write_bytes(folder / MANIFEST, manifest.model_dump_json(indent=2).encode() + b"\n")
    return dict(sizes.items())


@contextmanager
def _staged(run: Run) -> Iterator[Path]:
    """A folder that becomes the release only when it is complete. The next call clears what a crash left."""
    staging = run.private / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    (staging / "new").mkdir(parents=True)
    try:
        yield staging / "new"
        if run.release.exists():
            run.release.rename(staging / "old")
        (staging / "new").rename(run.release)
    finally:
        if (staging / "old").exists() and not run.release.exists():
            (staging / "old").rename(run.release)
        shutil.rmtree(staging, ignore_errors=True)


def _collect(run: Run, spool: IO[bytes]) -> tuple[list[Member], list[_Place], Statistics]:
    members, places, statistics, offset = [], [], Statistics(), 0
    for shard in run.shards():
        part = copy_part(run, shard, spool)
        members += part.members
        statistics.merge(part.statistics)
        for key, size in part.row_sizes.items():
            places.append(_Place(key, offset, size))
            offset += size
    spool.flush()
    # Keys are keyed hashes, so their order says nothing of the source's.
    members.sort(key=attrgetter("key"))
    places.sort(key=attrgetter("key"))
    statistics.sort()
    return members, places, statistics


def _assign_for_good(run: Run, members: list[Member]) -> Assignment:
    path, shares = run.private / "splits.json", run.config.release.shares
    earlier = _Dealt.model_validate_json(path.read_bytes()) if path.exists() else None
    # Asking for other sizes is the one way to deal afresh.
    assignment = assign(members, shares, earlier.splits if earlier and earlier.shares == shares else {})
    write_bytes(path, to_json(_Dealt.model_construct(shares=shares, splits=assignment.splits)))
    return assignment


def _write_split(folder: Path, split: Split, places: list[_Place], spool: IO[bytes], also_paired: bool) -> None:
    def read(place: _Place) -> bytes:
        return os.pread(spool.fileno(), place.size, place.offset)

    shards = list(batched_by_size(places, lambda place: place.size, SHARD_BYTES))
    for number, shard in enumerate(shards):
        name = f"{split}-{number:05}-of-{len(shards):05}.parquet"
        write_parquet(folder / "data" / name, SCHEMA, map(read, shard))
        if also_paired:
            rows = map(adapter(Released).validate_json, map(read, shard))
            write_parquet(folder / "pii-trace" / name, PAIRED_SCHEMA, (dict_to_json(paired(row)) for row in rows))


def _manifest(
    run: Run, summary: Summary, assignment: Assignment, sizes: dict[Split, int], statistics: Statistics
) -> Manifest:
    config = run.config
    roles = {"annotate": config.annotators, "paraphrase": [config.paraphraser or ""], "audit": [config.audited_by]}
    prompted = [role for role, names in roles.items() if any(map(llm.is_llm, names))]
    # The user's own prompts may have been edited since the build, which noted their hashes.
    hashes = inputs_of(run).prompts if config.llm.prompts else llm.prompt_hashes(config.llm)
    return Manifest(
        format_version=1,
        versions=versions(),
        license=config.release.license,
        models=Models(
            annotators=[public_name(name) for name in config.annotators],
            paraphraser=config.paraphraser and public_name(config.paraphraser),
            auditor=public_name(config.audited_by),
        ),
        prompts={role: hashes[role] for role in prompted},
        realistic_values=config.realistic_values,
        audit=summary.audit.model_copy(update={"auditor": public_name(summary.audit.auditor)}),
        splitting=Splitting(
            sizes=sizes,
            targets=assignment.targets,
            common_ties=assignment.common_ties,
            crossing_ties=assignment.crossing_ties,
        ),
        statistics=statistics,
    )
