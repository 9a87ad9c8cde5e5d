"""Time and memory of the release stage alone, on invented records: `python -m benchmarks.release 10000 100000`."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from pii_trace.files import write_lines
from pii_trace.release.verify import verify
from pii_trace.release.write import write_release
from pii_trace.store import Run
from tests.release.runs import new_run, put_shard, summary, words
from tests.support import chat

SHARD = 500


def prepare(root: Path, count: int) -> None:
    """Conversations of about 1,000 characters, two for each customer, and all with one company's phone number."""
    run = new_run(root)
    for start in range(0, count, SHARD):
        conversations = [
            chat(
                f"{words(number, 75)} «email:user{number // 2}@example.com»",
                f"{words(-number, 75)} «phone:+1 415 555 2671»",
                id=f"c{number}",
            )
            for number in range(start, min(start + SHARD, count))
        ]
        put_shard(run, conversations, start // SHARD)


def measure(root: Path) -> str:
    run, started = Run(root), time.process_time()
    sizes = write_release(run, summary())
    written, peak = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    assert verify(run.release).ok
    verified = time.process_time()
    first, *rest = run.outcomes(0)
    write_lines(run.path(0, "outcomes"), [replace(first, status="dropped"), *rest])
    write_release(run, summary())
    return (
        f"write {written - started:.1f} s, peak {peak:.0f} MB, verify {verified - written:.1f} s, "
        f"write after one decision {time.process_time() - verified:.1f} s, {sizes}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="+")
    for count in parser.parse_args().counts:
        # A fresh process for each step, so that one's memory does not count for the next.
        with (
            TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
        ):
            pool.submit(prepare, Path(folder), count).result()
            print(f"{count:,} conversations: {pool.submit(measure, Path(folder)).result()}")
