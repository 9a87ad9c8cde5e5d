"""Start, resume or extend a run folder, and never mix it with other inputs or settings."""

import hashlib
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from pii_trace import llm, readers
from pii_trace.config import Config
from pii_trace.errors import UsageError
from pii_trace.files import read_json, to_json, write_bytes
from pii_trace.store import FORMAT_VERSION, Run, open_run

# Records made under other values of these settings could not stand beside the earlier ones.
FIXED_SETTINGS = ("annotators", "paraphraser", "audited_by", "realistic_values")
LOCK_SECONDS = 1


@dataclass(frozen=True)
class Inputs:
    paths: tuple[Path, ...]  # as given, made absolute
    files: dict[str, str]  # file names by the hash of their content, so that a moved file is still the same input
    prompts: dict[str, str]


def inputs_of(run: Run) -> Inputs:
    return read_json(run.private / "inputs.json", Inputs)


@contextmanager
def claim(out: Path, paths: Sequence[Path], config: Config) -> Iterator[Run]:
    """Hold `out` for one build of these inputs and settings."""
    run = Run(out.resolve())
    _check_place(run, paths)
    prompts = llm.prompt_hashes(config.llm) if config.llm.prompts else {}
    files = {_content_hash(file): file.name for file in readers.input_files(paths)}
    inputs = Inputs(tuple(path.absolute() for path in paths), files, prompts)
    try:
        run.private.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot create the run folder {out}: {error.strerror}.") from None
    with _exclusively(run):
        if (run.private / "config.json").exists():
            _check_same(open_run(out), inputs, config)
        else:
            run.private.chmod(0o700)
            write_bytes(run.private / "secret", secrets.token_bytes(32))
            write_bytes(run.private / "version", str(FORMAT_VERSION).encode())
            write_bytes(run.private / ".gitignore", b"*\n")
        for leftover in (*run.private.rglob(".*.partial"), *run.root.glob(".*.partial")):
            leftover.unlink(missing_ok=True)
        run.unfinished.touch()
        write_bytes(run.private / "inputs.json", to_json(inputs))
        write_bytes(run.private / "config.json", config.model_dump_json(indent=2).encode())
        yield run


def purge(root: Path, confirm: Callable[[int], None] = lambda held: None) -> None:
    """Remove a finished run's private folder. `confirm` is first told the number of held records, and may raise."""
    from pii_trace.refresh import refresh_if_behind

    removing = root / ".private-being-removed"
    if not removing.exists():
        run = open_run(root)
        if run.unfinished.exists():
            raise UsageError(f"The build in {root} is not finished. Run it again, or delete the whole folder.")
        refresh_if_behind(run)
        confirm(run.summary().held)
        with _exclusively(run):
            run.private.rename(removing)  # so that a half-removed folder is never taken for a run
    shutil.rmtree(removing)


@contextmanager
def _exclusively(run: Run) -> Iterator[None]:
    lock = run.lock()
    try:
        lock.acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise UsageError(f"Another command is writing to {run.root}. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def _check_place(run: Run, paths: Sequence[Path]) -> None:
    for path in paths:
        if run.root.is_relative_to(path.resolve()):
            raise UsageError(
                f"The run folder lies within the input {path}, and would be read too. Choose another --out."
            )
    if (run.private / "config.json").exists() or not run.root.exists():
        return
    if not run.root.is_dir():
        raise UsageError(f"{run.root} is a file. --out needs a new or empty folder.")
    # A build that was killed while it set the folder up leaves only these behind.
    ours = {"private", "lock", "secret", "version", "unfinished", "inputs.json"}
    if any(entry.name not in ours and not entry.name.startswith(".") for entry in run.root.rglob("*")):
        raise UsageError(
            f"{run.root} holds other files, or a run whose private folder was removed. Choose another --out."
        )


def _check_same(run: Run, inputs: Inputs, config: Config) -> None:
    earlier, before = inputs_of(run), run.config
    fix = "or choose another --out"
    if not any(run.path(shard, "annotated").exists() for shard in run.shards()):
        if (earlier.files, before.input, before.limit) != (inputs.files, config.input, config.limit):
            # Nothing was done beyond reading, which may have stopped at a damaged file.
            shutil.rmtree(run.private / "shards", ignore_errors=True)
            (run.private / "intake.json").unlink(missing_ok=True)
        return
    for digest, name in earlier.files.items():
        if digest not in inputs.files:
            raise UsageError(
                f"{run.root} was built from {name}, which is now left out or changed. "
                f"Pass the earlier inputs as they were, with any new ones, {fix}."
            )
    changed = [name for name in (*FIXED_SETTINGS, "input") if getattr(before, name) != getattr(config, name)]
    if config.limit and config.limit < (before.limit or config.limit + 1):
        changed.append("limit")
    if earlier.prompts != inputs.prompts:
        changed.append("llm.prompts")
    if changed:
        name = changed[0].replace("audited_by", "auditor")
        raise UsageError(
            f"{run.root} was built with another setting for {name}. Use the settings in its private/config.json, {fix}."
        )


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
