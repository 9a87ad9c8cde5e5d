"""Reach every text in OpenAI-style messages, and refuse whatever else could carry personal data."""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any

from pydantic import BaseModel

from pii_trace.detector.gate.policy import Message
from pii_trace.errors import PiiTraceError
from pii_trace.records import Role, Turn

ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
CONTENT = {"content", "text", "refusal"}
TEXTS = CONTENT | {"reasoning", "reasoning_content", "arguments", "input"}
# The fields that each object may have, by the field that holds it. Any other must be empty.
FIELDS = {
    "message": {"role", "name", "content", "refusal", "reasoning", "reasoning_content"}
    | {"tool_calls", "tool_call_id", "function_call"},
    "content": {"type", "text", "refusal", "cache_control"},
    "cache_control": {"type", "ttl"},
    "tool_calls": {"id", "index", "type", "function", "custom"},
    "function": {"name", "arguments"},
    "function_call": {"name", "arguments"},
    "custom": {"name", "input"},
}
FIELD_NAME = re.compile(r"[a-z_]{1,30}")
TYPES = ("text", "input_text", "output_text", "refusal", "function", "custom", "ephemeral")
# The protocol breaks if these change, so they pass as they are, but only in a shape that leaves no room for prose.
CODES = {"role", "id", "tool_call_id", "name", "ttl", "index"}
CODE = re.compile(r"[A-Za-z0-9_.:-]{1,128}")


class UncheckableError(PiiTraceError):
    """A message holds something other than text."""


def as_dicts(messages: Iterable[Any]) -> list[Message]:
    """Dictionaries, also for the SDK's own message objects."""
    if isinstance(messages, str | Mapping):
        raise UncheckableError('Expected a list of messages, such as [{"role": "user", "content": "..."}].')
    dicts = [each.model_dump(exclude_none=True) if isinstance(each, BaseModel) else each for each in messages]
    for number, message in enumerate(dicts):
        if not isinstance(message, Mapping) or str(message.get("role")) not in ROLES:
            raise UncheckableError(f"Message {number} has no known role.")
    return [dict(message) for message in dicts]


def texts_in(messages: list[Message]) -> list[list[Turn]]:
    """Every text in reading order, as its parts. Only a message's content can have several."""
    texts: list[list[Turn]] = []
    open_content = None  # the number of the message whose content the last text is

    def collect(number: int, key: str, text: str) -> str:
        nonlocal open_content
        if key not in CONTENT or open_content != number:
            texts.append([])
        texts[-1].append(Turn(ROLES[messages[number]["role"]], text))
        open_content = number if key in CONTENT else None
        return text

    _rewritten(messages, collect)
    return texts


def with_texts(messages: list[Message], parts: Iterable[str]) -> list[Message]:
    """Copies with these in place of the parts that `texts_in` gives."""
    remaining = iter(parts)
    return _rewritten(messages, lambda *_: next(remaining))


def _rewritten(messages: list[Message], rewrite: Callable[[int, str, str], str]) -> list[Message]:
    """`rewrite` takes a message's number, a field's name and its text."""

    def visit(key: str, value: Any, number: int) -> Any:
        if isinstance(value, BaseModel):
            value = value.model_dump(exclude_none=True)
        if key in TEXTS and isinstance(value, str):
            return rewrite(number, key, value)
        if key in FIELDS and isinstance(value, list | tuple):
            return [visit(key, each, number) for each in value]
        if key in FIELDS and isinstance(value, Mapping):
            for name in value.keys() - FIELDS[key]:
                if value[name] not in (None, []) or not FIELD_NAME.fullmatch(name):
                    raise _uncheckable(number, name)
            return {name: visit(name, each, number) for name, each in value.items()}
        is_code = key in CODES and isinstance(value, str | int) and CODE.fullmatch(str(value))
        if is_code or value in (None, []) or (key == "type" and value in TYPES):
            return value
        raise _uncheckable(number, str(value) if key == "type" else key)

    return [visit("message", message, number) for number, message in enumerate(messages)]


def rewrite_reply(reply: Any, rewrite: Callable[[str], str]) -> Any:
    """A copy of a text, or of a message as a dictionary or an SDK object, with every string in it rewritten."""
    if isinstance(reply, str) and not isinstance(reply, Enum):
        return rewrite(reply)
    if isinstance(reply, list):
        return [rewrite_reply(each, rewrite) for each in reply]
    if isinstance(reply, dict):
        return {name: rewrite_reply(each, rewrite) for name, each in reply.items()}
    if isinstance(reply, BaseModel):
        return reply.model_copy(update=rewrite_reply({name: each for name, each in reply if each}, rewrite))
    return reply


def _uncheckable(number: int, name: str) -> UncheckableError:
    what = f"`{name}`" if FIELD_NAME.fullmatch(name) else "a field"
    return UncheckableError(f"Message {number} has {what}, which cannot be checked.")
