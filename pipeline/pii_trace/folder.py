"""Start, resume or extend a run folder, and never mix it with other inputs or settings."""

import hashlib
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import Timeout

from pii_trace import llm, readers
from pii_trace.config import Config
from pii_trace.errors import UsageError
from pii_trace.files import read_lines, to_json, write_bytes
from pii_trace.intake import InputFile, Inputs, inputs_of, intake_of
from pii_trace.outcomes import Draft
from pii_trace.store import FORMAT_VERSION, Run, ShardFile, open_run

LOCK_SECONDS = 1


@contextmanager
def claim(out: Path, paths: Sequence[Path], config: Config) -> Iterator[Run]:
    """Hold `out` for one build of these inputs and settings."""
    run = Run(out.resolve())
    _check_place(run, paths)
    prompts = llm.prompt_hashes(config.llm) if config.llm.prompts else {}
    files = {
        path: InputFile(path.name, path.stat().st_size, _content_hash(path)) for path in readers.input_files(paths)
    }
    inputs = Inputs(tuple(path.absolute() for path in paths), tuple(files.values()), prompts)
    try:
        run.private.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot create the run folder {out}: {error.strerror}.") from None
    with _exclusively(run):
        if (run.private / "config.json").exists():
            _check_inputs(open_run(out), files)
            _check_settings(open_run(out), config, prompts)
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


def _check_inputs(run: Run, files: Mapping[Path, InputFile]) -> None:
    """Each file that was read must be there again, as it was or with more appended."""
    hashes = {file.sha256 for file in files.values()}
    for old in intake_of(run).files:
        grown = (path for path, file in files.items() if file.name == old.name and file.size > old.size)
        if old.sha256 not in hashes and not any(_content_hash(path, old.size) == old.sha256 for path in grown):
            raise UsageError(
                f"{run.root} was built from {old.name}, which is now left out or changed. "
                "Pass the earlier inputs as they were, with any new ones, or choose another --out."
            )


def _check_settings(run: Run, config: Config, prompts: Mapping[str, str]) -> None:
    """A setting is fixed once it has shaped a result. Until then it may be the very thing that needs mending."""
    before, old_prompts, intake, shards = run.config, inputs_of(run).prompts, intake_of(run), run.shards()

    def differs(setting: str, prompt: str = "") -> bool:
        return getattr(before, setting) != getattr(config, setting) or old_prompts.get(prompt) != prompts.get(prompt)

    def has_passed(name: ShardFile) -> bool:
        paths = filter(Path.exists, (run.path(shard, name) for shard in shards))
        return any(not draft.failures for path in paths for draft in read_lines(path, Draft))

    built = any(run.path(shard, "outcomes").exists() for shard in shards)
    audits = (audit for shard in shards for audit in run.audits(shard).values())
    conflicts = {
        "input": differs("input") and intake.shards > 0,
        "limit": config.limit is not None and config.limit < intake.stored,
        "annotators or their prompt": differs("annotators", "annotate") and has_passed("annotated"),
        "paraphraser or its prompt": differs("paraphraser", "paraphrase") and (built or has_passed("paraphrased")),
        "auditor or its prompt": differs("audited_by", "audit") and not all(audit.failed for audit in audits),
        "realistic_values": differs("realistic_values") and built,
    }
    if name := next(filter(conflicts.get, conflicts), None):
        raise UsageError(
            f"{run.root} was built with another setting for {name}. "
            "Use the settings in its private/config.json, or choose another --out."
        )


def _content_hash(path: Path, size: int = sys.maxsize) -> str:
    """Of the first `size` bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(min(size - file.tell(), 1 << 20)):
            digest.update(chunk)
    return digest.hexdigest()
