"""Parse JSON: a line at a time with `json`, and whole documents as a stream with `ijson`."""

import json
from collections.abc import Iterator
from itertools import accumulate
from typing import IO, Any

import ijson
import regex

from pii_trace.errors import UsageError
from pii_trace.readers import limits
from pii_trace.readers.chats import Malformed

SURROGATE = regex.compile(r"\\u[dD][89a-fA-F]")
LONE_SURROGATE = regex.compile(
    r"\\(?:\\(*SKIP)(*FAIL)|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w(*SKIP)(*FAIL)|u[dD][89a-fA-F][0-9a-fA-F]{2})"
)
LONGEST_ESCAPE = len(r"\ud83d\ude00")
NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
STEPS = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)  # data frames write NaN for a missing value


def loads(text: str) -> Any:
    try:
        return DECODER.decode(_repair(text))
    except ValueError, RecursionError:
        raise Malformed("not valid JSON, or cut short") from None


def unpacked(value: Any) -> Any:
    """Tables and traces keep JSON inside a string."""
    return loads(value) if isinstance(value, str) else value


def as_text(value: Any) -> str:
    """A tool's arguments or result, which may be any JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=float)


def line_items(name: str, text: IO[str]) -> Iterator[tuple[str, object]]:
    for number, line in enumerate(limits.lines(name, text), 1):
        # Files that were joined with `cat` keep their byte order marks, and lines cut from an array their commas.
        if content := line.lstrip("\ufeff").strip().removesuffix(","):
            try:
                yield f"line {number}", loads(content)
            except Malformed as fault:
                yield f"line {number}", fault


def document_items(name: str, text: IO[str], is_array: bool) -> Iterator[tuple[str, object]]:
    feed, number = Feed(name, text), 0
    try:
        for number, item in enumerate(ijson.items(feed, "item" if is_array else "", multiple_values=True), 1):
            feed.record_size = 0
            yield f"record {number}", item
    except UnicodeDecodeError:
        raise
    except ijson.JSONError, ArithmeticError, ValueError:
        if feed.ended:
            raise UsageError(f"{name} is cut short in record {number + 1}. Download or export it again.") from None
        raise UsageError(
            f"{name} is not valid JSON in record {number + 1} (JSON has no NaN, comments or trailing commas). "
            "Correct it, or export it again."
        ) from None


class Feed:
    """Text on its way to ijson, which garbles lone surrogates, and whose memory is quadratic in the depth."""

    def __init__(self, name: str, text: IO[str]) -> None:
        self.name, self.text = name, text
        self.record_size = self.depth = 0
        self.in_string = self.ended = False

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        # ijson scans an unfinished string again for each chunk, so chunks grow with the record, up to its limit.
        grown = min(self.record_size // 8, limits.RECORD_CHARACTERS - self.record_size)
        pieces = [self._take(max(size, grown))]
        while "\\" in pieces[-1][-LONGEST_ESCAPE:]:  # never stop within an escape
            pieces.append(self._take(1024))
        chunk = _repair("".join(pieces)).encode()
        self.ended = not chunk
        self._track_depth(chunk)
        return chunk

    def _take(self, size: int) -> str:
        self.record_size += size
        limits.check_record_size(self.name, self.record_size)
        return self.text.read(size)

    def _track_depth(self, chunk: bytes) -> None:
        """Count the brackets outside strings. This runs on every byte, so it is made of bulk operations."""
        structure = chunk.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, NOT_STRUCTURE)
        between_quotes = structure.replace(b'""', b"").split(b'"')
        brackets = b"".join(between_quotes[self.in_string :: 2])
        depths = list(accumulate(map(STEPS.__getitem__, brackets), initial=self.depth))
        if max(depths) > limits.JSON_DEPTH:
            raise UsageError(f"{self.name} nests JSON over {limits.JSON_DEPTH} deep, which is the limit.")
        self.depth = depths[-1]
        self.in_string ^= len(between_quotes) % 2 == 0


def _repair(text: str) -> str:
    """Half of a cut emoji becomes U+FFFD, because UTF-8 and Parquet cannot hold it."""
    return str(LONE_SURROGATE.sub("\ufffd", text)) if SURROGATE.search(text) else text
