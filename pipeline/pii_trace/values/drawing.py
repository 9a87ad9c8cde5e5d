"""Draw a conversation's synthetic values, and draw again those that clash with the source or with each other."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import regex

from pii_trace.entities import forms_agree
from pii_trace.forms import find_forms, fold
from pii_trace.forms.aliases import joined_up, readings_in_brackets
from pii_trace.forms.escapes import escaped_like, plain
from pii_trace.forms.folding import fold_word
from pii_trace.forms.names import LETTER_RUN, name_inside, name_words, unglue
from pii_trace.forms.online import EMAIL, domain_of, online_key, parse_email, parse_url
from pii_trace.forms.scripts import KANA, script_of
from pii_trace.records import Conversation, Label, Turn, Value
from pii_trace.values.cast import Cast, Person
from pii_trace.values.handles import Handles
from pii_trace.values.kinds import Draw, draw_day_shift, draw_kind, same_shape, writes_day_first
from pii_trace.values.online import Addresses
from pii_trace.values.roles import Mention

# An entity that keeps clashing gives up first its many forms, and then its format.
ATTEMPTS_IN_EVERY_FORM = 10
ATTEMPTS_IN_FORMAT = 12
ATTEMPTS = 16
WORD_BEFORE = regex.compile(
    r"(?r)(?:(first|last|maiden|family)[ _]?name(?: is)?|([\p{L}\p{M}]+))[^\p{L}\p{M}\p{N}]{0,6}\Z"
)
# A value may not gain or lose these, or the JSON, code or table around it would no longer parse.
STRUCTURE = re.compile(r"[\"\\|<>{}\t\n`]")
CODE_BEFORE = re.compile(r"""(?:["']\s?:|[=\[]|["\d],)\s*\Z""")
NUMBER = re.compile(r"[1-9][0-9]*")
NOT_A_NAME = regex.compile(r"\p{N}|://|\w@\w|^\P{L}*$|^(?s:.){100}")


@dataclass(eq=False, slots=True)
class Entity:
    label: Label
    forms: dict[str, Mention] = field(default_factory=dict)  # the first mention of each unescaped text
    person: Person | None = None
    in_code: set[str] = field(default_factory=set)  # bare numbers, which may not come to start with a zero
    attempts: int = 0
    drawn: list[str] = field(default_factory=list)


def draw_values(conversation: Conversation, rng: random.Random, realistic: bool = False) -> list[str]:
    """Each span's synthetic text, for a linked conversation. Only `rng` decides what is drawn."""
    if not conversation.spans:
        return []
    language, values = conversation.language or "und", conversation.values()
    by_id = _entities(conversation)
    entities = list(by_id.values())
    addresses = _assemble(conversation, entities, rng, realistic)
    draw = Draw(rng, language, realistic)
    if dates := [text for entity in entities if entity.label == "private_date" for text in entity.forms]:
        shift, day_first = draw_day_shift(dates, language, rng), writes_day_first(dates, language)
        draw = replace(draw, day_shift=shift, day_first=day_first)
    for _ in range(ATTEMPTS):
        changed = []
        for entity in entities:
            if (drawn := _draw(entity, addresses, draw)) != entity.drawn:
                entity.drawn = drawn
                changed.append(entity)
        clashing = dict.fromkeys([*_taken_twice(entities), *_unfit(changed, values, language)])
        final = {
            (key, text): drawn
            for key, entity in by_id.items()
            for text, drawn in zip(entity.forms, entity.drawn, strict=True)
        }
        if not clashing:
            break
        for entity in clashing:
            entity.attempts, entity.drawn = entity.attempts + 1, []
            for text in entity.forms:
                addresses.redraw(text, entity.attempts)
    return [
        escaped_like(value.text, final[span.entity_id or "", _readable(value.text)])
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
        turn = conversation.turns[span.turn].text
        lead = turn[max(0, span.start - 30) : span.start]
        if NUMBER.fullmatch(text) and CODE_BEFORE.search(lead):
            entity.in_code.add(text)
        if text not in entity.forms:
            entity.forms[text] = _mention(text, lead, turn[span.end : span.end + 50])
    return entities


def _mention(text: str, lead: str, rest: str) -> Mention:
    match = WORD_BEFORE.search(fold_word(lead))
    before = "" if not match else match[2] or ("first name" if match[1] == "first" else "last name")
    return Mention(text, before, tuple(map(fold_word, LETTER_RUN.findall(rest)[:5])))


def _assemble(conversation: Conversation, entities: list[Entity], rng: random.Random, realistic: bool) -> Addresses:
    """Set up the cast, and give each entity that is a name its person."""
    language = conversation.language or "und"
    people = [entity for entity in entities if entity.label == "private_person"]
    online = [entity for entity in entities if entity.label in ("private_email", "private_url")]
    keys = [online_key(text) for entity in online for text in entity.forms]
    private = {word for entity in people for text in entity.forms for word in name_words(text, language)}
    runs = (run for key in keys for run in LETTER_RUN.findall(key.partition("@")[0][:200]))
    in_addresses = {word for run in runs for word in unglue(run, language) if len(word) > 3}
    private |= in_addresses
    turns = conversation.turns if private else ()
    written = {word for turn in turns for word in re.findall(r"\w+", fold(turn.text).text)}
    handles = Handles(Cast(language, rng, private, written, readings_in_brackets(conversation)))
    mailboxes = [email.local for email in map(parse_email, keys) if email]
    _cast_people(people, handles, mailboxes, in_addresses)
    # Before anything is drawn, so that a URL follows the name in an address or a handle that comes after it.
    for text in (*mailboxes, *(text for entity in people if not entity.person for text in entity.forms)):
        handles.meet_strangers(text, personal=True)
    return Addresses(handles, realistic, set(map(domain_of, keys)))


def _cast_people(people: list[Entity], handles: Handles, mailboxes: list[str], in_addresses: set[str]) -> None:
    cast, language = handles.cast, handles.language

    def precedence(text: str) -> tuple[bool, bool, bool, int]:
        """A name comes before its romanisation, and before the handles that may be made of it."""
        lone = len(name_words(text, language)) < 2
        return text.isascii(), script_of(text) in KANA, lone, len(text) if lone and text.isascii() else -len(text)

    named = {
        text: entity for entity in people if not any(map(NOT_A_NAME.search, entity.forms)) for text in entity.forms
    }
    whole = joined_up(named, language)
    for text in whole.keys() & named.keys():
        named[text].forms[text] = named[text].forms[text]._replace(text=whole[text])
    for text in sorted((whole.get(text, text) for text in named), key=precedence):
        words = [word.text for word in cast.words(text) if word.kind == "name"]
        if len(words) == 1 and (handles.is_compound(words[0]) or words[0][1:] in in_addresses):
            handles.compounds.add(text)
        for word in words if text not in handles.compounds else ():
            cast.introduce(word, text)
    full_names = [words for mailbox in mailboxes if len(words := name_inside(mailbox, language)) == 2]
    implied = {fold_word(word): Mention(" ".join(words).title()) for words in full_names for word in words}
    bearers = Counter(word for _, word in {(entity, word) for text, entity in named.items() for word in text.split()})
    for entity in dict.fromkeys(named.values()):
        mentions = [mention for text, mention in entity.forms.items() if text not in handles.compounds]
        if any(len(name_words(mention.text, language)) > 1 for mention in mentions):
            # "Mr Berg" may as well be a relative of Anna Berg, so it says nothing of her.
            mentions = [Mention(mention.text) if bearers[mention.text] > 1 else mention for mention in mentions]
        else:  # the address "ilka.brenn@..." shows what kind of name a lone "Brenn" is
            mentions += [implied[key] for mention in mentions if (key := fold_word(mention.text)) in implied][:1]
        entity.person = cast.person(mentions) if mentions else None


def _draw(entity: Entity, addresses: Addresses, draw: Draw) -> list[str]:
    if entity.attempts >= ATTEMPTS_IN_FORMAT:
        return entity.drawn or _random_characters(entity, draw.rng)
    # What is built on names is written again in each round, as another entity may have had those names redrawn.
    drawn = _built_on_names(entity, addresses) or entity.drawn
    drawn = drawn or draw_kind(entity.label, list(entity.forms), replace(draw, attempt=entity.attempts))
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


def _random_characters(entity: Entity, rng: random.Random) -> list[str]:
    """The same for every form, so that they cannot disagree. If even those clash, they grow longer."""
    model = min(entity.forms, key=lambda form: (form not in entity.in_code, len(STRUCTURE.findall(form)), -len(form)))
    padding = next((letter for letter in reversed(model) if letter.isalnum()), "x")
    return [same_shape(model + padding * 2 * (entity.attempts - ATTEMPTS_IN_FORMAT), rng)] * len(entity.forms)


def _taken_twice(entities: list[Entity]) -> Iterator[Entity]:
    owners: dict[str, Entity] = {}
    for entity in entities:
        if any(owners.setdefault(fold_word(drawn), entity) is not entity for drawn in entity.drawn):
            yield entity


def _unfit(entities: list[Entity], source: list[Value], language: str) -> Iterator[Entity]:
    forbidden = {fold_word(_readable(value.text)) for value in set(source)}
    for entity in entities:
        if (
            not forbidden.isdisjoint(map(fold_word, entity.drawn))
            or any(
                _breaks_structure(text, drawn, text in entity.in_code)
                for text, drawn in zip(entity.forms, entity.drawn, strict=True)
            )
            or not forms_agree(entity.label, entity.drawn, language)
        ):
            yield entity
    owners = [entity for entity in entities for _ in entity.drawn]
    turns = [Turn("user", text) for entity in entities for text in entity.drawn]
    yield from (owners[span.turn] for span in find_forms(source, turns, language))


def _breaks_structure(source: str, drawn: str, bare_number: bool) -> bool:
    if (
        not drawn
        or (bare_number and not NUMBER.fullmatch(drawn))
        or STRUCTURE.findall(source) != STRUCTURE.findall(drawn)
    ):
        return True
    return any(mark in drawn and mark not in source for mark in ",;'&")
