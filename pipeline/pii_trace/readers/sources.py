"""From files to streams of bytes, through zip, tar and gzip."""

import gzip
import io
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pii_trace.errors import UsageError
from pii_trace.readers import limits
from pii_trace.readers.paths import files_in, worth_reading
from pii_trace.readers.tally import Tally

DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)
OTHER_PACKING = re.compile(rb"BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a")


class NotAnExport(UsageError):
    """In a folder or an archive, such a file is passed over."""


@dataclass(frozen=True)
class Source:
    name: str
    stream: IO[bytes]  # at its start, and able to go back there


def sources(path: Path, tally: Tally) -> Iterator[Source]:
    """Each file in `path`, unpacked. A stream is closed when the next is asked for."""
    for file in files_in(path, tally):
        name = _printable(str(file))
        with explaining_faults(name), file.open("rb") as stream:
            budget = Budget(name, max(limits.UNPACKED_ALLOWANCE, limits.UNPACKED_RATIO * file.stat().st_size))
            yield from _unpack(Source(name, stream), budget, tally, depth=0)


@contextmanager
def explaining_faults(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise not_utf8(name) from None
    except DAMAGE:
        raise UsageError(f"{name} is damaged or cut short. Download or copy it again.") from None
    except PermissionError:
        raise UsageError(f"{name} cannot be read: permission denied.") from None


def not_utf8(name: str) -> UsageError:
    return UsageError(f'{name} is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8").')


@dataclass
class Budget:
    """The bytes that one file on disk may still unpack to."""

    name: str
    left: int

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise UsageError(
                f"{self.name} unpacks to over {limits.UNPACKED_RATIO} times its size, which is the limit. "
                "If you trust it, unpack it first."
            )


class MeteredGzip(gzip.GzipFile):
    """Unlike zip, gzip does not state its size beforehand."""

    def __init__(self, stream: IO[bytes], budget: Budget) -> None:
        super().__init__(fileobj=stream, mode="rb")
        self.budget = budget

    def read(self, size: int | None = -1) -> bytes:
        return self._paid(super().read(size))

    def read1(self, size: int = -1) -> bytes:
        return self._paid(super().read1(size))

    def _paid(self, content: bytes) -> bytes:
        self.budget.spend(len(content))
        return content


@contextmanager
def on_disk(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A stream that seeks quickly. A packed one is copied to a file that has no name and ends with the process."""
    if type(stream) is io.BufferedReader:
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _unpack(source: Source, budget: Budget, tally: Tally, depth: int) -> Iterator[Source]:
    with explaining_faults(source.name):
        head = source.stream.read(512)
        source.stream.seek(0)
        if head.startswith(b"\x1f\x8b"):
            members = _gzip_member(source, budget)
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            members = _zip_members(source, budget, tally)
        elif head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
            members = _tar_members(source, budget, tally)
        elif OTHER_PACKING.match(head):
            raise UsageError(f"{source.name} is packed with bzip2, xz, zstd, 7-Zip or RAR. Unpack it first.")
        else:
            yield source
            return
        if depth == limits.ARCHIVE_DEPTH:
            raise UsageError(f"{budget.name} nests archives over {depth} deep, which is the limit. Unpack it first.")
        for member in members:
            yield from _unpack(member, budget, tally, depth + 1)


def _gzip_member(source: Source, budget: Budget) -> Iterator[Source]:
    stream: Any = MeteredGzip(source.stream, budget)
    with stream:
        yield Source(source.name, stream)


def _zip_members(source: Source, budget: Budget, tally: Tally) -> Iterator[Source]:
    with on_disk(source.stream) as file, zipfile.ZipFile(file) as archive:
        if "[Content_Types].xml" in archive.namelist():
            raise UsageError(f'{source.name} is an Office file. Save the sheet as "CSV UTF-8".')
        names = worth_reading((member.filename for member in archive.infolist() if not member.is_dir()), tally)
        budget.spend(sum(archive.getinfo(name).file_size for name in names))
        for name in names:
            try:
                stream = archive.open(name)
            except RuntimeError:
                raise UsageError(f"{source.name} has a password or an unusual compression. Unpack it first.") from None
            with stream:
                yield Source(f"{source.name}/{_printable(name)}", stream)


def _tar_members(source: Source, budget: Budget, tally: Tally) -> Iterator[Source]:
    with on_disk(source.stream) as file, tarfile.open(fileobj=file, mode="r:", errors="replace") as archive:
        members = {member.name: member for member in archive if member.isfile()}
        names = worth_reading(members, tally)
        budget.spend(sum(members[name].size for name in names if members[name].issparse()))
        for name in names:
            if stream := archive.extractfile(members[name]):
                yield Source(f"{source.name}/{_printable(name)}", stream)


def _printable(name: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in name)
