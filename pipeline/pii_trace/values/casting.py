"""Decide which people a conversation's names, handles and addresses stand for, before anything is drawn."""

import random
import re
from collections import Counter

import regex

from pii_trace.forms.aliases import joined_up, readings_in_brackets
from pii_trace.forms.folding import fold, fold_word
from pii_trace.forms.names import LETTER_RUN, name_inside, name_words, unglue
from pii_trace.forms.online import domain_of, online_key, parse_email
from pii_trace.forms.scripts import KANA, script_of
from pii_trace.records import Conversation
from pii_trace.values.cast import Cast
from pii_trace.values.entity import Entity
from pii_trace.values.handles import Handles
from pii_trace.values.online import Addresses
from pii_trace.values.roles import Mention

NOT_A_NAME = regex.compile(r"\p{N}|://|\w@\w|^\P{L}*$|^(?s:.){100}")


def assemble_cast(conversation: Conversation, entities: list[Entity], rng: random.Random, realistic: bool) -> Addresses:
    """Give each entity that is a name its person, and return the writer of all that is built on their names."""
    language = conversation.language or "und"
    people = [entity for entity in entities if entity.label == "private_person"]
    online = [entity for entity in entities if entity.label in ("private_email", "private_url")]
    keys = [online_key(text) for entity in online for text in entity.forms]
    private = {word for entity in people for text in entity.forms for word in name_words(text, language)}
    runs = (run for key in keys for run in LETTER_RUN.findall(key.partition("@")[0][:200]))
    in_addresses = {word for run in runs for word in unglue(run, language) if len(word) > 3}
    private |= in_addresses
    turns = conversation.turns if private else ()
    written = set(re.findall(r"\w+", " ".join(fold(turn.text).text for turn in turns)))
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
