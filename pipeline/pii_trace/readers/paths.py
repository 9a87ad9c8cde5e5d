"""From the paths that a user gives to the files that may hold conversations."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from pii_trace.errors import UsageError
from pii_trace.readers.tally import Tally

Paths = Path | str | Iterable[Path | str]

DATA_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".zip", ".gz", ".tgz", ".tar"}
ACCOUNT_CONVERSATIONS = r"conversations(-\d+)?\.json"
ACCOUNT_FILES = r"chat\.html|users?\.json"  # beside the conversations of ChatGPT and Claude


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, Path | str) else [Path(path) for path in paths]


def input_files(paths: Paths) -> list[Path]:
    """The files that reading these paths opens, in order."""
    return [file for path in as_paths(paths) for file in files_in(path, Tally())]


def files_in(path: Path, tally: Tally) -> list[Path]:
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
    return [top / name for name in worth_reading(found, tally)]


def _is_run(folder: Path) -> bool:
    return os.path.exists(folder / "private" / "config.json") or (
        os.path.exists(folder / "release" / "manifest.json") and os.path.exists(folder / "summary.json")
    )


def _refuse_folder(error: OSError) -> None:
    raise UsageError(f"{error.filename} cannot be read: {error.strerror}.")


def worth_reading(names: Iterable[str], tally: Tally) -> list[str]:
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
