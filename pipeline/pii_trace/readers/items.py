"""From a stream of bytes to its records: JSON, JSON Lines, Parquet or delimited text, told apart by content."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from pii_trace.errors import UsageError
from pii_trace.readers import delimited, json_text
from pii_trace.readers.formats import SUPPORTED
from pii_trace.readers.options import ReadOptions
from pii_trace.readers.sources import NotAnExport, Source, not_utf8, on_disk

HEAD_CHARACTERS = 1 << 20
PARQUET_ROWS = 64

ARRAY = re.compile(r"\[\s*+(?:[\[{\]]|null\b|$)")
ARRAY_TO_A_LINE = re.compile(r"\[[^\n]*\][ \t]*+\n\s*+\[")
OBJECT_OVER_LINES = re.compile(r'\{(?![^\n]*\}\s*?\n)[^\n]*+\n(?:\s*+"|[ \t]++\S)')
OBJECT_TO_A_LINE = re.compile(r'\A\{|^\{"', re.MULTILINE)


def items(source: Source, options: ReadOptions) -> Iterator[tuple[str, object]]:
    """Each record with its position. One that cannot be parsed comes as a `Malformed`."""
    magic = source.stream.read(4)
    source.stream.seek(0)
    if magic == b"PAR1":
        return _parquet_rows(source)
    return _text_items(source, options)


def _text_items(source: Source, options: ReadOptions) -> Iterator[tuple[str, object]]:
    with io.TextIOWrapper(source.stream, encoding="utf-8-sig") as text:
        head = _head(source.name, text)
        start = head.lstrip()
        if not start:
            raise NotAnExport(f"{source.name} is empty.")
        if ARRAY.match(start) and not ARRAY_TO_A_LINE.match(start) and not _is_long_json_line(source.name, head):
            yield from json_text.document_items(source.name, text, is_array=True)
        elif OBJECT_OVER_LINES.match(start):
            yield from json_text.document_items(source.name, text, is_array=False)
        elif not start.startswith(("{", "[{")) and (header := delimited.find_header(head, options)):
            yield from delimited.rows(source.name, text, header, options)
        elif ARRAY.match(start) or OBJECT_TO_A_LINE.search(start):
            yield from json_text.line_items(source.name, text)
        else:
            raise NotAnExport(
                f"{source.name} is in no known format: it does not start as JSON, and has no known header. {SUPPORTED}"
            )


def _head(name: str, text: IO[str]) -> str:
    with suppress(UnicodeDecodeError):
        head = text.read(HEAD_CHARACTERS)
        text.seek(0)
        if "\0" not in head[:4]:  # UTF-16 without a byte order mark decodes as UTF-8
            return head
    raise UsageError(f"{not_utf8(name)} If it is not text at all, it is in no known format. {SUPPORTED}")


def _is_long_json_line(name: str, head: str) -> bool:
    """When the first line outruns the head, only the file's name tells a line from a whole document."""
    return len(head) == HEAD_CHARACTERS and "\n" not in head and name.removesuffix(".gz").endswith(".jsonl")


def _parquet_rows(source: Source) -> Iterator[tuple[str, object]]:
    import pyarrow
    import pyarrow.parquet

    with on_disk(source.stream) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            rows = (row for batch in table.iter_batches(PARQUET_ROWS, use_threads=False) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield f"row {number}", row
        except pyarrow.ArrowException, OSError, OverflowError:
            raise UsageError(f"{source.name} is a damaged or cut-short Parquet file. Download it again.") from None
