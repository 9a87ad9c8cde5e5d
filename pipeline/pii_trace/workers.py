"""Run a stage here or in a worker process, and let no source text escape in an exception."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast
from unittest.mock import patch

from loky import ProcessPoolExecutor

from pii_trace.errors import safely
from pii_trace.store import Run

T = TypeVar("T")

_pools: dict[Path, ProcessPoolExecutor] = {}


def call(stage: Callable[..., T], root: Path, *arguments: Any, pooled: bool = False) -> T:
    """Call `stage(run, *arguments)`; if `pooled`, in one of the processes that `process_pool` started for this run."""
    if pooled and root in _pools:
        return cast(T, safely(lambda: _pools[root].submit(call, stage, root, *arguments).result()))
    return safely(lambda: stage(Run(root), *arguments))


@contextmanager
def process_pool(root: Path, workers: int) -> Iterator[None]:
    """Worker processes for the stages that are plain Python. They start on first use and die with this process."""
    # The pool's clean-up process would warn, over the user's prompt, of the locks that it removes after Ctrl-C.
    with patch.dict(os.environ, PYTHONWARNINGS="ignore:resource_tracker"):
        _pools[root] = ProcessPoolExecutor(workers, initializer=_follow, initargs=(os.getpid(),))
    try:
        yield
    finally:
        _pools.pop(root).shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
