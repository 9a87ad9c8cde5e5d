"""Ctrl-C for the commands that can resume."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

GRACE_SECONDS = 2


@contextmanager
def stopping_promptly() -> Iterator[None]:
    """Let the work wind down for a moment, then exit even if a model is in mid-step. Every write is atomic."""
    interrupted = threading.Event()

    def interrupt(*_: object) -> NoReturn:
        interrupted.set()
        timer = threading.Timer(GRACE_SECONDS, _exit)
        timer.daemon = True
        timer.start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if interrupted.is_set():
            _exit()


def _exit() -> NoReturn:
    show_cursor = "\x1b[?25h" if sys.stderr.isatty() else ""
    print(f"{show_cursor}\nStopped. Nothing is lost: the same command goes on from here.", file=sys.stderr, flush=True)
    os._exit(130)  # the Prefect server and the workers end when this process does
