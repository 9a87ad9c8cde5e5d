"""ChatGPT's account export."""

from collections.abc import Iterator

import regex

from pii_trace.readers.chats import (
    SPEAKERS,
    Chat,
    Item,
    Malformed,
    Message,
    active_branch,
    as_list,
    message,
    other_branches,
)
from pii_trace.readers.json_text import loads
from pii_trace.readers.options import ReadOptions

MARKER = regex.compile(r"\ue200([^\ue200\ue201]*+)\ue201|【\d++(?::\d++)?†[^【】]*+】")


def read_chatgpt(item: Item, options: ReadOptions) -> Iterator[Chat]:
    nodes = item["mapping"]
    if not isinstance(nodes, dict):
        raise Malformed("it has no mapping of messages")
    branch = active_branch(
        nodes, "parent", item.get("current_node"), lambda node: (node.get("message") or {}).get("create_time") or 0
    )
    messages = [_message(node["message"]) for node in branch if node.get("message")]
    others = sum(bool(node.get("message")) for node in nodes.values()) - len(messages)
    yield Chat(item.get("conversation_id") or item.get("id"), messages + other_branches(others))


def _message(entry: Item) -> Message:
    role, content = entry["author"]["role"], entry.get("content") or {}
    kind = content.get("content_type")
    parts = [
        part if isinstance(part, str) else part.get("text")
        for part in as_list(content.get("parts"))
        if isinstance(part, str) or (part and part.get("content_type") == "audio_transcription")
    ]
    if kind in ("thoughts", "reasoning_recap"):
        return Message("reasoning")
    if role == "tool" or entry.get("recipient") not in (None, "all"):
        return message("tool", *parts, content.get("text"), content.get("result"))
    if role == "system":
        return message("system", *parts)
    hidden = (entry.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    if hidden or kind not in ("text", "multimodal_text") or role not in SPEAKERS:
        return Message("hidden")
    if role == "assistant":
        parts = [_without_markers(part) for part in parts if part]
    return message(role, *parts)


def _without_markers(text: str) -> str:
    text = text.replace("\ue203", "").replace("\ue204", "")
    pieces, cursor = [], 0
    for marker in MARKER.finditer(text):
        before, name = text[cursor : marker.start()], _entity_name(marker[1] or "")
        pieces += [before, name] if name else [before.rstrip(" ")]
        cursor = marker.end()
    return "".join([*pieces, text[cursor:]])


def _entity_name(marker: str) -> str | None:
    """The name that the page shows in place of an `entity` marker."""
    kind, *arguments = marker.split("\ue202")
    try:
        name = loads(arguments[0])[1] if kind == "entity" else None
    except Malformed, LookupError, TypeError:
        return None
    return name if isinstance(name, str) else None
