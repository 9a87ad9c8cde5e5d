"""Small builders that many tests share."""

import re

from pii_trace.records import LABELS, Conversation, Span, Turn

SHORT_LABELS = {label.removeprefix("private_").split("_")[0]: label for label in LABELS}
MARK = re.compile(r"«(\w+):(.*?)»", re.DOTALL)


def chat(*texts, language="en", id="c"):
    """Alternating user and assistant turns. `«person:Ann»` marks a span; see SHORT_LABELS."""
    turns, spans = [], []
    for index, marked in enumerate(texts):
        for mark in MARK.finditer(marked):
            start = len(MARK.sub(r"\2", marked[: mark.start()]))
            spans.append(Span(index, start, start + len(mark[2]), SHORT_LABELS[mark[1]]))
        turns.append(Turn("assistant" if index % 2 else "user", MARK.sub(r"\2", marked)))
    return Conversation(id, tuple(turns), language, tuple(spans))
