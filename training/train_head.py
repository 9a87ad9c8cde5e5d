"""Train the head that `local` puts on the embedded model: python -m training.train_head"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pii_trace  # noqa: F401  # isort: skip  (switches telemetry off)

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import cross_entropy

from pii_trace.annotate import rules
from pii_trace.annotate.local.clues import gather_clues
from pii_trace.annotate.local.head import WEIGHTS, Head
from pii_trace.annotate.local.reading import Reading, read
from pii_trace.detector.hardware import best_dtype
from pii_trace.detector.tags import tag_tokens
from pii_trace.records import Conversation
from training.chats import read_chats
from training.variants import excerpts, variants

COPIES = 2  # of each chat, beside itself
EPOCHS = 7
TOKENS_PER_STEP = 1024
LEARNING_RATE = 3e-3
GROUPS_APART = 10**9  # more than any chat's numbers for its groups


class Example(NamedTuple):
    """One row for each token of a chat."""

    hidden: Tensor
    clues: Tensor
    groups: Tensor
    tags: Tensor


def with_variants(chats: Sequence[Conversation]) -> list[Conversation]:
    return [*chats, *excerpts(chats), *(variant for seed in range(COPIES) for variant in variants(chats, seed))]


def make_examples(chats: Sequence[Conversation]) -> list[Example]:
    return [make_example(chat, reading) for chat, reading in zip(chats, read(chats), strict=True)]


def make_example(chat: Conversation, reading: Reading) -> Example:
    clues = gather_clues(reading, list(rules.find_hits(reading.pages)))
    tags = tag_tokens(reading.scored.offsets, map(reading.transcript.place, chat.spans))
    return Example(torch.from_numpy(reading.scored.hidden).bfloat16(), *map(torch.from_numpy, (*clues, tags)))


def train(examples: Sequence[Example]) -> Head:
    torch.manual_seed(0)
    head, dtype = Head(), best_dtype(torch.device("cpu"))
    apart = (each._replace(groups=each.groups + number * GROUPS_APART) for number, each in enumerate(examples))
    hidden, clues, groups, tags = map(torch.cat, zip(*apart, strict=True))
    for member in head.members:
        steps = list(_steps([len(each.tags) for each in examples]))
        optimizer = torch.optim.AdamW(member.parameters(), weight_decay=0.2, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, len(steps), pct_start=0.15)
        for rows in steps:
            with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
                loss = cross_entropy(member(hidden[rows].to(dtype), clues[rows], groups[rows]), tags[rows])
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(member.parameters(), 1.0)
            optimizer.step()
            schedule.step()
    return head.eval()


def _steps(lengths: list[int]) -> Iterator[Tensor]:
    """The rows of each step: the chats end to end, in a new order in each epoch."""
    chats = torch.arange(sum(lengths)).split(lengths)
    for _ in range(EPOCHS):
        rows = torch.cat([chats[number] for number in torch.randperm(len(chats)).tolist()])
        yield from rows.unfold(0, TOKENS_PER_STEP, TOKENS_PER_STEP)


if __name__ == "__main__":
    examples = make_examples(with_variants(list(read_chats())))
    save_file(train(examples).half().state_dict(), WEIGHTS)
    print(f"{len(examples):,} examples, {sum(len(each.tags) for each in examples):,} tokens: wrote {WEIGHTS.name}")
