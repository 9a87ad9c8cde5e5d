"""The request and the reply of one model call, as request logs and traces keep them."""

import re
from collections.abc import Iterator
from typing import Any

from pii_trace.readers.chats import Chat, Item, Malformed, Message, first_of, message
from pii_trace.readers.json_text import as_text, loads
from pii_trace.readers.messages import read_content, read_list, read_message, read_messages, system_prompt
from pii_trace.readers.options import ReadOptions

CUT_MESSAGES = re.compile(r'\s*\[?\s*\{\s*"(?:role|messages)"')
REQUESTS = ("request", "body", "params")  # in a proxy's log, and in OpenAI's and Anthropic's batch files


def is_wrapped_request(item: Item) -> bool:
    return isinstance(request := first_of(item, *REQUESTS), dict) and "messages" in request


def read_logged_call(item: Item, options: ReadOptions) -> Iterator[Chat]:
    """A list of messages, with the answer to it if that is kept beside the list."""
    [chat] = read_messages(item if "messages" in item else item | first_of(item, *REQUESTS), options)
    answered = any(last.kind == "assistant" for last in chat.messages[-1:])
    reply = None if answered else parsed(item.get("response"))
    if isinstance(reply, dict) and not reply.keys() & {"choices", "content", "message", "output"}:
        reply = None  # an error, or only a status
    yield chat._replace(messages=[*chat.messages, *read_reply(reply, options)])


def parsed(value: Any) -> Any:
    """An input or output may be JSON inside a string, or plain text."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{", '"', "null")):
        return value
    try:
        return loads(value)
    except Malformed:
        if CUT_MESSAGES.match(value):
            raise
        return value


def read_request(request: Any, options: ReadOptions) -> list[Message]:
    if not request:
        return []
    if isinstance(request, str):
        return [message("user", request)]
    if isinstance(request, list):
        entries = request[0] if isinstance(request[0], list) else request  # LangChain sends a batch of one
        return read_list([_from_langchain(entry) for entry in entries], options)
    for name in ("messages", "input", "contents", "prompt", "prompts"):
        if name in request and "role" not in request:
            inner = request[name][0] if name == "prompts" else request[name]
            return system_prompt(request.get("system") or request.get("instructions")) + read_request(inner, options)
    return read_message(request, options)


def read_reply(reply: Any, options: ReadOptions) -> list[Message]:
    """The first of a call's alternative outputs."""
    if reply is None or reply in ("", [], {}):
        return []
    if isinstance(reply, dict):
        reply = _from_langchain(reply)
        if "role" in reply or reply.keys() & {"content", "tool_calls"}:
            return read_message({"role": "assistant", **reply}, options)
        for name in ("choices", "generations", "message", "output", "completion", "text"):
            if name in reply:
                return read_reply(reply[name], options)
    elif isinstance(reply, list) and all(isinstance(entry, dict) and "type" in entry for entry in reply):
        # Blocks and items are parts of one output, not alternatives.
        entries = [_from_langchain(entry) for entry in reply]
        if any("role" in entry for entry in entries):
            return read_list(entries, options)
        return read_content("assistant", entries)
    elif isinstance(reply, list) and _is_output(reply[0]):
        return read_reply(reply[0], options)
    return [message("assistant", as_text(reply))]


def _is_output(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, dict) and bool(value.keys() & {"role", "message", "text"}))


def _from_langchain(entry: Item) -> Item:
    """LangChain names a message's role by its type or its class."""
    if "lc" in entry:
        return {"role": entry["id"][-1].removesuffix("Chunk").removesuffix("Message"), **entry["kwargs"]}
    return {"role": entry["type"], **entry} if entry.get("type") in ("human", "ai", "system", "tool") else entry
