"""The conversations to train and validate on. They stay in memory: training writes no text to disk."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil
from pathlib import Path

from pii_trace import readers
from pii_trace.console import err
from pii_trace.detector.training.settings import TrainSettings
from pii_trace.entities import link
from pii_trace.errors import UsageError
from pii_trace.files import to_json
from pii_trace.language import language_of
from pii_trace.records import Conversation, Span
from pii_trace.template import fill, make_template
from pii_trace.values import draw_values


@dataclass(frozen=True)
class Data:
    train: list[list[Conversation]]  # of each dataset
    validation: list[Conversation]

    def all_train(self) -> list[Conversation]:
        return [conversation for dataset in self.train for conversation in dataset]

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for part in (*self.train, self.validation):
            digest.update(b"\n")
            for conversation in part:
                digest.update(to_json(conversation))
        return digest.hexdigest()


def read_data(datasets: Sequence[Path], settings: TrainSettings) -> Data:
    if len(settings.dataset_weights) not in (0, len(datasets)):
        raise UsageError(f"Setting dataset_weights: give one weight for each of the {len(datasets)} datasets.")
    splits = [_read_splits(dataset, settings) for dataset in datasets]
    data = Data([train for train, _ in splits], [each for _, validation in splits for each in validation])
    if not any(conversation.spans for conversation in data.all_train()):
        raise UsageError(
            "No conversation to train on has a span. Give a release of `pii-trace build`, or labelled records."
        )
    return data


def epoch_conversations(data: Data, settings: TrainSettings, epoch: int) -> list[Conversation]:
    rng = random.Random(f"{settings.seed} {epoch}")
    chosen: list[Conversation] = []
    for dataset, weight in zip(data.train, settings.dataset_weights or [1.0] * len(data.train), strict=True):
        copies, share = divmod(weight, 1)
        chosen += dataset * int(copies) + rng.sample(dataset, ceil(share * len(dataset)))
    return [with_fresh_values(conversation, rng) for conversation in chosen] if settings.fresh_values else chosen


def validation_conversations(data: Data, settings: TrainSettings) -> list[Conversation]:
    """With fresh values too, or a release's reserved domains and numbers would flatter or mislead."""
    rng = random.Random(settings.seed)
    return [with_fresh_values(each, rng) for each in data.validation] if settings.fresh_values else data.validation


def with_fresh_values(conversation: Conversation, rng: random.Random) -> Conversation:
    values = draw_values(conversation, rng, realistic=True)
    turns, spans = fill(make_template(conversation), lambda slot: values[slot.mention])
    return replace(conversation, turns=turns, spans=spans)


def _read_splits(dataset: Path, settings: TrainSettings) -> tuple[list[Conversation], list[Conversation]]:
    """A release's test split is never read."""
    release = dataset / "release" if (dataset / "release").is_dir() else dataset
    if any(release.glob("data/*-of-*.parquet")):
        return (
            _read(sorted(release.glob("data/train-*.parquet")), settings.limit),
            _read(sorted(release.glob("data/validation-*.parquet")), settings.limit),
        )
    conversations = _read([dataset], settings.limit)
    train: list[Conversation] = []
    validation: list[Conversation] = []
    for each in conversations:
        is_held_out = random.Random(each.group or each.id).random() < settings.validation
        (validation if is_held_out else train).append(each)
    return (train, validation) if train else (validation, [])


def _read(paths: Sequence[Path], limit: int | None) -> list[Conversation]:
    tally = readers.Tally()
    conversations = list(islice(readers.read(paths, tally=tally), limit)) if paths else []
    for note in tally.notes():
        err.print(note)
    return [link(replace(each, language=language_of(each), spans=_disjoint(each.spans))) for each in conversations]


def _disjoint(spans: Iterable[Span]) -> tuple[Span, ...]:
    """A token has one tag, so spans that overlap become one."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.turn, span.start, -span.end)):
        if merged and span.turn == merged[-1].turn and span.start < merged[-1].end:
            merged[-1] = replace(merged[-1], end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return tuple(merged)
