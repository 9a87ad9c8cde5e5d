"""Run a stage here or in a worker process, and let no source text escape in an exception."""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from loky import ProcessPoolExecutor

from pii_trace.errors import safely
from pii_trace.store import Run

_pools: dict[Path, Executor] = {}


def call[T](stage: Callable[..., T], root: Path, *arguments: Any, pooled: bool = False) -> T:
    """Call `stage(run, *arguments)`; if `pooled`, in one of the processes that `process_pool` started for this run."""
    if pooled and root in _pools:
        work: Callable[[], T] = partial(call, stage, root, *arguments)
        return safely(lambda: _pools[root].submit(work).result())
    return safely(lambda: stage(Run(root), *arguments))


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """Worker processes for work that is plain Python. They start on first use and die with this process."""
    # The pool's clean-up process would warn, over the user's prompt, of the locks that it removes after Ctrl-C.
    with patch.dict(os.environ, PYTHONWARNINGS="ignore:resource_tracker"):
        pool = ProcessPoolExecutor(count, initializer=_follow, initargs=(os.getpid(), gc.get_threshold()))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def process_pool(root: Path, count: int) -> Iterator[None]:
    """Give a run's tasks worker processes. Tasks look them up here, because Prefect hands them only plain data."""
    with processes(count) as _pools[root]:
        try:
            yield
        finally:
            del _pools[root]


def _follow(parent: int, gc_threshold: tuple[int, int, int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    gc.set_threshold(*gc_threshold)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
