"""Re-check a release folder with nothing else at hand."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import pyarrow as pa
from pydantic import ValidationError

from pii_trace.files import adapter
from pii_trace.gates.spans import repeat_consistency, span_match
from pii_trace.outcomes import EXPLANATIONS
from pii_trace.records import Released, Value
from pii_trace.release.manifest import CARD, MANIFEST, Manifest, describe_file, read_manifest
from pii_trace.release.paired import paired
from pii_trace.release.parquet import PAIRED_SCHEMA, SCHEMA, read_parquet, schema_of
from pii_trace.release.statistics import Statistics

# What git, the Hub's client and the Finder put in a copy.
PASSED_OVER = {".git", ".gitattributes", ".cache", ".DS_Store"}


@dataclass(frozen=True, slots=True)
class Verification:
    manifest: Manifest
    problems: tuple[str, ...]  # each names a file and a row, and quotes no text
    unlisted: tuple[str, ...]  # files in the folder that the manifest does not list

    @property
    def ok(self) -> bool:
        return not self.problems and not self.unlisted


def verify(release: Path | str) -> Verification:
    """Check the hashes, the schema, every offset, the consistency of entities, and the manifest's counts."""
    release = Path(release)
    manifest = read_manifest(release)
    problems = [*_file_problems(release, manifest), *_row_problems(release, manifest)]
    present = (path.relative_to(release) for path in release.rglob("*") if not path.is_dir())
    names = {path.as_posix() for path in present if not PASSED_OVER & {path.parts[0], path.name}}
    return Verification(manifest, tuple(problems), tuple(sorted(names - {MANIFEST, *manifest.files})))


def _file_problems(release: Path, manifest: Manifest) -> Iterator[str]:
    if CARD not in manifest.files:
        yield f"{MANIFEST}: It lists no {CARD}."
    for name, listed in manifest.files.items():
        if not (release / name).is_file():
            yield f"{name}: The file is missing."
        elif describe_file(release / name) != listed:
            yield f"{name}: The file does not match its hash."


def _row_problems(release: Path, manifest: Manifest) -> Iterator[str]:
    statistics, ids, paired_names = Statistics(), set[str](), set(manifest.shards("pii-trace"))
    sizes: Counter[str] = Counter()
    all_read = True
    for name, split in manifest.shards().items():
        paired_name = name.replace("data/", "pii-trace/")
        paired_path = release / paired_name if paired_name in paired_names else None
        paired_names.discard(paired_name)
        before = statistics.conversations
        try:
            yield from _shard_problems(release / name, paired_path, statistics, ids)
        except FileNotFoundError:  # reported with the hashes
            all_read = False
        except pa.ArrowException, OSError, UnicodeError:
            all_read = False
            yield f"{name}{f' or {paired_name}' if paired_path else ''}: The file cannot be read as Parquet."
        sizes[split] += statistics.conversations - before
    for name in sorted(paired_names):
        yield f"{name}: It has no counterpart under data/."
    if all_read and dict(sizes) != manifest.splitting.sizes:
        yield f"{MANIFEST}: The sizes of the splits differ from the data's."
    elif all_read and statistics != manifest.statistics:
        yield f"{MANIFEST}: The statistics differ from the data's."


def _shard_problems(path: Path, paired_path: Path | None, statistics: Statistics, ids: set[str]) -> Iterator[str]:
    name = f"{path.parent.name}/{path.name}"
    if schema_of(path) != SCHEMA or (paired_path and schema_of(paired_path) != PAIRED_SCHEMA):
        yield f"{name}: The columns are not those of a release."
        return
    paired_rows = read_parquet(paired_path) if paired_path else ()
    for number, (fields, paired_row) in enumerate(zip_longest(read_parquet(path), paired_rows)):
        try:
            row = adapter(Released).validate_python(fields)
        except ValidationError:
            yield f"{name}, row {number}: A value is missing, or a role or label is unknown."
            continue
        faults = _faults(row)
        if row.id in ids:
            faults.append("Another row has the same id.")
        if paired_path and paired_row != paired(row):
            faults.append("Its copy in the PII-TRACE layout differs.")
        yield from (f"{name}, row {number}: {fault}" for fault in faults)
        ids.add(row.id)
        statistics.add(row)


def _faults(row: Released) -> list[str]:
    """Gates 1 and 2 once more. The third needs the source values, which a release does not have."""
    values = [Value(span.text, span.label) for span in row.spans]
    findings = span_match(row, [value.text for value in values]) or repeat_consistency(row, values)
    return list(dict.fromkeys(EXPLANATIONS[finding.reason] for finding in findings))
