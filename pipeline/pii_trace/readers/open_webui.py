"""Open WebUI's export of chats."""

import html
import re
from collections.abc import Iterator

from pii_trace.readers.chats import Chat, Item, Message, active_branch, as_list, message, other_branches, role_of
from pii_trace.readers.messages import read_content, read_message
from pii_trace.readers.options import ReadOptions

# A block that was never closed, because the answer was stopped, runs to the end.
HIDDEN_BLOCK = re.compile(
    r'\A\s*+<think>.*?(?:</think>|\Z)|<details\s++type="(reasoning|tool_calls)"(.*?)(?:</details>|\Z)\n?', re.DOTALL
)
TOOL_ATTRIBUTE = re.compile(r'\b(?:name|arguments|result)="([^"]*+)"')


def is_open_webui(item: Item) -> bool:
    chat = item.get("chat") or item
    return isinstance(chat, dict) and isinstance(chat.get("history"), dict)


def read_open_webui(item: Item, options: ReadOptions) -> Iterator[Chat]:
    history = (item.get("chat") or item)["history"]
    nodes = history["messages"]
    branch = active_branch(nodes, "parentId", history.get("currentId"), lambda node: node.get("timestamp") or 0)
    messages = [found for node in branch for found in _messages(node, options)]
    yield Chat(item.get("id"), messages + other_branches(len(nodes) - len(branch)))


def _messages(node: Item, options: ReadOptions) -> list[Message]:
    role, content = role_of(node["role"], options), node.get("content")
    if not content and node.get("output"):
        blocks = [
            block
            for output in node["output"]
            for block in (as_list(output["content"]) if output.get("type") == "message" else [output])
        ]
        return read_content(role, blocks)
    if role != "assistant" or not isinstance(content, str):
        return read_message(node, options)
    hidden = [
        message("tool", *map(html.unescape, TOOL_ATTRIBUTE.findall(block[2])))
        if block[1] == "tool_calls"
        else Message("reasoning")
        for block in HIDDEN_BLOCK.finditer(content)
    ]
    return [*hidden, message(role, HIDDEN_BLOCK.sub("", content))]
