"""Decide whether a run's release may leave this machine, and send it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.html import counted
from pii_trace.refresh import refresh_if_behind
from pii_trace.release import hub
from pii_trace.release.manifest import MANIFEST, Manifest
from pii_trace.release.verify import verify
from pii_trace.store import Run, open_run


@dataclass(frozen=True, slots=True)
class Publication:
    files: dict[str, int]  # bytes, by path in the repository
    unlisted: tuple[str, ...]  # in the release folder but not in its manifest, so not sent
    commit: hub.Commit | None  # None in a dry run


def publish(
    run_folder: Path | str,
    repository: str,
    *,
    public: bool = False,
    allow_unparaphrased: bool = False,
    dry_run: bool = False,
) -> Publication:
    """Verify the release and upload it in one commit. A dry run makes the same local checks, and no connection."""
    hub.check_name(repository)
    with _settled(Path(run_folder)) as run:
        verification = verify(run.release)
        if problems := verification.problems:
            raise PiiTraceError(
                f"The release failed verification, so nothing was sent. {problems[0]} "
                f"See `pii-trace verify {run.release}`; running the build again writes the release afresh."
            )
        manifest = verification.manifest
        _check_ready(run, manifest)
        if public:
            _check_fit_for_public(manifest, allow_unparaphrased)
        files = {name: run.release / name for name in (*manifest.files, MANIFEST)}
        message = f"Release {counted(manifest.statistics.conversations, 'conversation')}"
        return Publication(
            {name: path.stat().st_size for name, path in files.items()},
            verification.unlisted,
            None if dry_run else hub.upload(repository, files, message, public),
        )


@contextmanager
def _settled(root: Path) -> Iterator[Run]:
    """A run whose release has every review decision, and stays as it is meanwhile."""
    run = Run(root)
    if not run.private.exists():
        if not (root / "summary.json").is_file():
            raise UsageError(f"{root} is not a run folder. Pass the folder that you gave to `build --out`.")
        yield run
        return
    _check_finished(run)
    refresh_if_behind(open_run(root))
    with run.lock():
        _check_finished(run)
        yield run


def _check_finished(run: Run) -> None:
    if run.unfinished.exists():
        raise UsageError(f"The build in {run.root} is running or was interrupted. Let it finish, or run it again.")


def _check_ready(run: Run, manifest: Manifest) -> None:
    if unreviewed := run.summary().audit.unreviewed:
        fix = f"See `pii-trace review {run.root}`."
        raise UsageError(
            f"The run has {counted(unreviewed, 'unreviewed audit flag')}. "
            + (fix if run.private.exists() else "Its private folder was removed, so build it again and review them.")
        )
    if not manifest.statistics.conversations:
        raise UsageError(f"The release has no rows. {run.root / 'report.html'} says why.")


def _check_fit_for_public(manifest: Manifest, allow_unparaphrased: bool) -> None:
    if manifest.realistic_values:
        raise UsageError(
            "This run drew realistic values, which may belong to real people. Leave out --public, "
            "or build without realistic_values."
        )
    kept = manifest.statistics.conversations - manifest.statistics.paraphrased
    if kept and not allow_unparaphrased:
        raise UsageError(
            f"The source's own wording would go public in {counted(kept, 'unparaphrased row')}. "
            "Build with --llm to paraphrase, or pass --allow-unparaphrased."
        )
