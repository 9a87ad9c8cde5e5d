"""The release folder: splits, Parquet, card and manifest, and how it is checked and published."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pii_trace.store import Run
    from pii_trace.summary import Summary


def write_release(run: "Run", summary: "Summary") -> dict[str, int]:
    """Replace `run.release`, and return the size of each split. The caller holds `run.lock()`."""
    from pii_trace.release import write  # the config imports this package for its settings, and must stay light

    return write.write_release(run, summary)
