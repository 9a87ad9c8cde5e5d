"""Traces of model calls: Langfuse, LangSmith and OpenTelemetry."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from itertools import filterfalse
from typing import Any

from pii_trace.readers.calls import parsed, read_reply, read_request
from pii_trace.readers.chats import SPEAKERS, Item, Malformed, Message, Piece, plain_name
from pii_trace.readers.json_text import unpacked
from pii_trace.readers.messages import system_prompt
from pii_trace.readers.options import ReadOptions
from pii_trace.readers.ordering import iso_time, with_zone

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
MODEL_OPERATIONS = ("chat", "text_completion", "generate_content")
OTHER_STEP = Message("other_step")  # of a trace, and not a model call
SIDE_CALL = Message("side_call")


def is_langfuse(item: Item) -> bool:
    names = _plain_names(tuple(item))
    return {"type", "traceid"} <= names.keys() and bool({"input", "starttime"} & names.keys())


def read_langfuse(item: Item, options: ReadOptions) -> Iterator[Piece | Message]:
    fields = {plain: item[name] for plain, name in _plain_names(tuple(item)).items()}
    if plain_name(fields["type"]) != "generation":
        yield OTHER_STEP
        return
    key = fields.get("sessionid") or fields["traceid"]
    yield _call(key, fields.get("name"), fields.get("starttime"), fields.get("input"), fields.get("output"), options)


def read_langsmith(item: Item, options: ReadOptions) -> Iterator[Piece | Message]:
    if plain_name(item["run_type"]) != "llm":
        yield OTHER_STEP
        return
    # The `session_id` column is the project; the thread is in the metadata.
    metadata = (unpacked(item.get("extra") or None) or {}).get("metadata") or {}
    threads = (metadata.get(name) for name in ("thread_id", "session_id", "conversation_id"))
    key = next(filter(None, threads), item.get("trace_id") or item.get("id"))
    yield _call(key, item.get("name"), item.get("start_time"), item["inputs"], item.get("outputs"), options)


def otel_spans(item: Item) -> list[Item]:
    return [
        span
        for resource in item["resourceSpans"]
        for scope in resource.get("scopeSpans") or ()
        for span in scope.get("spans") or ()
    ]


def read_otel(span: Item, options: ReadOptions) -> Iterator[Piece | Message]:
    fields = _attributes(span.get("attributes"))
    operation = fields.get("gen_ai.operation.name")
    request, reply = fields.get("gen_ai.input.messages"), fields.get("gen_ai.output.messages")
    if operation not in MODEL_OPERATIONS and not request and not reply:
        yield OTHER_STEP
        return
    key = fields.get("gen_ai.conversation.id") or span["traceId"]
    # An agent's span repeats the calls that it encloses, so it takes its place after them.
    time = (operation == "invoke_agent" and span.get("endTimeUnixNano")) or span.get("startTimeUnixNano")
    system = system_prompt(parsed(fields.get("gen_ai.system_instructions")))
    call = _call(key, span.get("name"), time, request, reply, options)
    yield call._replace(messages=[*system, *call.messages])


def join_calls(calls: Iterable[Piece], options: ReadOptions) -> Iterator[Message]:
    """Each call usually repeats the history: take what follows its longest overlap with the turns so far."""
    spoken: list[Message] = []
    seen: set[Message] = set()  # histories often omit system and tool turns, so those take no part in the overlap
    for call in calls:
        said = list(filter(_is_spoken, call.messages))
        repeated = _overlap(spoken, said)
        spoken += said[repeated:]
        for found in call.messages:
            if not _is_spoken(found):
                if found == SIDE_CALL or found not in seen:
                    yield found
            elif repeated:
                repeated -= 1
            else:
                yield found
        seen.update(filterfalse(_is_spoken, call.messages))


def _is_spoken(found: Message) -> bool:
    return bool(found.text) and found.kind in SPEAKERS


def _overlap(before: list[Message], after: list[Message]) -> int:
    sizes = range(min(len(before), len(after)), 0, -1)
    return next((size for size in sizes if before[-size] == after[0] and before[-size:] == after[:size]), 0)


def _call(key: object, name: str | None, time: Any, request: Any, reply: Any, options: ReadOptions) -> Piece:
    if not key:
        raise Malformed("no trace id")
    if any(_words(side) in _words(name or "") for side in options.side_calls if side):
        return Piece(str(key), _sortable(time), [SIDE_CALL])
    messages = read_request(parsed(request), options) + read_reply(parsed(reply), options)
    return Piece(str(key), _sortable(time), messages)


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    return f" {' '.join(WORD.findall(name)).casefold()} "


def _sortable(time: Any) -> str:
    """A time as digits that sort as text."""
    if isinstance(time, str) and time and not time.replace(".", "", 1).isdecimal():
        try:
            time = iso_time(time.strip('" '))
        except ValueError:
            raise Malformed("the start time is not in ISO 8601, such as 2026-08-02T14:01:00Z") from None
    if isinstance(time, datetime):
        time = with_zone(time).timestamp()
    return f"{Decimal(time or 0):030.6f}"


def _attributes(pairs: list[Item] | None) -> Item:
    return {pair["key"]: _any_value(pair.get("value") or {}) for pair in pairs or ()}


def _any_value(value: Item) -> Any:
    if "arrayValue" in value:
        return [_any_value(inner) for inner in value["arrayValue"].get("values") or ()]
    if "kvlistValue" in value:
        return _attributes(value["kvlistValue"].get("values"))
    return next(iter(value.values()), None)


@lru_cache(maxsize=64)
def _plain_names(names: tuple[str, ...]) -> dict[str, str]:
    return {plain_name(name): name for name in names}
