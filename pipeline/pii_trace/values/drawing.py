"""Draw a conversation's synthetic values, and draw again those that clash with the source or with each other."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

from pii_trace.entities import forms_agree
from pii_trace.forms import find_forms
from pii_trace.forms.escapes import escaped_like
from pii_trace.forms.folding import fold_word
from pii_trace.forms.online import EMAIL, parse_email, parse_url
from pii_trace.records import Conversation, Turn, Value
from pii_trace.values.casting import assemble_cast
from pii_trace.values.entity import NUMBER, Entity, entities_by_id, readable
from pii_trace.values.kinds import Draw, draw_day_shift, draw_kind, same_shape, writes_day_first
from pii_trace.values.memory import Memory
from pii_trace.values.online import Addresses

# An entity that keeps clashing gives up first its many forms, and then its format.
ATTEMPTS_IN_EVERY_FORM = 10
ATTEMPTS_IN_FORMAT = 12
ATTEMPTS = 16
ATTEMPTS_IN_DOMAIN = 2  # a domain may be many people's, so it is changed only when need be
# A value may not gain or lose these, or the JSON, code or table around it would no longer parse.
STRUCTURE = re.compile(r"[\"\\|<>{}\t\n`]")
SPACING = re.compile("[ -]")


def draw_values(conversation: Conversation, rng: random.Random, realistic: bool = False) -> list[str]:
    """Each span's synthetic text, for a linked conversation. Only `rng` decides what is drawn."""
    if not conversation.spans:
        return []
    language, values = conversation.language or "und", conversation.values()
    by_id = entities_by_id(conversation)
    entities = list(by_id.values())
    addresses = assemble_cast(conversation, entities, rng, realistic)
    dates = [text for entity in entities if entity.label == "private_date" for text in entity.forms]
    # The offset is drawn even without dates: a fixed one would give away the birth date inside a national id.
    shift = draw_day_shift(dates, language, rng)
    draw = Draw(rng, language, realistic, day_shift=shift, day_first=writes_day_first(dates, language))
    _draw_until_sound(entities, values, addresses, draw)
    return [
        escaped_like(value.text, by_id[span.entity_id].drawn[readable(value.text)])
        for span, value in zip(conversation.spans, values, strict=True)
    ]


def _draw_until_sound(entities: list[Entity], source: list[Value], addresses: Addresses, draw: Draw) -> None:
    forbidden = {fold_word(readable(value.text)) for value in source}
    # A URL comes last, as it repeats the values of the ids and secrets inside it.
    entities = sorted(entities, key=lambda entity: "/" in next(iter(entity.forms)))
    memory = addresses.memory
    clashing: list[Entity] = []
    for round_number in range(ATTEMPTS):
        memory.changed.clear()
        for entity in clashing:
            # New names can make other entities clash in turn, without end. So in the last rounds none are drawn.
            _turn_down(entity, entity.attempts + 1 if round_number < ATTEMPTS_IN_FORMAT else round_number, memory)
        settled: list[Entity] = []
        fresh: list[Entity] = []
        for entity in entities:
            if entity.drawn and entity.shared.isdisjoint(memory.changed):
                settled.append(entity)
                continue
            entity.shared = memory.read = set()
            entity.drawn = dict(zip(entity.forms, _draw(entity, addresses, draw), strict=True))
            fresh.append(entity)
        unfit = (entity for entity in fresh if not _fits(entity, forbidden, draw.language))
        telling = _holding_source(fresh, source, draw.language)
        clashing = list(dict.fromkeys([*_taken_twice([*settled, *fresh]), *unfit, *telling]))
        if not clashing:
            return


def _turn_down(entity: Entity, attempts: int, memory: Memory) -> None:
    entity.attempts, entity.drawn = attempts, {}
    if attempts < ATTEMPTS_IN_FORMAT:
        kept = ("code", "domain") if attempts <= ATTEMPTS_IN_DOMAIN else ("code",)
        memory.forget(key for key in entity.shared if key[0] not in kept)


def _draw(entity: Entity, addresses: Addresses, draw: Draw) -> list[str]:
    if entity.attempts >= ATTEMPTS_IN_FORMAT:
        return [_random_characters(entity, draw.rng)] * len(entity.forms)
    drawn = _built_on_names(entity, addresses)
    if not drawn:
        drawn = draw_kind(entity.label, list(entity.forms), replace(draw, attempt=entity.attempts))
        drawn = list(map(addresses.with_known_codes, entity.forms, drawn, strict=True))
        for text, value in zip(entity.forms, drawn, strict=True):
            addresses.memory.keep(("code", SPACING.sub("", text)), SPACING.sub("", value))  # as a URL writes it
            addresses.memory.keep(("code", text), value)
    return drawn if entity.attempts < ATTEMPTS_IN_EVERY_FORM else [max(drawn, key=len)] * len(drawn)


def _built_on_names(entity: Entity, addresses: Addresses) -> list[str]:
    """An address is known by its shape as well, since a detector may have given it another label."""
    label, forms, handles = entity.label, list(entity.forms), addresses.handles
    if entity.person:
        return [
            handles.rewrite(text) if text in handles.compounds else handles.cast.name(mention, entity.person)
            for text, mention in entity.forms.items()
        ]
    if label == "private_url" or (label != "secret" and "://" in forms[0]):
        urls = list(filter(None, map(parse_url, forms)))
        if len(urls) == len(forms):
            return list(map(addresses.url, urls))
    if label == "private_email" or (label != "secret" and EMAIL.fullmatch(forms[0])):
        emails = list(filter(None, map(parse_email, forms)))
        if len(emails) == len(forms):
            return list(map(addresses.email, emails))
    personal = label in ("private_person", "private_email") and any(map(str.isalnum, forms[0]))
    if personal or (label in ("account_number", "other_pii", "secret") and handles.holds_name(max(forms, key=len))):
        return [handles.rewrite(text, personal) for text in forms]
    return []


def _random_characters(entity: Entity, rng: random.Random) -> str:
    """One text for every form, so that they cannot disagree. If even that clashes, it grows longer."""
    model = min(entity.forms, key=lambda form: (form not in entity.in_code, len(STRUCTURE.findall(form)), -len(form)))
    padding = next((letter for letter in reversed(model) if letter.isalnum()), "x")
    drawn = same_shape(model + padding * 2 * (entity.attempts - ATTEMPTS_IN_FORMAT), rng)
    # Random letters could spell somebody's domain.
    if entity.label == "private_email" and EMAIL.fullmatch(drawn):
        return f"{drawn}.example"
    if entity.label == "private_url" and (url := parse_url(drawn)):
        return f"{drawn[: url.end('host')]}.example{drawn[url.end('host') :]}"
    return drawn


def _taken_twice(entities: list[Entity]) -> Iterator[Entity]:
    """Of those with one value, all but the first."""
    owners: dict[str, Entity] = {}
    for entity in entities:
        if any(owners.setdefault(fold_word(drawn), entity) is not entity for drawn in entity.drawn.values()):
            yield entity


def _fits(entity: Entity, forbidden: set[str], language: str) -> bool:
    values = list(entity.drawn.values())
    return (
        forbidden.isdisjoint(map(fold_word, values))
        and all(_keeps_structure(text, drawn, text in entity.in_code) for text, drawn in entity.drawn.items())
        and forms_agree(entity.label, values, language)
    )


def _holding_source(entities: list[Entity], source: list[Value], language: str) -> list[Entity]:
    """Those whose value holds a form of a source value."""
    owners = [entity for entity in entities for _ in entity.drawn]
    turns = [Turn("user", text) for entity in entities for text in entity.drawn.values()]
    return [owners[span.turn] for span in find_forms(source, turns, language)]


def _keeps_structure(source: str, drawn: str, bare_number: bool) -> bool:
    if not drawn or (bare_number and not NUMBER.fullmatch(drawn)):
        return False
    gains_mark = any(mark in drawn and mark not in source for mark in ",;'&")
    return not gains_mark and STRUCTURE.findall(source) == STRUCTURE.findall(drawn)
