"""The Parquet files: their columns, and how rows get in and out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import from_json

from pii_trace.batching import batched_by_size
from pii_trace.files import replacing

_TEXT, _INTEGER = pa.string(), pa.int32()
_PLACE = [("start", _INTEGER), ("end", _INTEGER), ("label", _TEXT)]

SCHEMA = pa.schema(
    [
        ("id", _TEXT),
        ("language", _TEXT),
        ("turns", pa.list_(pa.struct([("role", _TEXT), ("text", _TEXT)]))),
        ("spans", pa.list_(pa.struct([("turn", _INTEGER), *_PLACE, ("entity_id", _TEXT), ("text", _TEXT)]))),
        ("paraphrased", pa.bool_()),
        ("structured", pa.bool_()),
        ("sensitive", pa.bool_()),
    ]
)
PAIRED_SCHEMA = pa.schema(
    [
        ("id", _TEXT),
        ("turns", pa.list_(pa.struct([("turn", _INTEGER), ("user", _TEXT), ("assistant", _TEXT)]))),
        ("spans", pa.list_(pa.struct([("turn", _INTEGER), ("source", _TEXT), *_PLACE, ("text", _TEXT)]))),
    ]
)

ROW_GROUP_BYTES = 2 << 20


def write_parquet(path: Path, schema: pa.Schema, rows: Iterable[bytes]) -> None:
    """Write rows that are given as JSON. Arrow's own JSON reader would refuse a row of more than a megabyte."""
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in batched_by_size(rows, len, ROW_GROUP_BYTES):
            writer.write_table(pa.Table.from_pylist([from_json(row) for row in group], schema))


def read_parquet(path: Path) -> Iterator[dict[str, Any]]:
    with _opened(path) as file:
        for group in range(file.num_row_groups):
            yield from file.read_row_group(group, use_threads=False).to_pylist()


def schema_of(path: Path) -> pa.Schema:
    with _opened(path) as file:
        return file.schema_arrow


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    """Given the path itself, Arrow would take a folder such as `run-T10:30` for a URI."""
    with path.open("rb") as file:
        yield pq.ParquetFile(file, pre_buffer=False)
