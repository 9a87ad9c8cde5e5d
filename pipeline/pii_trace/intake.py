"""Read the inputs into shards, leaving out what the run already holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from unittest.mock import patch

from pii_trace import readers
from pii_trace.annotate import is_embedded_model
from pii_trace.batching import batched_by_size
from pii_trace.config import Config
from pii_trace.files import read_json, read_lines, to_json, write_bytes, write_lines
from pii_trace.folder import inputs_of
from pii_trace.outcomes import Draft
from pii_trace.records import Conversation
from pii_trace.store import Run

# A shard is the unit of progress and the most that a crash can cost: some seconds of work.
SHARD_CHARACTERS = 500_000
MODEL_SHARD_CHARACTERS = 150_000
BATCH_SHARD_CHARACTERS = 5_000_000


@dataclass(frozen=True)
class Intake:
    basis: str  # a digest of the inputs and limit that were read
    duplicates: int
    skipped: dict[str, int]
    notes: list[str]


def intake_of(run: Run) -> Intake:
    return read_json(run.private / "intake.json", Intake)


def read_inputs(run: Run) -> None:
    inputs, config = inputs_of(run), run.config
    basis = run.digest(sorted(inputs.files), len(inputs.paths), config.limit).hex()
    if (run.private / "intake.json").exists() and intake_of(run).basis == basis:
        return

    shards = run.shards()
    stored = {draft.key for shard in shards for draft in read_lines(run.path(shard, "source"), Draft)}
    seen: set[str] = set()
    duplicates = 0
    tally = readers.Tally()

    def new_drafts() -> Iterator[Draft]:
        nonlocal duplicates
        for conversation in islice(readers.read(inputs.paths, config.input, tally), config.limit):
            key = key_of(run, conversation)
            if key in seen:
                duplicates += 1
            elif key not in stored:
                yield Draft(key, conversation)
            seen.add(key)

    with patch("tempfile.tempdir", str(run.private)):  # what the readers spool is source text too
        for shard, drafts in enumerate(_sharded(new_drafts(), config), start=len(shards)):
            run.path(shard, "source").parent.mkdir(parents=True, exist_ok=True)
            write_lines(run.path(shard, "source"), drafts)
    write_bytes(run.private / "intake.json", to_json(Intake(basis, duplicates, dict(tally.skipped), tally.notes())))


def key_of(run: Run, conversation: Conversation) -> str:
    return run.digest(*(f"{turn.role} {len(turn.text)} {turn.text}" for turn in conversation.turns)).hex()[:20]


def _sharded(drafts: Iterable[Draft], config: Config) -> Iterator[list[Draft]]:
    most_characters = MODEL_SHARD_CHARACTERS if any(map(is_embedded_model, config.annotators)) else SHARD_CHARACTERS
    if config.uses_batches:
        most_characters = BATCH_SHARD_CHARACTERS
    return batched_by_size(drafts, lambda draft: draft.source.length, most_characters, config.run.shard_size)
