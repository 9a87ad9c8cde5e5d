"""Claude.ai's account export."""

import re
from collections.abc import Iterator

from pii_trace.readers.chats import Chat, Item, Message, active_branch, as_list, message, other_branches, role_of
from pii_trace.readers.messages import read_content
from pii_trace.readers.options import ReadOptions

UNSUPPORTED_BLOCK = re.compile(r"```\nThis block is not supported on your current device yet\.\n```")


def read_claude(item: Item, options: ReadOptions) -> Iterator[Chat]:
    entries = branch = item["chat_messages"]
    if any(entry.get("parent_message_uuid") for entry in entries):
        nodes = {entry["uuid"]: entry for entry in entries}
        branch = active_branch(nodes, "parent_message_uuid", None, lambda entry: entry.get("created_at") or "")
    messages = [found for entry in branch for found in _messages(entry, options)]
    yield Chat(item.get("uuid"), messages + other_branches(len(entries) - len(branch)))


def _messages(entry: Item, options: ReadOptions) -> list[Message]:
    role = role_of(entry["sender"], options)
    pasted = [attachment.get("extracted_content") for attachment in entry.get("attachments") or ()]
    if content := entry.get("content"):
        return read_content(role, [*as_list(content), *pasted])
    # The flat text mixes in reasoning, so it serves only when there are no blocks.
    return [message(role, *UNSUPPORTED_BLOCK.split(entry.get("text") or ""), *pasted)]
