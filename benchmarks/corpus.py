"""Load a labelled corpus folder, split into a half to tune on and a half to report."""

import hashlib
from pathlib import Path
from typing import Literal

from pii_trace.files import read_lines
from pii_trace.records import Conversation

Half = Literal["tune", "report", "all"]


def load(folder: Path, name: str, half: Half = "all") -> list[Conversation]:
    conversations = read_lines(folder / f"{name}.jsonl", Conversation)
    return [conversation for conversation in conversations if half in ("all", half_of(conversation))]


def half_of(conversation: Conversation) -> Half:
    """Conversations about one customer, known by a labelled email address, fall in the same half."""
    emails = sorted(value.text for value in conversation.values() if value.label == "private_email")
    return "tune" if hashlib.sha256((emails or [conversation.id])[0].encode()).digest()[0] % 2 else "report"
