"""Gather the scattered pieces of conversations on disk, so that memory stays flat."""

import json
import sqlite3
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from pii_trace.errors import PiiTraceError
from pii_trace.readers.chats import Message, Piece


class Group(NamedTuple):
    format: str
    key: str
    position: str  # of its first piece
    pieces: Iterator[Piece]


class Spool:
    def __init__(self) -> None:
        # SQLite keeps the file open after its name is gone, so not even kill -9 leaves any text behind.
        with tempfile.NamedTemporaryFile() as file:
            self.database = sqlite3.connect(file.name, check_same_thread=False)
            self.database.executescript(
                """PRAGMA journal_mode = OFF;
                PRAGMA synchronous = OFF;
                PRAGMA cache_size = -32000;
                CREATE TABLE pieces (format, scope, key, rank, position, cell, messages);"""
            )

    def add(self, format: str, piece: Piece, position: str, file: int | None) -> None:
        """With a `file`, the key holds within that file only, and the pieces come back as they were added.

        Without one, it holds throughout the input, and they come back sorted by their `order`.
        """
        rank = piece.order if file is None else ""
        row = (format, file or 0, piece.key, rank, position, piece.order, json.dumps(piece.messages))
        self._write("INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def groups(self) -> Iterator[Group]:
        """In order of first appearance."""
        self._write("CREATE INDEX by_key ON pieces (format, scope, key, rank)")
        firsts = """SELECT format, scope, key, position FROM pieces
            WHERE rowid IN (SELECT min(rowid) FROM pieces GROUP BY format, scope, key) ORDER BY rowid"""
        for format, scope, key, position in self.database.execute(firsts):
            yield Group(format, key, position, self._pieces(format, scope, key))

    def close(self) -> None:
        self.database.close()

    def _write(self, statement: str, row: tuple[object, ...] = ()) -> None:
        try:
            self.database.execute(statement, row)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
                raise
            raise PiiTraceError(
                f"The disk that holds {tempfile.gettempdir()} is full. Free some space, and run the same command again."
            ) from None

    def _pieces(self, format: str, scope: int, key: str) -> Iterator[Piece]:
        query = """SELECT cell, messages, position FROM pieces
            WHERE format = ? AND scope = ? AND key = ? ORDER BY rank, rowid"""
        for order, messages, position in self.database.execute(query, (format, scope, key)):
            yield Piece(key, order, [Message(*fields) for fields in json.loads(messages)], position)
