"""Draw a conversation's synthetic values, and draw again those that clash with the source or with each other."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import regex

from pii_trace.entities import forms_agree
from pii_trace.forms import find_forms, fold
from pii_trace.forms.escapes import escaped_like, plain
from pii_trace.forms.folding import fold_word
from pii_trace.forms.names import WORD, name_words
from pii_trace.forms.online import EMAIL, online_key, parse_email, parse_url
from pii_trace.records import Conversation, Label, Turn, Value
from pii_trace.values.cast import Cast, Person
from pii_trace.values.handles import Handles
from pii_trace.values.kinds import Draw, draw_day_shift, draw_kind, same_shape

ATTEMPTS = 6  # then an entity gives up its format for random characters
LAST_RESORTS = 4
WORD_BEFORE = regex.compile(r"(?r)(?:(first|last)[ _]?name(?: is)?|([\p{L}\p{M}]+))[^\p{L}\p{M}\p{N}]{0,6}\Z")
# A value may not gain or lose these, or the JSON, code or table around it would no longer parse.
STRUCTURE = re.compile(r"[\"\\|<>{}\t\n`]")
NAMED_LABELS = ("account_number", "other_pii", "secret")


@dataclass(eq=False, slots=True)
class Entity:
    label: Label
    forms: dict[str, str] = field(default_factory=dict)  # each unescaped text, with the folded word before it
    person: Person | None = None
    attempts: int = 0
    drawn: dict[str, str] = field(default_factory=dict)


def draw_values(conversation: Conversation, rng: random.Random, realistic: bool = False) -> list[str]:
    """Each span's synthetic text, for a linked conversation. Only `rng` decides what is drawn."""
    if not conversation.spans:
        return []
    language, values = conversation.language or "und", conversation.values()
    by_id = _entities(conversation)
    entities = list(by_id.values())
    handles = _assemble_cast(conversation, entities, rng, realistic)
    dates = [text for entity in entities if entity.label == "private_date" for text in entity.forms]
    draw = Draw(rng, language, realistic)
    draw = replace(draw, day_shift=draw_day_shift(dates, language, rng)) if dates else draw
    clashing = entities
    for _ in range(ATTEMPTS + LAST_RESORTS):
        for entity in clashing:
            entity.drawn = {}
        for entity in entities:
            entity.drawn = dict(zip(entity.forms, _draw(entity, handles, draw), strict=True))
        clashing = list(dict.fromkeys(_clashing(entities, values, language)))
        if not clashing:
            break
        for entity in clashing:
            entity.attempts += 1
            for text in entity.forms if entity.attempts < ATTEMPTS else ():
                handles.redraw(text)
    return [
        escaped_like(value.text, by_id[span.entity_id or ""].drawn[_readable(value.text)])
        for span, value in zip(conversation.spans, values, strict=True)
    ]


def _readable(text: str) -> str:
    return plain(text) or text


def _entities(conversation: Conversation) -> dict[str, Entity]:
    entities: dict[str, Entity] = {}
    for span in conversation.spans:
        if span.entity_id is None:
            raise ValueError("spans are not linked")
        entity = entities.setdefault(span.entity_id, Entity(span.label))
        text = _readable(conversation.text_of(span))
        if text not in entity.forms:
            before = WORD_BEFORE.search(
                fold_word(conversation.turns[span.turn].text[max(0, span.start - 30) : span.start])
            )
            entity.forms[text] = "" if not before else f"{before[1]} name" if before[1] else before[2]
    return entities


def _assemble_cast(conversation: Conversation, entities: list[Entity], rng: random.Random, realistic: bool) -> Handles:
    language = conversation.language or "und"
    people = [entity for entity in entities if entity.label == "private_person"]
    online = [
        online_key(text)
        for entity in entities
        if entity.label in ("private_email", "private_url")
        for text in entity.forms
    ]
    private = {word for entity in people for text in entity.forms for word in name_words(text, language)}
    private |= {word for key in online for word in WORD.findall(key.partition("@")[0][:200]) if len(word) > 3}
    written = (
        {word for turn in conversation.turns for word in re.findall(r"\w+", fold(turn.text).text)} if private else set()
    )
    cast = Cast(language, rng, private, written)
    handles = Handles(cast, rng, realistic, {key.rpartition("@")[2].partition("/")[0] for key in online})
    named = [
        entity for entity in people if not any(re.search(r"\d", text) or _is_online(text) for text in entity.forms)
    ]
    # Names in their own script come before their romanisations, and whole names before what may be made of them.
    texts = [(text, entity) for entity in named for text in entity.forms]
    texts.sort(key=lambda pair: (pair[0].isascii(), -min(len(name_words(pair[0], language)), 2), len(pair[0])))
    compound = set()
    for text, entity in texts:
        words = name_words(text, language)
        if len(words) == 1 and handles.is_compound(words[0]):
            compound.add(entity)
            continue
        for word in words:
            cast.introduce(word, text)
    for entity in named:
        if entity not in compound and any(WORD.search(text) for text in entity.forms):
            entity.person = cast.person(list(entity.forms.items()))
    return handles


def _is_online(text: str) -> bool:
    return bool(EMAIL.fullmatch(text)) or "://" in text[:20]


def _draw(entity: Entity, handles: Handles, draw: Draw) -> list[str]:
    """Whatever is built on names is written again in each round, as another entity may have had them redrawn."""
    forms = list(entity.forms)
    if entity.attempts >= ATTEMPTS:
        return list(entity.drawn.values()) or _random_forms(forms, entity.attempts, draw.rng)
    if entity.person:
        return [handles.cast.name(text, before, entity.person) for text, before in entity.forms.items()]
    emails, urls = list(map(parse_email, forms)), list(map(parse_url, forms))
    if all(urls) and entity.label != "secret" and (entity.label == "private_url" or "://" in forms[0]):
        return [handles.url(url) for url in urls if url]
    if all(emails) and (entity.label == "private_email" or (entity.label != "secret" and EMAIL.fullmatch(forms[0]))):
        return [handles.email(email) for email in emails if email]
    if entity.label in ("private_person", "private_email"):
        return [handles.handle(text) for text in forms]
    if entity.label in NAMED_LABELS and handles.holds_name(max(forms, key=len)):
        return [handles.handle(text, personal=False) for text in forms]
    return list(entity.drawn.values()) or draw_kind(entity.label, forms, replace(draw, attempt=entity.attempts))


def _random_forms(forms: list[str], attempts: int, rng: random.Random) -> list[str]:
    """Random characters, the same for every form, which then cannot disagree. At last they grow longer."""
    model = min(forms, key=lambda form: len(STRUCTURE.findall(form)))
    if attempts > ATTEMPTS + 1:
        model += next((letter for letter in reversed(model) if letter.isalnum()), "x") * (attempts - ATTEMPTS)
    return [same_shape(model, rng)] * len(forms)


def _clashing(entities: list[Entity], source: list[Value], language: str) -> Iterator[Entity]:
    forbidden = {fold_word(_readable(value.text)) for value in set(source)}
    owners: dict[str, Entity] = {}
    for entity in entities:
        for text, drawn in entity.drawn.items():
            folded = fold_word(drawn)
            if (
                not drawn.strip()
                or folded in forbidden
                or owners.setdefault(folded, entity) is not entity
                or _breaks(text, drawn)
            ):
                yield entity
        if not forms_agree(entity.label, list(entity.drawn.values()), language):
            yield entity
    drawn = [(entity, Turn("user", text)) for entity in entities for text in entity.drawn.values()]
    yield from (drawn[span.turn][0] for span in find_forms(source, [turn for _, turn in drawn], language))


def _breaks(source: str, drawn: str) -> bool:
    if STRUCTURE.findall(source) != STRUCTURE.findall(drawn) or any(
        mark in drawn and mark not in source for mark in ",;'&"
    ):
        return True
    return source.isdigit() and source[0] != "0" and (not drawn.isdigit() or drawn[0] == "0")
