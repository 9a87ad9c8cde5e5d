"""Read one input into entries: whole conversations, or pieces of them. Explain an input that yields none."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from pii_trace.errors import UsageError
from pii_trace.readers import limits
from pii_trace.readers.chats import Malformed, Message
from pii_trace.readers.formats import SUPPORTED, TABLE, Entry, Format, format_of, is_bare_message, unwrap
from pii_trace.readers.items import items
from pii_trace.readers.options import ReadOptions
from pii_trace.readers.sources import NotAnExport, Source, explaining_faults, sources
from pii_trace.readers.tally import Tally, listed
from pii_trace.records import Conversation

# Vendors publish no schemas. These are what a record of another shape raises as a reader walks through it.
WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError, AssertionError)


class Found(NamedTuple):
    format: Format
    source: Source
    position: str
    entry: Entry


def entries(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Found]:
    formats: dict[str, Format] = {}
    refusal, productive = None, False
    for source in sources(path, tally):
        try:
            with explaining_faults(source.name):
                for found in _file_entries(source, options, tally, formats):
                    productive = productive or has_text(found.entry, options)
                    yield found
        except NotAnExport as error:
            refusal = refusal or error
            tally.pass_over(source.name)
    if productive:
        return
    if refusal and tally.unread.total() == 1 and formats.keys() <= {TABLE.name} and not tally.skipped:
        raise refusal  # of the only file, so there is nothing to add
    raise UsageError(_why_nothing(path, tally, list(formats.values()), refusal))


def has_text(entry: Entry, options: ReadOptions) -> bool:
    if isinstance(entry, Conversation):
        return any(turn.text.strip() for turn in entry.turns)
    return any(message.is_kept(options) for message in entry.messages)


def _file_entries(source: Source, options: ReadOptions, tally: Tally, formats: dict[str, Format]) -> Iterator[Found]:
    begun = False
    for place, record in _from_first_known(source, _records(source, options), options):
        position = f"{source.name}, {place}"
        try:
            if isinstance(record, Malformed):
                raise record
            if not isinstance(record, dict) or not (format := format_of(record, options)):
                raise Malformed("not a conversation in a known format")
            formats[format.name] = format
            read = list(format.read(record, options))
        except (Malformed, UsageError) as fault:
            if isinstance(fault, UsageError) and not begun:  # the columns are wrong from the start
                raise NotAnExport(f"{source.name}: {fault}") from None
            tally.skip("malformed", f"{position}: {fault}")
        except WRONG_SHAPE:
            tally.skip("malformed", f"{position}: a field is missing or has the wrong type")
        else:
            begun = True
            tally.left_out.update(entry.kind for entry in read if isinstance(entry, Message))
            yield from (Found(format, source, position, entry) for entry in read if not isinstance(entry, Message))


def _records(source: Source, options: ReadOptions) -> Iterator[tuple[str, object]]:
    stream = items(source, options)
    for count, (place, item) in enumerate(stream):
        if count == 0 and place == "record 1" and is_bare_message(item):  # the whole array is one conversation
            yield place, {"messages": [item, *(message for _, message in stream)]}
            return
        try:
            yield from ((place, record) for record in unwrap(item))
        except WRONG_SHAPE:
            yield place, None


def _from_first_known(
    source: Source, records: Iterator[tuple[str, object]], options: ReadOptions
) -> Iterator[tuple[str, object]]:
    """All the records, once one of the first shows that the file is an export at all."""
    before: list[tuple[str, object]] = []
    for place, record in islice(records, limits.UNRECOGNISED_RECORDS):
        if format_of(record, options):
            return chain(before, [(place, record)], records)
        before.append((place, record if isinstance(record, Malformed) else None))
        if isinstance(record, dict) and "data_files" in record:
            raise NotAnExport(
                f"{source.name} is only the index of a Claude export. Download the zips it links to, and give those."
            )
    if not before:
        raise NotAnExport(f"{source.name} is empty: it has no records.")
    if all(isinstance(record, Malformed) for _, record in before):
        raise UsageError(f"{source.name} has no readable record ({before[0][0]}: {before[0][1]}).")
    raise NotAnExport(f"{source.name} is in no known format. {SUPPORTED}")


def _why_nothing(path: Path, tally: Tally, formats: list[Format], refusal: NotAnExport | None) -> str:
    facts = [f"{path} holds no conversation."]
    if tally.skipped:
        facts.append(f"Skipped: {listed(tally.skipped)}.")
        facts += [f"{first}." for first in tally.positions[:1]]
    elif formats:
        facts.append(formats[0].if_empty or "No user or assistant message has any text.")
    if tally.unread:
        facts.append(f"Files not read: {listed(tally.unread)}.")
    if not formats and tally.unread["HTML"]:
        facts.append("Google Takeout writes HTML unless you choose JSON under 'Multiple formats'.")
    if not formats or refusal:
        facts.append(str(refusal or SUPPORTED))
    return " ".join(facts)
