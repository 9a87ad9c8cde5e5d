"""The one thread on which all of a process's model calls wait. Cancelling a call there ends it at once."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Coroutine, Iterable
from concurrent.futures import Future
from functools import cache
from typing import Any

from pii_trace.errors import PiiTraceError

_starting = threading.Lock()


def start[T](work: Coroutine[Any, Any, T]) -> Future[T]:
    with _starting:
        loop = _loop_of(os.getpid())
    return asyncio.run_coroutine_threadsafe(work, loop)


async def together[T](jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but an error waits for the other jobs, so that replies already paid for reach the cache."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    await asyncio.gather(*tasks, return_exceptions=True)
    for task in tasks:
        if isinstance(error := task.exception(), PiiTraceError):  # the run's end outranks one record's failure
            raise error
    return [task.result() for task in tasks]


@cache
def _loop_of(pid: int) -> asyncio.AbstractEventLoop:
    """By process id, because a fork copies the loop without its thread."""
    loop = asyncio.new_event_loop()
    # The default handler logs tracebacks of abandoned calls, and those can quote source text.
    loop.set_exception_handler(lambda _loop, _context: None)
    threading.Thread(target=loop.run_forever, name="llm", daemon=True).start()
    return loop
