"""What the paraphraser sees: prose with placeholders. And the way back, from its wording to a conversation."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from pii_trace.forms.inflection import CASES, inflect_name
from pii_trace.llm.prompts import CHAT_TOKEN
from pii_trace.llm.quotes import SUBSTANCE
from pii_trace.paraphrase.structure import Range, fixed_ranges
from pii_trace.records import LABELS, Conversation, Span
from pii_trace.template import Slot, TemplateTurn, fill

KINDS = {label: label.removeprefix("private_").split("_")[0].upper() for label in LABELS}
NAMES = "|".join([*KINDS.values(), "KEEP"])
PLACEHOLDER = regex.compile(rf"\[(?P<name>(?:{NAMES})(?:_\d{{1,9}}){{1,2}})(?::[ ]?(?P<case>\p{{L}}{{1,15}}))?\]")
# Hidden in the source, so that in a reply it can only be a placeholder that the model broke or made up.
LOOKALIKE = regex.compile(rf"\[\p{{Lu}}[\p{{Lu}}\d_ ]{{2,30}}+(?::[ ]?\p{{L}}{{1,15}}+)?\]|(?i:{NAMES})\\?_\d++")

Pieces = tuple[str | Slot, ...]


@dataclass(frozen=True, slots=True)
class Masked:
    source: Conversation
    texts: tuple[str, ...]  # each turn, with placeholders
    hidden: dict[str, Pieces]  # what each placeholder stands for


def mask(source: Conversation) -> Masked:
    """Hide each marked value behind a placeholder for its entity and form, and what must not change behind KEEPs."""
    slots: defaultdict[int, list[tuple[Span, Slot]]] = defaultdict(list)
    for mention, span in enumerate(source.spans):
        slots[span.turn].append((span, Slot(span.label, span.entity_id or f"mention_{mention}", mention)))

    namer = _Namer()
    hidden: dict[str, Pieces] = {}
    texts = []
    for index, turn in enumerate(source.turns):
        parts, cursor = [], 0
        for start, end, pieces in _stretches(turn.text, slots[index]):
            only = pieces[0] if len(pieces) == 1 else None
            name = namer.form(only, turn.text[start:end]) if isinstance(only, Slot) else namer.next("KEEP")
            hidden.setdefault(name, pieces)
            parts += [turn.text[cursor:start], f"[{name}]"]
            cursor = end
        texts.append("".join([*parts, turn.text[cursor:]]))
    return Masked(source, tuple(texts), hidden)


def unmask(masked: Masked, texts: Sequence[str]) -> Conversation:
    """Put the source values back into new wording, each name in the case that its placeholder asks for."""
    source, language = masked.source, masked.source.language or "und"
    values = [value.text for value in source.values()]
    template = []
    for turn, text in zip(source.turns, texts, strict=True):
        pieces: list[str | Slot] = []
        cursor = 0
        for placeholder in PLACEHOLDER.finditer(text):
            name, case = placeholder["name"], (placeholder["case"] or "").lower()[:3]
            inserted = masked.hidden[name]
            if name.startswith("PERSON") and case in CASES.get(language, ()) and isinstance(slot := inserted[0], Slot):
                inserted = (replace(slot, mention=len(values)),)
                values.append(inflect_name(values[slot.mention], case, language))
            pieces += [text[cursor : placeholder.start()], *inserted]
            cursor = placeholder.end()
        template.append(TemplateTurn(turn.role, (*pieces, text[cursor:])))
    turns, spans = fill(tuple(template), lambda slot: values[slot.mention])
    return replace(source, turns=turns, spans=spans)


class _Namer:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.entities: dict[str, str] = {}
        self.forms: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def next(self, kind: str) -> str:
        self.counts[kind] += 1
        return f"{kind}_{self.counts[kind]}"

    def form(self, slot: Slot, text: str) -> str:
        """PERSON_1 for an entity's first form, then PERSON_1_2 and so on."""
        if slot.entity_id not in self.entities:
            self.entities[slot.entity_id] = self.next(KINDS[slot.label])
        entity, forms = self.entities[slot.entity_id], self.forms[slot.entity_id]
        number = forms.setdefault(text, len(forms) + 1)
        return entity if number == 1 else f"{entity}_{number}"


def _stretches(text: str, slots: Sequence[tuple[Span, Slot]]) -> Iterator[tuple[int, int, Pieces]]:
    """The stretches of a turn to hide, in order, each cut into its text and slots."""
    lookalikes = [match.span() for pattern in (LOOKALIKE, CHAT_TOKEN) for match in pattern.finditer(text)]
    fixed = _merged(text, [*fixed_ranges(text), *lookalikes], across_punctuation=True)
    position = 0
    for start, end in _merged(text, [*fixed, *((span.start, span.end) for span, _ in slots)]):
        pieces: list[str | Slot] = []
        cursor = start
        while position < len(slots) and slots[position][0].start < end:
            span, slot = slots[position]
            pieces += [text[cursor : span.start], slot]
            cursor, position = span.end, position + 1
        yield start, end, tuple(piece for piece in [*pieces, text[cursor:end]] if piece)


def _merged(text: str, ranges: list[Range], across_punctuation: bool = False) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and (
            start < merged[-1][1] or (across_punctuation and not SUBSTANCE.search(text, merged[-1][1], start))
        ):
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged
