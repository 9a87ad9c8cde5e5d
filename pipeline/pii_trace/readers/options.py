"""The `[input]` settings. Each is a command-line option too."""

from typing import Literal

from pii_trace.settings import Settings


class ReadOptions(Settings):
    all_roles: bool = False
    """Keep the system and tool turns of exports. Records and releases always keep theirs."""
    conversation_column: str | None = None
    """In a table of messages, the column with the conversation's id; `none` if the file is one conversation."""
    role_column: str | None = None
    """The column that says who wrote the message."""
    text_column: str | None = None
    """The column that holds the message."""
    order_column: str | None = None
    """The column of numbers or times that orders the messages; `none` keeps the order of the file."""
    date_order: Literal["day-first", "month-first"] | None = None
    """How to read a date such as 01/02/2026 in the order column. Needed only where it changes the order."""
    user_roles: tuple[str, ...] = ()
    """Further role names that mean the user."""
    assistant_roles: tuple[str, ...] = ()
    """Further role names that mean the assistant."""
    side_calls: tuple[str, ...] = ("title", "titles", "guardrail", "guardrails", "moderation")
    """In traces, leave out the model calls whose name holds one of these words or phrases."""
    gemini_prefix: str = "Prompted"
    """What stands before each prompt in a Gemini activity log. Google translates it."""


DEFAULT_OPTIONS = ReadOptions()
