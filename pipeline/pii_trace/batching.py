"""Cut a stream into batches of about one size."""

from collections.abc import Callable, Iterable, Iterator


def batched_by_size[T](
    items: Iterable[T], size: Callable[[T], int], limit: int, most_items: int | None = None
) -> Iterator[list[T]]:
    """Each batch ends with the item that brings it to `limit`, or to `most_items`."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit or len(batch) == most_items:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
