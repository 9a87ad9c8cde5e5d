"""Errors whose message is safe to print: it never quotes a conversation."""

import errno
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from pathlib import Path

DISK_FULL = "The disk is full. Free some space, and run the same command again."


class PiiTraceError(Exception):
    """The job could not be finished."""

    exit_code = 1


class UsageError(PiiTraceError):
    """The input or a setting is wrong; the message names the cause and the fix."""

    exit_code = 2


def describe_safely(error: BaseException) -> str:
    """Name an error and where it arose. Foreign messages are left out, as they may quote source text."""
    if isinstance(error, PiiTraceError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    if isinstance(error, BrokenExecutor):
        return "A worker process was killed, perhaps for lack of memory. Run the same command again."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    where = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {where}"


def safely[T](work: Callable[[], T]) -> T:
    """Call `work`, and let only a safe description of its failure out: Prefect stores the exceptions that it sees."""
    try:
        return work()
    except Exception as error:
        safe = (UsageError if isinstance(error, UsageError) else PiiTraceError)(describe_safely(error))
    raise safe  # outside the handler, so that the original is not even its context
