"""Small builders that many tests share."""

from pii_trace.records import Conversation, Turn
from training.chats import unmark


def chat(*texts, language="en", id="c"):
    """Alternating user and assistant turns. `«person:Ann»` marks a span."""
    turns, spans = [], []
    for index, marked in enumerate(texts):
        text, marks = unmark(marked, index)
        turns.append(Turn("assistant" if index % 2 else "user", text))
        spans += marks
    return Conversation(id, tuple(turns), language, tuple(spans))
