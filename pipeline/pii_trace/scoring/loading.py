"""Load gold and predictions. Both are read strictly: a record that went missing would change the scores."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pii_trace.errors import UsageError
from pii_trace.language import language_of
from pii_trace.readers import ReadOptions, Tally, input_files, read
from pii_trace.readers.chats import Item, Malformed
from pii_trace.readers.entries import WRONG_SHAPE
from pii_trace.readers.items import items
from pii_trace.readers.labelled import is_pii_trace, read_pii_trace, read_span, text_id
from pii_trace.readers.sources import explaining_faults, sources
from pii_trace.records import Conversation, Detection
from pii_trace.scoring.cores import in_this_process, on_all_cores

LABELLED_FORMATS = {"records", "pii-trace"}


def load_gold(path: Path, split: str | None, tally: Tally) -> list[Conversation]:
    """A release, a run folder, or a file of records. With `split`, only the files whose name starts with it."""
    paths = [file for file in input_files([path]) if file.name.startswith(f"{split}-")] if split else [path]
    if not paths:
        raise UsageError(f"{path} has no {split} split. Give a release that has one, or leave out --split.")
    gold = list(read(paths, tally=tally))
    if tally.positions:
        raise UsageError(f"Bad gold: {tally.positions[0]}.")
    if unlabelled := tally.formats.keys() - LABELLED_FORMATS:
        raise UsageError(f"{path} holds {min(unlabelled)} data, which has no spans. Gold is a release or records.")
    return gold


def with_languages(gold: Sequence[Conversation]) -> list[Conversation]:
    """Telling a language takes longer than scoring does, unless it is stated."""
    mapping = in_this_process if all(each.language for each in gold) else on_all_cores
    return [replace(each, language=language) for each, language in mapping(_languages, gold)]


def load_predictions(path: Path, gold: Sequence[Conversation]) -> list[Detection]:
    """A detection for each gold conversation, matched by id; where an id repeats, in order."""
    waiting: defaultdict[str | None, deque[int]] = defaultdict(deque)
    for index, conversation in enumerate(gold):
        waiting[conversation.id].append(index)
    detections: dict[int, Detection] = {}
    for position, item in _items(path):
        try:
            if isinstance(item, Malformed):
                raise item
            if not isinstance(item, dict):
                raise Malformed("not an object with an id and spans")
            if (id := text_id(item["id"])) not in waiting:
                raise Malformed(f"the id {str(id)[:80]!r} is unknown: no gold conversation with text has it")
            if not waiting[id]:
                raise Malformed(f"the id {str(id)[:80]!r} already has a prediction")
            index = waiting[id].popleft()
            detections[index] = _detection(item, gold[index])
        except Malformed as fault:
            raise UsageError(f"{position}: {fault}.") from None
        except WRONG_SHAPE:
            raise UsageError(f"{position}: it needs an id, and spans with turn, start, end and label.") from None
    if missing := [each.id for index, each in enumerate(gold) if index not in detections]:
        raise UsageError(
            f"{path} has no prediction for {len(missing):,} of {len(gold):,} conversations, first {missing[0][:80]!r}. "
            'Write a JSON line for each, with "spans": [] where nothing was found.'
        )
    return [detections[index] for index in range(len(gold))]


def _languages(batch: list[Conversation]) -> list[str]:
    return list(map(language_of, batch))


def _items(path: Path) -> Iterator[tuple[str, object]]:
    for source in sources(path, Tally()):
        with explaining_faults(source.name):
            yield from ((f"{source.name}, {place}", item) for place, item in items(source, ReadOptions()))


def _detection(item: Item, gold: Conversation) -> Detection:
    if item.get("failure"):
        return Detection(failure=" ".join(str(item["failure"]).split())[:100])
    if is_pii_trace(item):
        [own] = read_pii_trace(item, ReadOptions())
        texts, spans = [turn.text for turn in own.turns], own.spans
    else:
        texts = [turn["text"] for turn in item.get("turns") or ()]
        listed = (item.get("spans") or ()) if texts else item["spans"]
        spans = tuple(read_span(span, gold.turns) for span in listed)
    if texts and texts != [turn.text for turn in gold.turns]:
        raise Malformed("its turns differ from the gold's, so its offsets cannot be compared")
    return Detection(spans)
