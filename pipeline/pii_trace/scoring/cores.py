"""Spread plain Python work over the cores, where there is enough of it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain

from loky import cpu_count

from pii_trace.batching import batched_by_size
from pii_trace.records import Conversation
from pii_trace.workers import processes

Batch = list[Conversation]

BATCH_CHARACTERS = 200_000  # enough to keep a model or a server busy, and little enough to show progress
WORKER_CHARACTERS = 1_000_000  # less is done before a worker process would have loaded


def in_this_process[T](
    work: Callable[[Batch], list[T]], conversations: Iterable[Conversation]
) -> Iterator[tuple[Conversation, T]]:
    """Each conversation, with what `work` returns for it."""
    for batch in _batches(conversations):
        yield from zip(batch, work(batch), strict=True)


def on_all_cores[T](
    work: Callable[[Batch], list[T]], conversations: Iterable[Conversation]
) -> Iterator[tuple[Conversation, T]]:
    """The same, in the same order, with only a few batches for each worker in memory."""
    batches = _batches(conversations)
    ahead, workers = _look_ahead(batches)
    batches = chain(ahead, batches)
    if workers < 2:
        yield from in_this_process(work, chain.from_iterable(batches))
        return
    with processes(workers) as pool:
        pending: deque[tuple[Batch, Future[list[T]]]] = deque()
        for batch in batches:
            pending.append((batch, pool.submit(work, batch)))
            if len(pending) > 2 * workers:
                oldest, future = pending.popleft()
                yield from zip(oldest, future.result(), strict=True)
        for batch, future in pending:
            yield from zip(batch, future.result(), strict=True)


def _batches(conversations: Iterable[Conversation]) -> Iterator[Batch]:
    return batched_by_size(conversations, lambda each: each.length, BATCH_CHARACTERS)


def _look_ahead(batches: Iterator[Batch]) -> tuple[list[Batch], int]:
    """The first batches, and how many workers they have work for."""
    ahead: list[Batch] = []
    cores, characters, workers = cpu_count(), 0, 0
    while workers < cores and (batch := next(batches, None)):
        ahead.append(batch)
        characters += sum(each.length for each in batch)
        workers = min(len(ahead), characters // WORKER_CHARACTERS)
    return ahead, workers
