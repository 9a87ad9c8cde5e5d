"""Where a build's tasks run: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from pii_trace import __version__
from pii_trace.config import RunSettings
from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.store import Run
from pii_trace.workers import process_pool

SHARDS_AWAITING_REPLIES = 4  # enough that one shard's last calls overlap the next one's first
SHARDS_AWAITING_BATCHES = 100
CONNECT_SECONDS = 10


@contextmanager
def task_runner(run: Run) -> Iterator[Any]:
    settings = run.config.run
    if settings.runner == "dask":
        yield _dask_runner(run)
        return

    from prefect.task_runners import ThreadPoolTaskRunner

    waiting = SHARDS_AWAITING_BATCHES if run.config.uses_batches else SHARDS_AWAITING_REPLIES
    with process_pool(run.root, settings.worker_count):
        yield ThreadPoolTaskRunner(max_workers=max(waiting, 2 * settings.worker_count))


def with_cluster_size(settings: RunSettings) -> RunSettings:
    """Count a running cluster's workers: the LLMs' limits are split between them."""
    if settings.runner != "dask":
        return settings
    try:
        import prefect_dask  # noqa: F401
    except ImportError:
        raise UsageError("The dask runner needs the 'dask' extra: pip install '.[dask]' in the checkout.") from None
    if not settings.dask_address:
        return settings
    with _connect(settings.dask_address) as client:
        hosts = [worker["host"] for worker in client.scheduler_info(n_workers=-1)["workers"].values()]
    if not hosts:
        raise PiiTraceError(f"The Dask cluster at {settings.dask_address} has no workers. Start them first.")
    if not settings.prefect_api_url and not all(map(_is_loopback, hosts)):
        raise UsageError(
            "Workers on other machines need a Prefect server that they can reach: set run.prefect_api_url."
        )
    return settings.model_copy(update={"workers": max(len(hosts), settings.workers or 0)})


def _dask_runner(run: Run) -> Any:
    from prefect_dask.task_runners import DaskTaskRunner

    settings = run.config.run
    if not settings.dask_address:
        loopback_only = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        return DaskTaskRunner(
            cluster_kwargs={"n_workers": settings.worker_count, "threads_per_worker": 1, **loopback_only}
        )
    with _connect(settings.dask_address) as client:
        try:
            problems = client.run(_problem_here, run.private, __version__)
        except ImportError:
            raise UsageError("pii-trace is not installed on every Dask worker.") from None
    for worker, problem in problems.items():
        if problem:
            raise UsageError(f"The Dask worker {worker} {problem}.")
    return DaskTaskRunner(address=settings.dask_address)


def _connect(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError, ValueError:
        raise PiiTraceError(f"No Dask scheduler answers at {address}.") from None


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _problem_here(private: Path, version: str) -> str | None:
    """Runs on a worker."""
    if version != __version__:
        return f"has pii-trace {__version__}, not {version}"
    try:
        (private / "config.json").read_bytes()
    except OSError:
        return f"cannot read {private}. It needs the run folder at the same path, and as the same user"
    return None
