"""Across the run: a distinctive value that is marked in one conversation is replaced in all of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from pii_trace.distinctive import KeyFinder, distinctive_key
from pii_trace.files import read_json, read_lines, to_json, write_bytes, write_lines
from pii_trace.outcomes import Draft
from pii_trace.records import Value
from pii_trace.review.decisions import load_decisions
from pii_trace.store import Run

# A name counts as a public figure's, marked by mistake, only on all of this evidence together.
PUBLIC_SIGHTINGS = 20  # conversations in which no annotator marked it
PUBLIC_RATIO = 20  # such conversations for each in which one did
PUBLIC_ZIPF = 2.5  # each of its words occurs in general text about once in three million words


@dataclass(frozen=True, slots=True)
class Known:
    key: str
    value: Value


@dataclass(frozen=True, slots=True)
class Sightings:
    """The known values that occur unmarked in each conversation of one shard."""

    index: str  # a digest of the index that was searched for
    found: dict[str, tuple[Value, ...]]


def index_values(run: Run) -> None:
    """Gather the distinctive values of all shards."""
    known: dict[str, bytes] = {}
    for shard in run.shards():
        for value in run.tally(shard).distinctive:
            if (key := distinctive_key(value)) and key not in known:
                known[key] = to_json(Known(key, value)) + b"\n"
    write_bytes(_index_path(run), b"".join(known[key] for key in sorted(known)))


def search_shard(run: Run, shard: int) -> None:
    digest = _index(run).digest
    if run.path(shard, "sightings").exists() and _read_sightings(run, shard).index == digest:
        return
    found = {draft.key: values for draft in run.drafts(shard) if (values := tuple(_search(run, draft)))}
    write_lines(run.path(shard, "sightings"), [Sightings(digest, found)])


def list_public_names(run: Run) -> None:
    """Find the names that should not spread: replacing them would put wrong labels into many records."""
    sighted = Counter(
        value
        for shard in run.shards()
        for values in _read_sightings(run, shard).found.values()
        for value in values
        if value.label == "private_person"
    )
    frequent = {distinctive_key(value): value for value, count in sighted.items() if count >= PUBLIC_SIGHTINGS}
    public = []
    if frequent:
        decisions = load_decisions(run)
        reviewed = {distinctive_key(value) for key in decisions.decided for value in decisions.edits_for(key).marked}
        keys = (distinctive_key(value) for shard in run.shards() for value in run.tally(shard).distinctive)
        marked = Counter(key for key in keys if key in frequent)
        public = [
            value
            for key, value in frequent.items()
            if key not in reviewed and sighted[value] >= PUBLIC_RATIO * marked[key] and _well_known(value.text)
        ]
    write_lines(run.private / "public-names.jsonl", sorted(public))


def public_names(run: Run) -> set[Value]:
    path = run.private / "public-names.jsonl"
    return set(read_lines(path, Value)) if path.exists() else set()


def known_in_shard(run: Run, shard: int) -> dict[str, tuple[Value, ...]]:
    """By record, what the shard's last search found."""
    if not run.path(shard, "sightings").exists():
        return {}
    public = public_names(run)
    found = _read_sightings(run, shard).found
    return {key: tuple(value for value in values if value not in public) for key, values in found.items()}


def known_in(run: Run, draft: Draft) -> tuple[Value, ...]:
    public = public_names(run)
    return tuple(value for value in _search(run, draft) if value not in public) if _index_path(run).exists() else ()


def foreign(known: Sequence[Value], own: Sequence[Value]) -> list[Value]:
    """The known values that a record does not mark by itself."""
    own_keys = set(map(distinctive_key, own)) if known else set()
    return [value for value in known if distinctive_key(value) not in own_keys]


def _search(run: Run, draft: Draft) -> Iterator[Value]:
    index = _index(run)
    keys = {key for turn in draft.working.turns for key, _, _ in index.finder.find(turn.text)}
    if keys:
        keys.difference_update(map(distinctive_key, set(draft.working.values())))
    return (index.values[key] for key in sorted(keys))


def _well_known(name: str) -> bool:
    from wordfreq import zipf_frequency

    languages = ("en", "de", "fr", "es", "ru", "el", "ar", "he", "hi")
    return any(all(zipf_frequency(word, each) >= PUBLIC_ZIPF for word in name.split()) for each in languages)


def _read_sightings(run: Run, shard: int) -> Sightings:
    return read_json(run.path(shard, "sightings"), Sightings)


@dataclass(frozen=True)
class _Index:
    digest: str
    values: dict[str, Value]
    finder: KeyFinder


def _index_path(run: Run) -> Path:
    return run.private / "known.jsonl"


def _index(run: Run) -> _Index:
    status = _index_path(run).stat()
    return _load_index(_index_path(run), (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1)
def _load_index(path: Path, _version: object) -> _Index:
    values = {known.key: known.value for known in read_lines(path, Known)}
    return _Index(sha256(path.read_bytes()).hexdigest(), values, KeyFinder(values))
