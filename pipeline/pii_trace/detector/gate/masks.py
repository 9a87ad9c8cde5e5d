"""Give each value a mask that it keeps, and turn masks back into values."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable

from pii_trace.entities import link
from pii_trace.records import LABELS, Conversation, Label, Span, Turn, Value

NAMES: dict[Label, str] = {label: label.removeprefix("private_").split("_")[0].upper() for label in LABELS}
LITERAL = "TEXT"
MASK = re.compile(rf"\[((?:{'|'.join((*NAMES.values(), LITERAL))})_[0-9]{{1,7}})(?:\.[0-9]{{1,5}})?\]")
MASK_BEGINNING = re.compile(r"\[[A-Z]{0,7}(?:_[0-9.]{0,13})?\Z")


class Masks:
    """An entity is `[PERSON_1]`, and its other spellings `[PERSON_1.2]` and so on, so each is restored exactly."""

    def __init__(self) -> None:
        self._values: list[Value] = []
        self._entities: dict[str, str] = {}  # such as PERSON_1, by text
        self._masks: dict[str, str] = {}  # by text
        self._texts: dict[str, str] = {}  # by mask
        self._numbers: Counter[str] = Counter()  # the last that each name, and each entity, has given out
        self._reserved: set[str] = set()

    def reserve(self, text: str) -> None:
        """Never give out a mask that this text already has in it."""
        self._reserved.update(MASK.findall(text))

    def add(self, values: Iterable[Value], language: str) -> None:
        new = list({value.text: value for value in values if value.text not in self._masks}.values())
        if not new:
            return
        self._values += new
        # Only the distinct values are linked, so the cost does not grow with the length of the conversation.
        turns = tuple(Turn("user", value.text) for value in self._values)
        spans = tuple(Span(turn, 0, len(value.text), value.label) for turn, value in enumerate(self._values))
        entities: dict[str | None, str] = {}
        for span in link(Conversation("", turns, language, spans)).spans:
            text = turns[span.turn].text
            if text not in self._masks:
                self._give(text, entities.get(span.entity_id) or self._new_entity(NAMES[span.label]))
            entities.setdefault(span.entity_id, self._entities[text])

    def of(self, text: str) -> str:
        return self._masks[text]

    def of_entity(self, text: str) -> str:
        """One mask for all spellings, for text that will not be restored."""
        return f"[{self._entities[text]}]"

    def of_literal(self, lookalike: str) -> str:
        """Text that equals a mask already in use gets a mask of its own, so that restoring leaves it as it was."""
        if lookalike in self._texts and lookalike not in self._masks:
            self._give(lookalike, self._new_entity(LITERAL))
        return self._masks.get(lookalike, lookalike)

    def restore(self, text: str, as_json: bool) -> str:
        def value(mask: re.Match[str]) -> str:
            original = self._texts.get(mask[0], mask[0])
            return json.dumps(original, ensure_ascii=False)[1:-1] if as_json else original

        return MASK.sub(value, text)

    def _new_entity(self, name: str) -> str:
        while True:
            self._numbers[name] += 1
            if (entity := f"{name}_{self._numbers[name]}") not in self._reserved:
                return entity

    def _give(self, text: str, entity: str) -> None:
        self._numbers[entity] += 1
        mask = f"[{entity}]" if self._numbers[entity] == 1 else f"[{entity}.{self._numbers[entity]}]"
        self._entities[text], self._masks[text], self._texts[mask] = entity, mask, text


class Restorer:
    """Restores one streamed text. It holds back only what may be the beginning of a mask."""

    def __init__(self, restore: Callable[[str], str], remember: Callable[[str, str], None]) -> None:
        self._restore, self._remember = restore, remember
        self._pieces: list[str] = []
        self._held = ""

    def feed(self, piece: str | None) -> str:
        self._pieces.append(piece or "")
        text = self._held + self._pieces[-1]
        beginning = MASK_BEGINNING.search(text)
        self._held = beginning[0] if beginning else ""
        return self._restore(text.removesuffix(self._held))

    def finish(self) -> str:
        reply = "".join(self._pieces)
        self._remember(reply, self._restore(reply))
        rest, self._held, self._pieces = self._held, "", []
        return rest
