"""Read invented, model-labelled conversations, such as those in chats/."""

import re
from collections.abc import Iterator
from pathlib import Path

from pii_trace.records import LABELS, Conversation, Role, Span, Turn

FOLDER = Path(__file__).with_name("chats")
ROLES: dict[str, Role] = {"U": "user", "A": "assistant", "T": "tool"}
SHORT_LABELS = {label.removeprefix("private_").split("_")[0]: label for label in LABELS}
MARK = re.compile(r"«(\w+):(.*?)»", re.DOTALL)


def unmark(marked: str, turn: int) -> tuple[str, list[Span]]:
    """The text without its `«person:Ann»` marks, and the spans that they stood for."""
    spans, removed = [], 0
    for mark in MARK.finditer(marked):
        start = mark.start() - removed
        spans.append(Span(turn, start, start + len(mark[2]), SHORT_LABELS[mark[1]]))
        removed += len(mark[0]) - len(mark[2])
    return MARK.sub(r"\2", marked), spans


def read_chats(folder: Path = FOLDER) -> Iterator[Conversation]:
    for path in sorted(folder.glob("*.txt")):
        parts = re.split(r"^=== (\w+) *\n", path.read_text("utf-8"), flags=re.MULTILINE)[1:]
        for number, (language, body) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            pieces = re.split(r"^([UAT]):\s", body, flags=re.MULTILINE)[1:]
            texts, spans = zip(*(unmark(text.strip(), turn) for turn, text in enumerate(pieces[1::2])), strict=True)
            turns = tuple(Turn(ROLES[role], text) for role, text in zip(pieces[::2], texts, strict=True))
            yield Conversation(f"{path.stem}-{number}", turns, language, tuple(span for each in spans for span in each))


def file_of(chat: Conversation) -> str:
    return chat.id.rpartition("-")[0]
