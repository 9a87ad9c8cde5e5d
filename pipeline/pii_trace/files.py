"""Files that are either whole or absent, and JSON Lines of typed records."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from pydantic import TypeAdapter

_cached_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def adapter[T](kind: type[T]) -> TypeAdapter[T]:
    return _cached_adapter(kind)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is complete and on disk."""
    partial = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def stamp(path: Path) -> tuple[int, int, int]:
    """Changes whenever the file is replaced, and costs no read."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def to_json(record: object) -> bytes:
    return adapter(type(record)).dump_json(record, exclude_defaults=True)


def write_lines(path: Path, records: Iterable[object]) -> None:
    with replacing(path) as file:
        file.writelines(to_json(record) + b"\n" for record in records)


def read_json[T](path: Path, kind: type[T]) -> T:
    return adapter(kind).validate_json(path.read_bytes())


def read_lines[T](path: Path, kind: type[T]) -> Iterator[T]:
    """Read a file that `write_lines` wrote. Users' files go through `readers` instead."""
    with path.open("rb") as file:
        yield from map(adapter(kind).validate_json, file)
