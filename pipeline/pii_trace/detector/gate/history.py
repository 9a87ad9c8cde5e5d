"""Remember what was found in each text of a conversation, so that the detector does not read it again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import regex

from pii_trace.detector.gate.passages import passage_of, plain_passage
from pii_trace.detector.gate.policy import Policy
from pii_trace.detector.gate.scan import scan
from pii_trace.detector.gate.scanned import Scanned, with_finds_of
from pii_trace.detector.gate.spreading import hidden_spans
from pii_trace.forms import find_forms
from pii_trace.forms.lexicon import is_ordinary
from pii_trace.language import language_of
from pii_trace.records import Conversation, Detector, Span, Turn, Value

ROUNDS = 2  # a form found in a new text, such as a fuller name, has forms of its own in the old ones
CONTEXT_CHARACTERS = 300  # "4821" is a PIN only after the question that asked for one
LONG_NUMBER = regex.compile(r"\d{4}")


class Reading(NamedTuple):
    """All that decides what the detector finds in a text."""

    before: Turn | None  # the end of the text before it
    turn: Turn
    joined: bool = False  # whether it is several parts, end to end

    @property
    def ending(self) -> Turn:
        return Turn(self.turn.role, self.turn.text[-CONTEXT_CHARACTERS:])


class History:
    def __init__(self, detector: Detector, policy: Policy, language: str | None) -> None:
        self._detector, self._policy, self._stated_language = detector, policy, language
        self._scanned: dict[Reading, Scanned] = {}
        self._known: dict[Value, None] = {}
        self.language = "und"

    def read(self, texts: Sequence[Sequence[Turn]]) -> list[Scanned]:
        """What each part of each text holds. Nothing is remembered of a call that fails.

        Parts are read apart, and also end to end: a server may join them with or without a break.
        """
        apart = _readings(texts)
        joined = {index: _end_to_end(parts) for index, parts in enumerate(apart) if len(parts) > 1}
        readings = [*chain.from_iterable(apart), *joined.values()]
        if unread := [reading for reading in readings if reading not in self._scanned]:
            latest_first = tuple(chain.from_iterable(texts))[::-1]
            self.language = language_of(Conversation("", latest_first, self._stated_language))
            self._scanned |= self._detect(unread)
        distinct = list(dict.fromkeys(self._scanned[reading] for reading in readings))
        for _ in range(ROUNDS):
            self._spread(distinct)

        found = [[self._scanned[reading] for reading in parts] for parts in apart]
        for index, whole in joined.items():
            found[index] = with_finds_of(self._scanned[whole], found[index], self.language)
        return list(chain.from_iterable(found))

    def learn_name(self, name: str) -> None:
        """Mask a speaker's name in the texts too, unless it is a word such as "customer"."""
        words = regex.findall(r"\p{L}{2,}", name)
        if LONG_NUMBER.search(name) or not all(is_ordinary(word, "en") for word in words):
            self._known[Value(name, "private_person")] = None

    def _detect(self, readings: Sequence[Reading]) -> dict[Reading, Scanned]:
        new: dict[Reading, Scanned] = {}
        turns: list[Turn] = []
        by_turn: dict[int, Scanned] = {}
        just_read = None
        for reading in readings:
            if reading.before and reading.before != just_read:
                turns.append(reading.before)
            passage = (plain_passage if reading.joined else passage_of)(reading.turn.text)
            by_turn[len(turns)] = text = new.setdefault(reading, Scanned(reading.turn.role, passage))
            turns.append(text.turn)
            just_read = reading.ending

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
            spans = hidden_spans(conversation, self._policy, known)
            for text in changed:
                text.spans = []
            for span in spans:
                changed[span.turn].spans += changed[span.turn].passage.clip([span])
        for text in behind:
            text.searched = len(known)
        self._known |= dict.fromkeys(text.value_of(span) for text in changed for span in text.spans)


def _readings(texts: Iterable[Iterable[Turn]]) -> list[list[Reading]]:
    readings: list[list[Reading]] = []
    before = None
    for parts in texts:
        readings.append([])
        for part in parts:
            readings[-1].append(Reading(before, part))
            before = readings[-1][-1].ending
    return readings


def _end_to_end(parts: Sequence[Reading]) -> Reading:
    text = "".join(passage_of(part.turn.text).view for part in parts)
    return Reading(parts[0].before, Turn(parts[0].turn.role, text), joined=True)


def _spans_of(texts: Iterable[Scanned]) -> tuple[Span, ...]:
    return tuple(
        replace(span, turn=turn, entity_id=None)
        for turn, text in enumerate(texts)
        for span in (*text.detected, *text.spans)
    )
