"""Serve the review page on this machine alone."""

import os
import signal
import socket
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import uvicorn

from pii_trace.console import err, out
from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.finish import finish
from pii_trace.outcomes import Draft
from pii_trace.records import Conversation, Turn
from pii_trace.review.api import create_app
from pii_trace.review.guard import Guard
from pii_trace.review.queue import Queue, open_queue
from pii_trace.review.updates import Updater, is_stale
from pii_trace.store import Run


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    launch_url: str  # leads to `url`, once


@contextmanager
def serving(queue: Queue, port: int = 0) -> Iterator[Page]:
    """Serve the page during a `with` block. On leaving it, the release holds every decision."""
    guard = Guard()
    with _listen(port) as listener, Updater(queue.run) as updater:
        config = uvicorn.Config(create_app(queue, updater, guard), log_config=None, log_level="critical", ws="none")
        server = uvicorn.Server(config)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield Page(f"{origin}/{guard.token}/", f"{origin}/{guard.ticket}/")
        finally:
            server.should_exit = True
            thread.join()
    if updater.error:
        raise PiiTraceError(f"The decisions are saved, but the release was not updated. {updater.error}")


def review(root: Path | str, port: int = 0, browser: bool = True, who: str | None = None) -> None:
    """Serve the page until Ctrl-C."""
    queue = open_queue(root, who)
    who, counts = queue.who, queue.list(limit=0).counts
    _stop_gently_on("SIGTERM", "SIGHUP")
    Thread(target=_warm_up, args=(queue.run,), daemon=True).start()
    with serving(queue, port) as page:
        with suppress(KeyboardInterrupt):
            err.print(f"{counts['held']:,} held, {counts['released']:,} released. Reviewing as {who}; Ctrl-C ends it.")
            out.print(page.url, soft_wrap=True)
            if browser and _has_desktop():
                webbrowser.open(page.launch_url)
            Event().wait()
        if is_stale(queue.run):
            err.print("Updating the release...")
    err.print("The build is not finished." if queue.run.unfinished.exists() else "The release is up to date.")


def _stop_gently_on(*names: str) -> None:
    """Treat these signals like Ctrl-C, unless they are ignored, as under nohup."""
    for number in signal.Signals:
        if number.name in names and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def _warm_up(run: Run) -> None:
    """Load the gates while the reviewer reads, rather than at the first decision."""
    finish(run, Draft("", Conversation("", (Turn("user", "Write to ann@post.test, or call 020 7946 0018."),), "en")))


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        raise UsageError(f"Port {port} is not free. Choose another, or leave --port out.") from None


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
