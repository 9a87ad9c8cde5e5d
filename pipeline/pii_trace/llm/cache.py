"""Accepted replies, one file each, so that any number of processes can share them without a lock."""

from pathlib import Path


class ReplyCache:
    """A file is written in one go, with no sync: replies are JSON and are checked again when they are read,
    so one that a crash cut short is merely a miss."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._answered: set[str] = set()

    def get(self, task: str, key: str) -> str | None:
        try:
            return None if self.folder is None else (self.folder / task / key[:2] / key).read_bytes().decode()
        except FileNotFoundError, UnicodeDecodeError:
            return None

    def put(self, task: str, key: str, text: str) -> None:
        self._answered.add(task)
        if self.folder is not None:
            path = self.folder / task / key[:2] / key
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())

    def has_any(self, task: str) -> bool:
        return task in self._answered or (self.folder is not None and (self.folder / task).exists())
