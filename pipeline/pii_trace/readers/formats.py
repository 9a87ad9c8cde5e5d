"""The table of formats. Each record is recognised by its content, never by the name of its file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from pii_trace.readers import calls, chatgpt, claude, gemini, labelled, messages, open_webui, table, traces
from pii_trace.readers.chats import Chat, Item, Message, Piece
from pii_trace.readers.options import ReadOptions
from pii_trace.records import Conversation

Entry = Conversation | Chat | Piece

SUPPORTED = (
    "If it has a row for each message, name its columns with --conversation-column, --role-column and --text-column. "
    "Also read: ChatGPT, Claude, Gemini (Takeout, as JSON) and Open WebUI exports; OpenAI and Anthropic messages; "
    "ShareGPT, WildChat and LMSYS; Langfuse, LangSmith and OpenTelemetry traces; pii-trace records and releases; "
    "and PII-TRACE Parquet."
)
MESSAGE_FIELDS = {
    *("role", "from", "content", "value", "refusal", "tool_calls", "tool_call_id", "function_call"),
    *("name", "timestamp", "created_at", "model", "weight"),
}
ENVELOPES = ("data", "conversations", "chats", "items", "records", "rows")


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Item], bool]
    read: Callable[[Item, ReadOptions], Iterable[Entry | Message]]  # a lone message is one that is left out
    join: Callable[[Iterable[Piece], ReadOptions], Iterator[Message]] | None = None  # for formats that yield pieces
    if_empty: str = ""  # the likely cause when a file yields nothing


def having(*fields: str) -> Callable[[Item], bool]:
    wanted = set(fields)
    return lambda item: wanted <= item.keys()


def listing(field: str) -> Callable[[Item], bool]:
    """A list, or one that a table holds as JSON; a header has an empty string in its place."""

    def recognises(item: Item) -> bool:
        value = item.get(field)
        return isinstance(value, list) or (isinstance(value, str) and value[:1] in ("[", ""))

    return recognises


FORMATS = (
    Format("chatgpt", having("mapping"), chatgpt.read_chatgpt),
    Format("claude", having("chat_messages"), claude.read_claude),
    Format(
        "gemini",
        having("header", "title"),
        gemini.read_gemini,
        if_empty='No Gemini activity starts with the expected prefix. It is "Prompted" in English, and Google '
        "translates it: give yours with --gemini-prefix.",
    ),
    Format("open-webui", open_webui.is_open_webui, open_webui.read_open_webui),
    Format("pii-trace", labelled.is_pii_trace, labelled.read_pii_trace),
    Format("records", lambda item: isinstance(item.get("turns"), list), labelled.read_record),
    Format(
        "langfuse",
        traces.is_langfuse,
        traces.read_langfuse,
        traces.join_calls,
        "Export observations of the type GENERATION, with their input and output.",
    ),
    Format(
        "langsmith",
        having("run_type", "inputs"),
        traces.read_langsmith,
        traces.join_calls,
        "Export runs of the type llm, with their inputs and outputs.",
    ),
    Format(
        "otel",
        having("traceId", "spanId"),
        traces.read_otel,
        traces.join_calls,
        "Spans hold gen_ai.input.messages only when content capture is switched on.",
    ),
    Format("anthropic", messages.is_anthropic, calls.read_logged_call),
    Format("openai", listing("messages"), calls.read_logged_call),
    Format("sharegpt", listing("conversations"), messages.read_sharegpt),
    Format("wildchat", lambda item: isinstance(item.get("conversation"), list), messages.read_messages),
    Format("request-log", calls.is_wrapped_request, calls.read_logged_call),
)
TABLE = Format("csv", lambda item: False, table.read_row, table.join_rows)  # what it recognises depends on the options


def format_of(item: object, options: ReadOptions) -> Format | None:
    if not isinstance(item, dict):
        return None
    if table.is_row(item, options):
        return TABLE
    for candidate in FORMATS:
        if candidate.recognises(item):
            return candidate
    return TABLE if table.is_nearly_row(item, options) else None


def is_bare_message(item: object) -> bool:
    """A message with nothing that could say which conversation it belongs to."""
    return isinstance(item, dict) and item.keys() <= MESSAGE_FIELDS and bool(item.keys() & {"role", "from"})


def unwrap(item: object) -> list[object]:
    """The records within an envelope, such as an API's `{"data": [...]}`; or else the item itself."""
    if isinstance(item, list):
        return item if _holds_records(item) else [{"messages": item}]
    if not isinstance(item, dict):
        return [item]
    if "resourceSpans" in item:
        return list(traces.otel_spans(item))
    for name in ENVELOPES:
        if isinstance(inner := item.get(name), list) and _holds_records(inner):
            return inner
    return [item]


def _holds_records(items: list[object]) -> bool:
    """As opposed to the messages of one conversation."""
    first = items[0] if items else None
    return isinstance(first, dict) and any(format.recognises(first) for format in FORMATS)
