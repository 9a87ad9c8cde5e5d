"""Write files that hold source text: whole or not at all, for their owner only, and never over an input."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from pii_trace.errors import UsageError
from pii_trace.files import replacing, to_json
from pii_trace.readers.paths import Paths, input_files
from pii_trace.records import Conversation

OTHER_FORMATS = {".csv", ".tsv", ".xlsx", ".parquet", ".zip", ".gz"}


@contextmanager
def private_output(path: Path, inputs: Paths) -> Iterator[BinaryIO]:
    """Open it before the work starts, so that a wrong path costs nothing."""
    if str(path) in ("-", "/dev/stdout"):
        raise UsageError("This cannot be written to standard output. Give the name of a file.")
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is a folder or a device. Give the name of a file to write.")
    if path.exists() and any(map(path.samefile, input_files(inputs))):
        raise UsageError(f"{path} is one of the inputs. Write to another file, outside any input folder.")
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(replacing(path.resolve(), mode=0o600))
        except OSError as error:
            raise UsageError(f"{path} cannot be written: {error.strerror}.") from None
        yield file


@contextmanager
def records_output(path: Path, inputs: Paths) -> Iterator[BinaryIO]:
    with private_output(path, inputs) as file:
        if path.suffix.lower() in OTHER_FORMATS:
            raise UsageError(f"Records are written as JSON Lines, not as {path.suffix}. Name the file .jsonl.")
        yield file


def record_line(conversation: Conversation) -> bytes:
    """`spans` is written even when it is empty, which tells "nothing found" from "not looked at"."""
    line = to_json(conversation)
    return line + b"\n" if conversation.spans else line[:-1] + b',"spans":[]}\n'
