"""From the paths that a user gives to streams of bytes: folders, zip, tar and gzip."""

import gzip
import io
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from pii_trace.errors import UsageError
from pii_trace.readers import limits
from pii_trace.readers.tally import Tally

DATA_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".zip", ".gz", ".tgz", ".tar"}
ACCOUNT_CONVERSATIONS = r"conversations(-\d+)?\.json"
ACCOUNT_FILES = r"chat\.html|users?\.json"  # beside the conversations of ChatGPT and Claude
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)


class NotAnExport(UsageError):
    """In a folder or an archive, such a file is passed over."""


@dataclass(frozen=True)
class Source:
    name: str
    stream: IO[bytes]  # at its start, and able to go back there


def input_files(paths: Sequence[Path]) -> list[Path]:
    """The files that reading these paths opens, in order."""
    return [file for path in paths for file in _files(path, Tally())]


def sources(path: Path, tally: Tally) -> Iterator[Source]:
    """Each file in `path`, unpacked. A stream is closed when the next is asked for."""
    for file in _files(path, tally):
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


def _files(path: Path, tally: Tally) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if not path.is_dir():
        raise UsageError(f"{path} is a pipe or a device. Save its content to a file, and give that.")
    top = path / "release" if _is_run(path) else path
    found: list[str] = []
    for folder, folders, files in os.walk(top, onerror=_refuse_folder):
        # A run that is kept beside its input is not input.
        folders[:] = [name for name in folders if not name.startswith(".") and not _is_run(Path(folder, name))]
        tally.unread.update("links_to_folders" for name in folders if Path(folder, name).is_symlink())
        found += [str(file.relative_to(top)) for name in files if (file := Path(folder, name)).is_file()]
    return [top / name for name in _worth_reading(found, tally)]


def _is_run(folder: Path) -> bool:
    return os.path.exists(folder / "private" / "config.json") or (
        os.path.exists(folder / "release" / "manifest.json") and os.path.exists(folder / "summary.json")
    )


def _refuse_folder(error: OSError) -> None:
    raise UsageError(f"{error.filename} cannot be read: {error.strerror}.")


def _worth_reading(names: Iterable[str], tally: Tally) -> list[str]:
    """The files of a folder or an archive that may hold conversations."""
    paths = {name: path for name in sorted(names) if not (path := PurePath(name)).name.startswith(".")}

    def folders_with(pattern: str) -> set[PurePath]:
        return {path.parent for path in paths.values() if re.fullmatch(pattern, path.name)}

    accounts = folders_with(ACCOUNT_CONVERSATIONS) & folders_with(ACCOUNT_FILES)
    data = {folder.parent for folder in folders_with(r".*\.parquet") if folder.name == "data"}
    releases = data & folders_with(r"manifest\.json")
    wanted = []
    for name, path in paths.items():
        if releases.intersection(path.parents) and path.parent.name != "data":
            continue  # its card, its manifest, and the same rows in another layout
        if reason := _why_unread(path, in_account=bool(accounts.intersection(path.parents))):
            tally.unread[reason] += 1
        else:
            wanted.append(name)
    return wanted


def _why_unread(path: PurePath, in_account: bool) -> str | None:
    suffix = path.suffix.lower()
    if "design_chats" in path.parts:
        return "Claude_project_chats"
    # What a user uploaded to a chat may be anything, another export included.
    if in_account and not re.fullmatch(ACCOUNT_CONVERSATIONS, path.name):
        return "account_files_and_uploads"
    if suffix == ".html":
        return "HTML"
    if "Takeout" in path.parts and suffix != ".json":
        return "account_files_and_uploads"
    return None if suffix in DATA_SUFFIXES else "of_other_types"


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
        names = _worth_reading((member.filename for member in archive.infolist() if not member.is_dir()), tally)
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
        names = _worth_reading(members, tally)
        budget.spend(sum(members[name].size for name in names if members[name].issparse()))
        for name in names:
            if stream := archive.extractfile(members[name]):
                yield Source(f"{source.name}/{_printable(name)}", stream)


def _printable(name: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in name)
