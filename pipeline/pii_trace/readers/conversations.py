"""Turn the entries of all inputs into conversations."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import cast

from pii_trace.errors import UsageError
from pii_trace.readers import limits
from pii_trace.readers.chats import ROLE_NAMES, Chat, Piece, up_to_limit
from pii_trace.readers.entries import entries, has_text
from pii_trace.readers.formats import FORMATS, TABLE
from pii_trace.readers.labelled import text_id
from pii_trace.readers.options import DEFAULT_OPTIONS, ReadOptions
from pii_trace.readers.paths import Paths, as_paths
from pii_trace.readers.spool import Spool
from pii_trace.readers.tally import Tally
from pii_trace.records import Conversation, Role, Turn

JOINS = {format.name: format.join for format in (*FORMATS, TABLE) if format.join}


def read(paths: Paths, options: ReadOptions = DEFAULT_OPTIONS, tally: Tally | None = None) -> Iterator[Conversation]:
    """Stream the conversations in files, folders and archives. `tally` gets what was read and what was left out."""
    tally = tally or Tally()
    for format, position, entry in _whole_entries(as_paths(paths), options, tally):
        conversation = entry if isinstance(entry, Conversation) else _conversation(entry, options, tally)
        if not has_text(conversation, options):
            tally.skipped["empty"] += 1
        elif conversation.length > limits.CONVERSATION_CHARACTERS:
            tally.skip("too_long", f"{position}: over the limit of {limits.CONVERSATION_CHARACTERS:,} characters")
        else:
            tally.formats[format] += 1
            tally.turns += len(conversation.turns)
            yield conversation if conversation.id else replace(conversation, id=f"conversation-{tally.conversations}")
    if not tally.conversations:
        raise UsageError(" ".join(["No conversation was read.", *map(str.strip, tally.notes()[:3])]))


def check(paths: Paths, options: ReadOptions = DEFAULT_OPTIONS) -> None:
    """Raise UsageError for an input that is missing, unreadable, unknown or empty. Reading stops at its first text."""
    for path in as_paths(paths):
        any(has_text(found.entry, options) for found in entries(path, options, Tally()))


def _whole_entries(
    paths: Sequence[Path], options: ReadOptions, tally: Tally
) -> Iterator[tuple[str, str, Conversation | Chat]]:
    with closing(Spool()) as spool:
        tables, last_table = 0, None
        for format, source, position, entry in chain.from_iterable(entries(path, options, tally) for path in paths):
            if not isinstance(entry, Piece):
                yield format.name, position, entry
                continue
            if format is TABLE and source is not last_table:
                tables, last_table = tables + 1, source
            # Two tables may both number their conversations from 1, while a trace runs on in the next file.
            spool.add(format.name, entry, position, tables if format is TABLE else None)
        for group in spool.groups():
            joined = JOINS[group.format](group.pieces, options)
            messages = list(up_to_limit(joined, lambda message: message.kept_length(options)))
            # The same id in two tables may still be one chat, so they share a group.
            yield group.format, group.position, Chat(group.key, messages, group.key if tables > 1 else None)


def _conversation(chat: Chat, options: ReadOptions, tally: Tally) -> Conversation:
    turns = []
    for message in chat.messages:
        if message.is_kept(options):
            turns.append(Turn(cast(Role, message.kind), message.text))
        else:
            tally.left_out["without_text" if message.kind in ROLE_NAMES and not message.text else message.kind] += 1
    return Conversation(text_id(chat.id) or "", tuple(turns), group=chat.group)
