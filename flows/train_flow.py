"""Training: read the data, load the backbone, one task for each epoch, and write the model."""

from collections.abc import Callable
from pathlib import Path

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from pii_trace.detector.training.data import read_data
from pii_trace.detector.training.run import checkpoint_in, fingerprint_of
from pii_trace.detector.training.settings import TrainSettings
from pii_trace.detector.training.trainer import Trainer
from pii_trace.errors import safely


@flow(name="pii-trace train", persist_result=False)
def train_model(datasets: list[str], out: str, settings: TrainSettings) -> None:
    """Finish the model in `out`, which `pii_trace.detector.training.run.train` has claimed."""
    data = _step("read_data", lambda: read_data([Path(name) for name in datasets], settings))
    fingerprint = fingerprint_of(data, settings)
    checkpoint = checkpoint_in(Path(out), fingerprint)
    if checkpoint is None:
        return
    trainer = _step("load_backbone", lambda: Trainer(data, settings, checkpoint))
    for _ in range(len(trainer.progress.finished), trainer.epochs):
        _step("train_epoch", trainer.train_epoch)
    _step("write_model", lambda: trainer.export(Path(out), fingerprint))


def _step[T](name: str, work: Callable[[], T]) -> T:
    """The task has no arguments, so Prefect sees no conversation."""

    @task(name=name, cache_policy=NO_CACHE, persist_result=False)
    def step() -> T:
        return safely(work)

    return step()
