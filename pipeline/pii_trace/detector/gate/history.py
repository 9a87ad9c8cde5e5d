"""Remember what was found in each text of a conversation, so that the detector reads it only once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import regex

from pii_trace.annotate.spread import spread
from pii_trace.detector.gate.passages import Passage, passage_of
from pii_trace.detector.gate.policy import Policy
from pii_trace.detector.gate.scan import scan
from pii_trace.forms import find_forms
from pii_trace.forms.lexicon import is_ordinary
from pii_trace.language import language_of
from pii_trace.records import Conversation, Detector, Role, Span, Turn, Value

ROUNDS = 2  # a form found in a new text, such as a fuller name, has forms of its own in the old ones
CONTEXT_CHARACTERS = 300  # "4821" is a PIN only after the question that asked for one


@dataclass(eq=False)
class Scanned:
    role: Role
    passage: Passage
    detected: list[Span] = field(default_factory=list)  # as the detector gave them, with labels that merging loses
    spans: list[Span] = field(default_factory=list)  # sorted and disjoint, with the other forms of known values
    sensitive: bool | None = None
    searched: int = 0  # how many of the known values it was searched for

    @property
    def turn(self) -> Turn:
        return Turn(self.role, self.passage.view)

    def value_of(self, span: Span) -> Value:
        return Value(self.passage.view[span.start : span.end], span.label)


class History:
    def __init__(self, detector: Detector, policy: Policy, language: str | None) -> None:
        self._detector, self._policy, self._stated_language = detector, policy, language
        self._scanned: dict[tuple[str, Turn], Scanned] = {}  # by the end of the text before it, and the text
        self._known: dict[Value, None] = {}
        self.language = "und"

    def read(self, turns: Sequence[Turn]) -> list[Scanned]:
        """What each turn holds. Nothing is remembered of a call that fails."""
        contexts = ["", *(turn.text[-CONTEXT_CHARACTERS:] for turn in turns)]
        keys = list(zip(contexts, turns, strict=False))
        if any(key not in self._scanned for key in keys):
            self.language = language_of(Conversation("", tuple(reversed(turns)), self._stated_language))
            self._scanned |= self._detect(keys)
        texts = [self._scanned[key] for key in keys]
        for _ in range(ROUNDS):
            self._spread(list(dict.fromkeys(texts)))
        return texts

    def learn_name(self, name: str) -> None:
        """Mask a speaker's name in the texts too, unless it is a word such as "customer"."""
        words = regex.findall(r"\p{L}{2,}", name)
        if not all(is_ordinary(word, "en") for word in words):
            self._known[Value(name, "private_person")] = None

    def _detect(self, keys: list[tuple[str, Turn]]) -> dict[tuple[str, Turn], Scanned]:
        new: dict[tuple[str, Turn], Scanned] = {}
        turns: list[Turn] = []
        by_turn: dict[int, Scanned] = {}
        for index, (context, turn) in enumerate(keys):
            if (context, turn) in self._scanned:
                continue
            if index and keys[index - 1] in self._scanned:
                turns.append(Turn(keys[index - 1][1].role, context))
            by_turn[len(turns)] = text = new.setdefault((context, turn), Scanned(turn.role, passage_of(turn.text)))
            turns.append(text.turn)

        detection = scan(self._detector, self._policy, Conversation("", tuple(turns), self.language), list(self._known))
        for span in detection.spans:
            if span.turn in by_turn:
                by_turn[span.turn].detected += by_turn[span.turn].passage.clip([span])
        for text in new.values():
            text.sensitive = detection.sensitive
            self._known |= dict.fromkeys(map(text.value_of, text.detected))
        return new

    def _spread(self, texts: list[Scanned]) -> None:
        """Search new texts for every known value, and old texts for the new values only."""
        known = list(self._known)
        behind = [text for text in texts if text.searched < len(known)]
        changed = [text for text in behind if not text.searched]
        if old := [text for text in behind if text.searched]:
            new_values = known[min(text.searched for text in old) :]
            hits = find_forms(new_values, [text.turn for text in old], self.language)
            changed += [old[turn] for turn in sorted({hit.turn for hit in hits})]
        if changed:
            conversation = Conversation("", tuple(text.turn for text in changed), self.language, _spans_of(changed))
            spans = spread(conversation, known).spans
            for text in changed:
                text.spans = []
            for span in spans:
                changed[span.turn].spans += changed[span.turn].passage.clip([span])
        for text in behind:
            text.searched = len(known)
        self._known |= dict.fromkeys(text.value_of(span) for text in changed for span in text.spans)


def _spans_of(texts: Iterable[Scanned]) -> tuple[Span, ...]:
    return tuple(
        replace(span, turn=turn, entity_id=None)
        for turn, text in enumerate(texts)
        for span in (*text.detected, *text.spans)
    )
