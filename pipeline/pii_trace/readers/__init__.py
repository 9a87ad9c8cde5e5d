"""Read conversations from the files that people download, whatever their format.

paths (folders) -> sources (archives) -> items (JSON, Parquet, CSV) -> entries (by format) -> conversations
"""

from pii_trace.readers.conversations import check, read
from pii_trace.readers.options import ReadOptions
from pii_trace.readers.paths import Paths, as_paths, input_files
from pii_trace.readers.tally import Tally

__all__ = ["Paths", "ReadOptions", "Tally", "as_paths", "check", "input_files", "read"]
