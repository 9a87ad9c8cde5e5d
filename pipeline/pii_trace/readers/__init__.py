"""Read conversations from the files that people download, whatever their format.

sources (folders, archives) -> items (JSON, Parquet, CSV) -> entries (one reader for each format) -> conversations
"""

from pii_trace.readers.conversations import check, read
from pii_trace.readers.options import ReadOptions
from pii_trace.readers.sources import input_files
from pii_trace.readers.tally import Tally

__all__ = ["ReadOptions", "Tally", "check", "input_files", "read"]
