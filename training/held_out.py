"""Score `local` on a fifth of the files in chats/, with a head trained on the rest: python -m training.held_out"""

from dataclasses import replace

import pii_trace  # noqa: F401  # isort: skip  (switches telemetry off)

from pii_trace.annotate.local import mark
from pii_trace.annotate.local.reading import read
from pii_trace.records import Conversation
from training.chats import file_of, read_chats
from training.scores import print_scores
from training.train_head import make_examples, train, with_variants

FOLDS = 5


def is_held_out(chat: Conversation) -> bool:
    return int(file_of(chat).rpartition("-")[2]) % FOLDS == 2


def main() -> None:
    chats = list(read_chats())
    held = [chat for chat in chats if is_held_out(chat)]
    head = train(make_examples(with_variants([chat for chat in chats if not is_held_out(chat)])))
    readings = zip(held, read(held), strict=True)
    print_scores((chat, mark(replace(chat, spans=()), reading, head).spans) for chat, reading in readings)


if __name__ == "__main__":
    main()
