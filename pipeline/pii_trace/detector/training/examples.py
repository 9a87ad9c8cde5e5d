"""From conversations to an epoch's batches of tagged windows."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pii_trace.detector.padded import Frame
from pii_trace.detector.tags import TAGS, Integers, tag_tokens
from pii_trace.detector.tracer import NO_LABEL, Tracer
from pii_trace.detector.transcript import transcribe
from pii_trace.detector.windows import similar_batches, tokenize, windows
from pii_trace.records import Conversation

MOST_CLASS_WEIGHT = 10.0


class Example(NamedTuple):
    ids: Integers
    tags: Integers
    sensitive: int  # 0, 1 or NO_LABEL


def make_examples(conversations: Iterable[Conversation], tracer: Tracer) -> list[Example]:
    """Each token is learnt once an epoch. A window without PII that recurs, such as a system prompt's, counts once."""
    examples, seen = [], set()
    for conversation in conversations:
        transcript = transcribe(conversation.turns)
        tokens = tokenize(tracer.tokenizer, transcript.text)
        tags = tag_tokens(tokens.offsets, map(transcript.place, conversation.spans))
        sensitive = NO_LABEL if conversation.sensitive is None else int(conversation.sensitive)
        for window in windows(len(tags), tracer.window - tracer.frame.size, margin=0):
            example = Example(tokens.ids[window.start : window.end], tags[window.start : window.end], sensitive)
            key = (example.ids.tobytes(), sensitive)
            if example.tags.any() or key not in seen:
                examples.append(example)
                seen.add(key)
    return examples


def shuffled_batches(examples: Sequence[Example], frame: Frame, limit: int, rng: random.Random) -> list[list[Example]]:
    mixed = rng.sample(examples, len(examples))
    batches = similar_batches([len(example.ids) + frame.size for example in mixed], limit)
    rng.shuffle(batches)
    return [[mixed[index] for index in batch] for batch in batches]


def class_weights(examples: Sequence[Example], power: float) -> Tensor:
    counts = np.bincount(np.concatenate([example.tags for example in examples]), minlength=len(TAGS)) + 1
    return torch.from_numpy((counts.max() / counts) ** power).clamp(max=MOST_CLASS_WEIGHT).float()


def to_tensors(batch: Sequence[Example], frame: Frame) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Token ids, the attention mask, tags and sensitivity."""
    unlabelled = Frame((NO_LABEL,) * len(frame.before), (NO_LABEL,) * len(frame.after), NO_LABEL)
    tags, _ = unlabelled.batch([example.tags for example in batch])
    return *frame.batch([example.ids for example in batch]), tags, torch.tensor([each.sensitive for each in batch])
