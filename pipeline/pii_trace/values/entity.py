"""An entity, as drawing needs to know it: its distinct forms, each with the words around its first mention."""

import re
from dataclasses import dataclass, field

import regex

from pii_trace.forms.escapes import plain
from pii_trace.forms.folding import fold_word
from pii_trace.forms.names import LETTER_RUN
from pii_trace.records import Conversation, Label
from pii_trace.values.cast import Person
from pii_trace.values.memory import Key
from pii_trace.values.roles import Mention

WORD_BEFORE = regex.compile(
    r"(?r)(?:(first|last|maiden|family)[ _]?name(?: is)?|([\p{L}\p{M}]+))[^\p{L}\p{M}\p{N}]{0,6}\Z"
)
CODE_BEFORE = re.compile(r"""(?:["']\s?:|[=\[]|["\d],)\s*\Z""")
NUMBER = re.compile(r"[1-9][0-9]*")


@dataclass(eq=False, slots=True)
class Entity:
    label: Label
    forms: dict[str, Mention] = field(default_factory=dict)  # by `readable` text
    person: Person | None = None
    in_code: set[str] = field(default_factory=set)  # bare numbers, which may not come to start with a zero
    attempts: int = 0  # how many values were turned down
    drawn: dict[str, str] = field(default_factory=dict)  # the value in each form
    shared: set[Key] = field(default_factory=set)  # the replacements that the value is made of


def readable(text: str) -> str:
    """Unescaped, unless nothing would be left."""
    return plain(text) or text


def entities_by_id(conversation: Conversation) -> dict[str | None, Entity]:
    entities: dict[str | None, Entity] = {}
    for span in conversation.spans:
        if span.entity_id is None:
            raise ValueError("The spans are not linked. Pass the conversation through pii_trace.entities.link first.")
        entity = entities.setdefault(span.entity_id, Entity(span.label))
        text = readable(conversation.text_of(span))
        turn = conversation.turns[span.turn].text
        lead = turn[max(0, span.start - 30) : span.start]
        if NUMBER.fullmatch(text) and CODE_BEFORE.search(lead):
            entity.in_code.add(text)
        if text not in entity.forms:
            is_person = span.label == "private_person"
            entity.forms[text] = _mention(text, lead, turn[span.end : span.end + 50]) if is_person else Mention(text)
    return entities


def _mention(text: str, lead: str, rest: str) -> Mention:
    match = WORD_BEFORE.search(fold_word(lead))
    before = "" if not match else match[2] or ("first name" if match[1] == "first" else "last name")
    return Mention(text, before, tuple(map(fold_word, LETTER_RUN.findall(rest)[:5])))
