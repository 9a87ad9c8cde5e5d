"""Train the head that `local` puts on the embedded model: python -m training.train_head [CACHE_FILE]"""

import pickle
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import cross_entropy

from pii_trace.annotate.local.head import WEIGHTS, Head
from pii_trace.detector import privacy_filter
from pii_trace.detector.tags import tag_tokens
from pii_trace.detector.transcript import transcribe
from pii_trace.entities import link
from pii_trace.records import Conversation, Turn
from pii_trace.template import fill, make_template
from pii_trace.values import draw_values
from training.chats import read_chats

EPOCHS = 12
CHATS_PER_STEP = 8
LEARNING_RATE = 2e-3

Example = tuple[Tensor, Tensor]  # hidden states and tags


def variants(chat: Conversation) -> Iterator[Conversation]:
    """The chat, and a copy with other values: the auditor reads synthetic ones. Some copies lose their capitals."""
    yield chat
    rng = random.Random(chat.id)
    if chat.spans:
        linked = link(chat)
        values = draw_values(linked, rng, realistic=rng.random() < 0.7)
        turns, spans = fill(make_template(linked), lambda slot: values[slot.mention])
        chat = replace(chat, turns=turns, spans=spans)
    small = tuple(Turn(turn.role, turn.text.lower()) if turn.role == "user" else turn for turn in chat.turns)
    if rng.random() < 0.3 and replace(chat, turns=small).length == chat.length and small != chat.turns:
        yield replace(chat, turns=small)
    elif chat.spans:
        yield chat


def make_examples(chats: list[Conversation], cache: Path | None) -> list[Example]:
    known = pickle.loads(cache.read_bytes()) if cache and cache.exists() else {}
    transcripts = [transcribe(chat.turns) for chat in chats]
    if missing := [each.text for each in transcripts if each.text not in known]:
        scores = privacy_filter.load().score(missing, hidden=True)
        known |= {each.text: (each.offsets, each.hidden.astype(np.float16)) for each in scores}
        if cache:
            cache.write_bytes(pickle.dumps(known))
    examples = []
    for chat, transcript in zip(chats, transcripts, strict=True):
        offsets, hidden = known[transcript.text]
        tags = tag_tokens(offsets, map(transcript.place, chat.spans))
        examples.append((torch.from_numpy(hidden), torch.from_numpy(tags)))
    return examples


def train(examples: list[Example]) -> Head:
    torch.manual_seed(0)
    rng, head = random.Random(0), Head()
    sample = torch.cat([hidden for hidden, _ in examples[::5]]).float()
    head.mean.copy_(sample.mean(0))
    head.scale.copy_(sample.std(0))
    starts = range(0, len(examples), CHATS_PER_STEP)
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, total_steps=EPOCHS * len(starts))
    for _ in range(EPOCHS):
        rng.shuffle(examples)
        for start in starts:
            hidden, tags = map(torch.cat, zip(*examples[start : start + CHATS_PER_STEP], strict=True))
            optimizer.zero_grad()
            cross_entropy(head(hidden.float()), tags).backward()
            optimizer.step()
            schedule.step()
    return head


if __name__ == "__main__":
    chats = [variant for chat in read_chats() for variant in variants(chat)]
    examples = make_examples(chats, Path(sys.argv[1]) if sys.argv[1:] else None)
    save_file({name: tensor.half() for name, tensor in train(examples).state_dict().items()}, WEIGHTS)
    print(f"{len(examples):,} examples, {sum(len(tags) for _, tags in examples):,} tokens: wrote {WEIGHTS.name}")
