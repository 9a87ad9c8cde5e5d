"""Limits on input. All are far above real use; they keep a damaged or hostile file from exhausting the machine."""

from collections.abc import Iterator
from typing import IO

from pii_trace.errors import UsageError

CONVERSATION_CHARACTERS = 20_000_000
RECORD_CHARACTERS = 128_000_000  # one JSON record or CSV line as stored, with its images, branches and escapes
JSON_DEPTH = 200
ARCHIVE_DEPTH = 4
UNPACKED_RATIO = 500  # times the size of the file on disk
UNPACKED_ALLOWANCE = 256_000_000  # bytes that any file may unpack to, whatever the ratio
UNRECOGNISED_RECORDS = 1000  # a file that opens with this many is not an export


def lines(name: str, text: IO[str]) -> Iterator[str]:
    while line := text.readline(RECORD_CHARACTERS + 1):
        check_record_size(name, len(line))
        yield line


def check_record_size(name: str, characters: int) -> None:
    if characters > RECORD_CHARACTERS:
        raise UsageError(
            f"{name} has a record of over {RECORD_CHARACTERS:,} characters, which is the limit. "
            "Export one conversation to a line, or to an item of a top-level array."
        )
