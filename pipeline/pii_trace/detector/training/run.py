"""`pii-trace train`, as a function, and the folder that it works in."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from filelock import FileLock, Timeout

from pii_trace import readers
from pii_trace.detector.training.data import Data
from pii_trace.detector.training.report import REPORT, TrainingReport, read_report
from pii_trace.detector.training.settings import TrainSettings
from pii_trace.errors import UsageError
from pii_trace.server import load_flow, prefect_server

DEFAULTS = TrainSettings()
WORK = ".training"  # within the model's folder, until the model is finished


def train(datasets: Sequence[Path | str], out: Path | str, settings: TrainSettings = DEFAULTS) -> TrainingReport:
    """Train a model in the folder `out`, which is then the detector `hf:OUT`. The same call resumes it."""
    paths, folder = [Path(dataset) for dataset in datasets], Path(out)
    readers.check(paths)
    if any(folder.resolve().is_relative_to(path.resolve()) for path in paths):
        raise UsageError("The model's folder lies within a dataset, and would be read too. Choose another --out.")
    with _claim(folder), prefect_server(folder / WORK / "prefect", settings.prefect_api_url, _import_trainer):
        load_flow("train_flow.py:train_model")([str(path) for path in paths], str(folder), settings)
    return read_report(folder)


def fingerprint_of(data: Data, settings: TrainSettings) -> str:
    fixed = settings.model_dump_json(exclude={"checkpoint_seconds", "prefect_api_url"})
    return hashlib.sha256(f"{data.fingerprint()} {fixed}".encode()).hexdigest()[:16]


def checkpoint_in(folder: Path, fingerprint: str) -> Path | None:
    """Where this run keeps its checkpoint; None if it is finished. Another run's work is never overwritten."""
    finished = (folder / REPORT).exists()
    earlier = {read_report(folder).fingerprint} if finished else {path.stem for path in (folder / WORK).glob("*.pt")}
    if earlier - {fingerprint}:
        raise UsageError(f"{folder} was trained on other data or with other settings. Choose another --out.")
    return None if finished else folder / WORK / f"{fingerprint}.pt"


def _import_trainer() -> None:
    import_module("pii_trace.detector.training.trainer")  # torch and transformers take as long as the server


@contextmanager
def _claim(folder: Path) -> Iterator[None]:
    work, existed = folder / WORK, folder.exists()
    if folder.is_dir() and any(folder.iterdir()) and not (work.exists() or (folder / REPORT).exists()):
        raise UsageError(f"{folder} holds other files. --out needs a new or empty folder.")
    try:
        work.mkdir(parents=True, exist_ok=True)
        held = FileLock(work / "lock").acquire(timeout=0)
    except Timeout:
        raise UsageError(f"Another command is training in {folder}. Wait for it to end.") from None
    except OSError as error:
        raise UsageError(f"Cannot create the folder {folder}: {error.strerror}.") from None
    try:
        with held:
            for leftover in folder.rglob(".*.partial"):
                leftover.unlink()
            yield
    except UsageError:
        if list(folder.iterdir()) == [work] and not any(work.glob("*.pt")):  # nothing was learnt, so nothing is left
            shutil.rmtree(work if existed else folder, ignore_errors=True)
        raise
    finally:
        if (folder / REPORT).exists():
            shutil.rmtree(work, ignore_errors=True)
