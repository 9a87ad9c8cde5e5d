"""Read the inputs into shards, leaving out what the run already holds."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from pii_trace import readers
from pii_trace.annotate import is_embedded_model
from pii_trace.batching import batched_by_size
from pii_trace.config import Config
from pii_trace.files import read_json, read_lines, to_json, write_bytes, write_lines
from pii_trace.outcomes import Draft
from pii_trace.records import Conversation, Value
from pii_trace.store import Run

# A shard is the unit of progress and the most that a crash can cost: some seconds of work.
SHARD_CHARACTERS = 500_000
MODEL_SHARD_CHARACTERS = 150_000
BATCH_SHARD_CHARACTERS = 5_000_000


@dataclass(frozen=True)
class InputFile:
    name: str
    size: int
    sha256: str  # so that a moved file is still the same input


@dataclass(frozen=True)
class Inputs:
    """What the latest command asked for."""

    paths: tuple[Path, ...]
    files: tuple[InputFile, ...]
    prompts: dict[str, str]


@dataclass
class Intake:
    """The latest reading that reached its end. Shards beyond its count are left over from one that did not."""

    files: tuple[InputFile, ...] = ()
    limit: int | None = None
    shards: int = 0
    stored: int = 0
    duplicates: int = 0
    duplicate_labels: dict[str, list[Value]] = field(default_factory=dict)  # by the key of the record that was kept
    skipped: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def inputs_of(run: Run) -> Inputs:
    return read_json(run.private / "inputs.json", Inputs)


def intake_of(run: Run) -> Intake:
    path = run.private / "intake.json"
    return read_json(path, Intake) if path.exists() else Intake()


def read_inputs(run: Run) -> None:
    inputs, config, earlier = inputs_of(run), run.config, intake_of(run)
    for shard in run.shards()[earlier.shards :]:
        shutil.rmtree(run.path(shard, "source").parent)
    if (earlier.files, earlier.limit) == (inputs.files, config.limit):
        return

    intake, tally = Intake(inputs.files, config.limit, earlier.shards, earlier.stored), readers.Tally()
    with patch("tempfile.tempdir", str(run.private)):  # what the readers spool is source text too
        for drafts in _sharded(_new_drafts(run, readers.read(inputs.paths, config.input, tally), intake), config):
            run.path(intake.shards, "source").parent.mkdir(parents=True, exist_ok=True)
            write_lines(run.path(intake.shards, "source"), drafts)
            intake.shards += 1
    intake.skipped = dict(tally.skipped)
    intake.notes += tally.notes()
    write_bytes(run.private / "intake.json", to_json(intake))


def _new_drafts(run: Run, conversations: Iterable[Conversation], intake: Intake) -> Iterator[Draft]:
    """The conversations that the run lacks. `intake` gets the counts."""
    drafts = (draft for shard in run.shards() for draft in read_lines(run.path(shard, "source"), Draft))
    stored = {draft.key: hash(draft.source.spans) for draft in drafts}
    seen: set[str] = set()
    for conversation in conversations:
        key = run.digest(*(f"{turn.role} {len(turn.text)} {turn.text}" for turn in conversation.turns)).hex()[:20]
        counts = key in seen or key not in stored
        if counts and intake.limit and intake.stored + intake.duplicates >= intake.limit:
            intake.notes.append(f"Reading stopped at the limit of {intake.limit:,} conversations.")
            return
        if key not in stored:
            stored[key] = hash(conversation.spans)
            intake.stored += 1
            yield Draft(key, conversation)
        elif stored[key] != hash(conversation.spans) and "labels" in run.config.annotators:
            intake.duplicate_labels.setdefault(key, []).extend(dict.fromkeys(conversation.values()))
        intake.duplicates += key in seen
        seen.add(key)


def _sharded(drafts: Iterable[Draft], config: Config) -> Iterator[list[Draft]]:
    most_characters = MODEL_SHARD_CHARACTERS if any(map(is_embedded_model, config.annotators)) else SHARD_CHARACTERS
    if config.uses_batches:
        most_characters = BATCH_SHARD_CHARACTERS
    return batched_by_size(drafts, lambda draft: draft.source.length, most_characters, config.run.shard_size)
