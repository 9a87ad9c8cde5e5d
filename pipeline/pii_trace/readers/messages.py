"""Lists of messages: OpenAI, Anthropic, ShareGPT, WildChat and LMSYS. Traces hold the same messages."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pii_trace.readers.chats import Chat, Item, Malformed, Message, as_list, first_of, message, role_of
from pii_trace.readers.json_text import as_text, unpacked
from pii_trace.readers.options import ReadOptions

TEXT_BLOCKS = {None, "text", "input_text", "output_text", "refusal"}
REASONING_BLOCKS = {"thinking", "redacted_thinking", "reasoning"}
TOOL_CALLS = {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call"}
TOOL_RESULTS = {"tool_result", "mcp_tool_result", "tool_call_response", "function_call_output"}
ANTHROPIC_BLOCKS = {"tool_use", "tool_result", "thinking", "redacted_thinking", "document", "image"}

PIECE_ID = re.compile(r"(.+)_\d+")
NUMBERED_ID = re.compile(r"(?:id|row|[a-z_-]{4,})_\d+")  # "sample_17" counts chats; "aB3xQ_14" is a piece of one


def is_anthropic(item: Item) -> bool:
    if not isinstance(messages := item.get("messages"), list):
        return False
    contents = [entry.get("content") for entry in messages if isinstance(entry, dict)]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return bool(item.get("system")) or any(
        isinstance(block, dict) and str(block.get("type")) in ANTHROPIC_BLOCKS for block in blocks
    )


def read_messages(item: Item, options: ReadOptions) -> Iterator[Chat]:
    """A chat whose list of messages has any of the usual names."""
    entries = first_of(item, "messages", "conversations", "conversation")
    messages = [*system_prompt(item.get("system")), *read_list(unpacked(entries), options)]
    yield Chat(first_of(item, "id", "conversation_id", "conversation_hash", "custom_id"), messages)


def read_sharegpt(item: Item, options: ReadOptions) -> Iterator[Chat]:
    for chat in read_messages(item, options):
        piece = PIECE_ID.fullmatch(str(chat.id))
        yield chat._replace(group=piece[1]) if piece and not NUMBERED_ID.fullmatch(piece[0]) else chat


def system_prompt(content: Any) -> list[Message]:
    return read_content("system", content) if content else []


def read_list(entries: Any, options: ReadOptions) -> list[Message]:
    if not isinstance(entries, list):
        raise Malformed("its messages are not a list")
    return [found for entry in entries for found in read_message(entry, options)]


def read_message(entry: Item, options: ReadOptions) -> list[Message]:
    """A source message: at most one turn of its role, with any tool calls, results and reasoning around it."""
    name = first_of(entry, "role", "from", "sender", "speaker")
    if name is None and entry.get("type") in TOOL_CALLS | TOOL_RESULTS | REASONING_BLOCKS:
        return read_content("tool", [entry])
    content = first_of(entry, "content", "value", "parts", "text", "message")
    role = role_of(name, options)
    if role == "tool" and not _is_blocks(content):
        content = as_text(content)
    blocks = [*as_list(content), entry.get("refusal")]
    calls = [*(entry.get("tool_calls") or ()), *filter(None, [entry.get("function_call")])]
    return read_content(role, [*blocks, *({"type": "tool_call", **(call.get("function") or call)} for call in calls)])


def read_content(role: str, content: Any) -> list[Message]:
    parts = [part for block in as_list(content) if (part := _part(role, block))]
    said = message(role, *(part.text for part in parts if part.kind == role))
    # What was said stands where its first part does: after the tool results that it answers, before its tool calls.
    runs = [list(run) for _, run in groupby(parts, key=lambda part: part.kind == role)]
    before = runs.pop(0) if runs and runs[0][0].kind != role else []
    after = [part for run in runs for part in run if part.kind != role]
    return [*before, said, *after] if said.text or not (before or after) else [*before, *after]


def _is_blocks(content: Any) -> bool:
    known = TEXT_BLOCKS - {None} | TOOL_RESULTS | ANTHROPIC_BLOCKS | {"image_url"}
    return isinstance(content, list) and all(isinstance(b, dict) and b.get("type") in known for b in content)


def _part(role: str, block: Any) -> Message | None:
    if block is None or isinstance(block, str):
        return Message(role, block) if block else None
    kind = block.get("type") and block["type"].strip().lower()
    if kind in TEXT_BLOCKS:
        return Message(role, block.get("text") or block.get("content") or block.get("refusal") or "")
    if kind == "document" and (source := block.get("source") or {}).get("type") in ("text", "content"):
        return _text_of(role, source.get("data") or source.get("content"))
    if kind in REASONING_BLOCKS:
        return Message("reasoning")
    if kind in TOOL_CALLS:
        return message("tool", f"{block.get('name') or ''}({_arguments(block)})")
    if kind in TOOL_RESULTS:
        result = first_of(block, "content", "response", "output")
        return _text_of("tool", result if _is_blocks(result) else as_text(result))
    return Message("not_text")


def _text_of(role: str, content: Any) -> Message:
    return message(role, *(part.text for part in read_content(role, content)))


def _arguments(call: Item) -> str:
    """Written in one way, so that a call that a later request repeats is seen to be the same."""
    arguments = first_of(call, "arguments", "input", "args")
    try:
        return as_text(unpacked(arguments))
    except Malformed:
        return str(arguments)
