"""Across the run: a distinctive value that is marked in one conversation is replaced in all of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import file_digest
from itertools import chain
from pathlib import Path

from pii_trace.annotate.rules.harmless import is_harmless, is_public_site
from pii_trace.distinctive import ValueFinder, distinctive_key, other_orders
from pii_trace.files import read_json, read_lines, stamp, write_lines
from pii_trace.gates.encoded import encoded_blocks
from pii_trace.intake import intake_of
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
    value: Value
    key: str = ""  # its distinctive key, to seek it everywhere
    record: str = ""  # or the one record that it belongs to, whose dropped duplicate was labelled with it


@dataclass(frozen=True, slots=True)
class Sightings:
    """The known values that occur unmarked in each conversation of one shard."""

    index: str  # a digest of the index that was searched for
    found: dict[str, tuple[Value, ...]]


@dataclass(frozen=True)
class _Index:
    finder: ValueFinder
    by_record: dict[str, list[Value]]


def index_values(run: Run) -> None:
    """Gather the distinctive values of all shards."""
    seen: set[str] = set()

    def new_in(shard: int) -> list[Known]:
        values = {key: value for key, value in run.tally(shard).distinctive.items() if key not in seen}
        seen.update(values)
        return [Known(value, key) for key, value in values.items() if not _is_public_link(value)]

    twins = [Known(value, record=key) for key, values in intake_of(run).duplicate_labels.items() for value in values]
    write_lines(_index_path(run), chain(twins, chain.from_iterable(map(new_in, run.shards()))))


def search_shard(run: Run, shard: int) -> None:
    digest = _digest(_index_path(run), stamp(_index_path(run)))
    if run.path(shard, "sightings").exists() and _read_sightings(run, shard).index == digest:
        return
    index = _load(_index_path(run), digest)
    found = {draft.key: values for draft in run.drafts(shard) if (values := _search(index, draft))}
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
    public = [value for value, count in sighted.items() if count >= PUBLIC_SIGHTINGS and _may_be_public(run, value)]
    if public:
        decisions, marked = load_decisions(run), Counter[str | None]()
        reviewed = {distinctive_key(value) for key in decisions.decided for value in decisions.edits_for(key).marked}
        for shard in run.shards():
            marked.update(run.tally(shard).names)
        public = [
            value
            for value in public
            if (key := distinctive_key(value)) not in reviewed and sighted[value] >= PUBLIC_RATIO * marked[key]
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


def foreign(known: Sequence[Value], own: Sequence[Value]) -> tuple[Value, ...]:
    """The known values that a record does not mark by itself."""
    if not known:
        return ()
    own_keys = {distinctive_key(form) for value in set(own) for form in (value, *other_orders(value))} - {None}
    return tuple(value for value in known if distinctive_key(value) not in own_keys)


def _search(index: _Index, draft: Draft) -> tuple[Value, ...]:
    texts = [turn.text for turn in draft.working.turns]
    texts += [decoded for text in texts for _, _, decoded in encoded_blocks(text) if decoded]
    found = {value for text in texts for value, _, _ in index.finder.find(text)}
    return foreign(sorted(found.union(index.by_record.get(draft.key, ()))), draft.working.values())


def _is_public_link(value: Value) -> bool:
    return value.label == "private_url" and "/" in value.text and is_public_site(value.text.lower())


def _may_be_public(run: Run, name: Value) -> bool:
    """It is famous; or its words are well known, and a model has passed over it each time. Rules pass over any name."""
    if is_harmless(*name):
        return True
    if not run.config.has_model_annotator:
        return False
    from wordfreq import zipf_frequency

    languages = ("en", "de", "fr", "es", "ru", "el", "ar", "he", "hi")
    return any(all(zipf_frequency(word, each) >= PUBLIC_ZIPF for word in name.text.split()) for each in languages)


def _read_sightings(run: Run, shard: int) -> Sightings:
    return read_json(run.path(shard, "sightings"), Sightings)


def _index_path(run: Run) -> Path:
    return run.private / "known.jsonl"


@lru_cache(maxsize=1)
def _digest(path: Path, _version: object) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=1)
def _load(path: Path, _version: object) -> _Index:
    values: dict[str, Value] = {}
    by_record: dict[str, list[Value]] = {}
    for known in read_lines(path, Known):
        if known.record:
            by_record.setdefault(known.record, []).append(known.value)
        else:
            values[known.key] = known.value
    return _Index(ValueFinder(values), by_record)
