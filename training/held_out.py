"""Score `local` on a fifth of the files in chats/, with a head trained on the rest: python -m training.held_out"""

from collections.abc import Iterable
from dataclasses import replace

import pii_trace  # noqa: F401  # isort: skip  (switches telemetry off)

from pii_trace.annotate.local import mark
from pii_trace.annotate.local.reading import read
from pii_trace.records import Conversation, Span
from training.chats import file_of, read_chats
from training.train_head import make_examples, train, with_variants

FOLDS = 5


def is_held_out(chat: Conversation) -> bool:
    return int(file_of(chat).rpartition("-")[2]) % FOLDS == 2


def letters(chat: Conversation, spans: Iterable[Span]) -> set[tuple[int, int]]:
    """The turn and position of each letter and digit in the spans."""
    places = ((span.turn, index) for span in spans for index in range(span.start, span.end))
    return {(turn, index) for turn, index in places if chat.turns[turn].text[index].isalnum()}


def main() -> None:
    chats = list(read_chats())
    held = [chat for chat in chats if is_held_out(chat)]
    head = train(make_examples(with_variants([chat for chat in chats if not is_held_out(chat)])))
    missed = wrong = changed = 0
    for chat, reading in zip(held, read(held), strict=True):
        found = mark(replace(chat, spans=()), reading, head).spans
        marked, private = letters(chat, found), letters(chat, chat.spans)
        missed += sum(not letters(chat, [span]) <= marked for span in chat.spans)
        wrong += sum(private.isdisjoint(letters(chat, [span])) for span in found)
        changed += bool(found) and not chat.spans
    print(f"Mentions not wholly marked: {missed:,} of {sum(len(chat.spans) for chat in held):,}")
    print(f"Marks on nothing private: {wrong:,}")
    print(f"Chats without PII that got a mark: {changed:,} of {sum(not chat.spans for chat in held):,}")


if __name__ == "__main__":
    main()
