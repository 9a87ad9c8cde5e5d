"""Read one input into entries: whole conversations, or pieces of them. Explain an input that yields none."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from pii_trace.errors import UsageError
from pii_trace.readers import limits
from pii_trace.readers.chats import Malformed
from pii_trace.readers.formats import SUPPORTED, Entry, Format, format_of, is_bare_message, unwrap
from pii_trace.readers.items import items
from pii_trace.readers.options import ReadOptions
from pii_trace.readers.sources import Source, explaining_faults, sources
from pii_trace.readers.tally import Tally, listed
from pii_trace.records import Conversation

# Vendors publish no schemas. These are what a record of another shape raises as a reader walks through it.
WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError)


class Found(NamedTuple):
    format: Format
    file: str
    position: str
    entry: Entry


class NotAnExport(UsageError):
    """In a folder or an archive, such a file is passed over."""


def entries(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Found]:
    hints: dict[str, None] = {}
    productive = False
    for source in sources(path, tally):
        try:
            with explaining_faults(source.name):
                for found in _file_entries(source, options, tally, hints):
                    productive = productive or has_text(found.entry, options)
                    yield found
        except NotAnExport:
            if source.name == str(path):
                raise
            tally.pass_over(source.name)
    if not productive:
        raise UsageError(_why_nothing(path, tally, list(hints)))


def has_text(entry: Entry, options: ReadOptions) -> bool:
    if isinstance(entry, Conversation):
        return any(turn.text.strip() for turn in entry.turns)
    return any(message.is_kept(options) for message in entry.messages)


def _file_entries(source: Source, options: ReadOptions, tally: Tally, hints: dict[str, None]) -> Iterator[Found]:
    for place, record in _from_first_known(source, _records(source, options), options):
        position = f"{source.name}, {place}"
        try:
            if isinstance(record, Malformed):
                raise record
            if not isinstance(record, dict) or not (format := format_of(record, options)):
                raise Malformed("not a conversation in a known format")
            hints[format.if_empty] = None
            read = list(format.read(record, options))
        except UsageError as error:
            raise NotAnExport(f"{source.name}: {error}") from None
        except Malformed as fault:
            tally.skip("malformed", f"{position}: {fault}")
        except WRONG_SHAPE:
            tally.skip("malformed", f"{position}: a field is missing or has the wrong type")
        else:
            yield from (Found(format, source.name, position, entry) for entry in read)


def _records(source: Source, options: ReadOptions) -> Iterator[tuple[str, object]]:
    stream = items(source, options)
    for count, (place, item) in enumerate(stream):
        if count == 0 and place == "record 1" and is_bare_message(item):  # the whole array is one conversation
            yield place, {"messages": [item, *(message for _, message in stream)]}
            return
        try:
            yield from ((place, record) for record in unwrap(item, options))
        except WRONG_SHAPE:
            yield place, None


def _from_first_known(
    source: Source, records: Iterator[tuple[str, object]], options: ReadOptions
) -> Iterator[tuple[str, object]]:
    """All the records, once one of the first shows that the file is an export at all."""
    before: list[tuple[str, object]] = []
    cause = "is empty or in no known format"
    for place, record in islice(records, limits.UNRECOGNISED_RECORDS):
        if format_of(record, options):
            return chain(before, [(place, record)], records)
        before.append((place, record if isinstance(record, Malformed) else None))
        cause = "is in no known format"
        if isinstance(record, dict) and "data_files" in record:
            raise NotAnExport(
                f"{source.name} is only the index of a Claude export. Download the zips it links to, and give those."
            )
    if before and all(isinstance(record, Malformed) for _, record in before):
        raise UsageError(f"{source.name} has no readable record ({before[0][0]}: {before[0][1]}).")
    raise NotAnExport(f"{source.name} {cause}. These are read: {SUPPORTED}.")


def _why_nothing(path: Path, tally: Tally, hints: list[str]) -> str:
    facts = [f"{path} holds no conversation."]
    if tally.skipped:
        facts.append(
            f"Skipped: {listed(tally.skipped)}" + "".join(f" ({first})" for first in tally.positions[:1]) + "."
        )
    if tally.unread:
        facts.append(f"Files not read: {listed(tally.unread)}.")
    if tally.left_out.keys() & {"system", "tool"}:
        facts.append("--all-roles keeps system and tool turns.")
    if tally.unread["HTML"] and not hints:
        facts.append("Google Takeout writes HTML unless you choose JSON under 'Multiple formats'.")
    return " ".join([*facts, *(filter(None, hints) if hints else [f"These are read: {SUPPORTED}."])])
