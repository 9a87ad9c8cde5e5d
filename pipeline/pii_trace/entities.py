"""Group a conversation's mentions into entities."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise, permutations
from typing import NamedTuple

from pii_trace.forms.aliases import joined_up, readings_in_brackets
from pii_trace.forms.escapes import plain
from pii_trace.forms.folding import fold_word
from pii_trace.forms.inflection import GENDERS, genders_of
from pii_trace.forms.lexicon import Gender, is_given, is_popular, is_surname
from pii_trace.forms.names import name_words, words_of
from pii_trace.forms.online import online_key, parse_url
from pii_trace.forms.respelled import group_respelled
from pii_trace.forms.scripts import script_of
from pii_trace.forms.spellings import keys_in_name, keys_of, same_word
from pii_trace.records import Conversation, Label

LAST_NAME_FIELD = re.compile(r"\W*(?:\w+>\s*<)?(?:last[ _-]?name|family[ _-]?name|surname)\W+", re.IGNORECASE)
CELL_BORDER = re.compile(r'"?[,;\t]"?| ?\| ?')
PHONE = re.compile(r"[+(]{0,2}(?:\d[ ().-]{0,2}){8,15}")
MOST_IMPLIED = 20  # more would exhaust the listed names, by which `forms_agree` knows a first name from a last
CANDIDATES = 50  # the most people with one name that a mention is compared with


class Name(NamedTuple):
    """A mention of a person, as far as linking cares."""

    words: list[frozenset[str]]  # the keys of each word
    initials: list[str]
    letters: str
    genders: set[Gender]  # those that its endings allow


def link(conversation: Conversation) -> Conversation:
    """Give each span an entity id, numbered by label in order of appearance. The same text is always one entity."""
    language = conversation.language or "und"
    texts = [plain(value.text) for value in conversation.values()]
    votes: dict[str, Counter[Label]] = defaultdict(Counter)
    for text, span in zip(texts, conversation.spans, strict=True):
        votes[fold_word(text)][span.label] += 1
    labels = {text: votes[fold_word(text)].most_common(1)[0][0] for text in texts}
    labels |= dict.fromkeys(_phones_under_other_labels(labels, language), "private_phone")
    by_label: dict[Label, list[str]] = defaultdict(list)
    for text, label in labels.items():
        by_label[label].append(text)
    hints = {text: span.entity_id for text, span in zip(texts, conversation.spans, strict=True) if span.entity_id}
    entities: dict[str, tuple[Label, str]] = {}
    for label, forms in by_label.items():
        order = {text: position for position, text in enumerate(forms)}
        groups = (
            _group_people(conversation, forms, hints) if label == "private_person" else _group(label, forms, language)
        )
        groups = [[text for text in group if text in order] for group in groups]
        groups = sorted(filter(None, groups), key=lambda group: min(map(order.__getitem__, group)))
        kind = label.removeprefix("private_").split("_")[0]
        entities |= {text: (label, f"{kind}_{number}") for number, group in enumerate(groups, 1) for text in group}
    spans = (
        replace(span, label=entities[text][0], entity_id=entities[text][1])
        for text, span in zip(texts, conversation.spans, strict=True)
    )
    return replace(conversation, spans=tuple(spans))


def forms_agree(label: Label, texts: Sequence[str], language: str) -> bool:
    """Whether these texts could all be mentions of one entity."""
    forms = list({fold_word(plain(text)): plain(text) for text in texts}.values())
    if len(forms) < 2:
        return True
    if label != "private_person":
        return len(_group(label, forms, language)) == 1
    names = [_name(form, language, {}) for form in forms]
    # A record may give a first name and a last name, and never the two together.
    words = [word for form in forms[:CANDIDATES] if len(found := name_words(form, language)) == 1 for word in found]
    implied = (
        _name(f"{first} {last}", language, {})
        for first, last in permutations(words, 2)
        if _is_full_name(first, last, language)
    )
    return any(all(_is_part_of(name, fullest) for name in names) for fullest in chain(names, implied))


def _phones_under_other_labels(labels: dict[str, Label], language: str) -> list[str]:
    """The ids that are another spelling of a whole phone number, and so must get its value."""
    phones = [text for text, label in labels.items() if label == "private_phone"]
    ids = [text for text, label in labels.items() if label in ("account_number", "other_pii") and PHONE.fullmatch(text)]
    groups = group_respelled("private_phone", [*phones, *ids], language) if phones and ids else []
    return [text for group in groups if "private_phone" in map(labels.get, group) for text in group]


def _names_in_fields(conversation: Conversation) -> list[str]:
    """The full names that a record gives in two neighbouring fields or cells."""
    language, full = conversation.language or "und", []
    for first, last in pairwise(conversation.spans):
        if first.label == last.label == "private_person" and first.turn == last.turn and last.start - first.end < 40:
            gap = conversation.turns[first.turn].text[first.end : last.start]
            given, surname = (plain(conversation.text_of(span)) for span in (first, last))
            cells = CELL_BORDER.fullmatch(gap) and _is_full_name(given, surname, language)
            if (cells or LAST_NAME_FIELD.fullmatch(gap)) and len(name_words(f"{given} {surname}", language)) == 2:
                full.append(f"{given} {surname}")
    return full if len(set(full)) <= MOST_IMPLIED else []


def _is_full_name(first: str, last: str, language: str) -> bool:
    surname = any(is_surname(key, language) for key in keys_of(last, language))
    return is_given(first, language) and surname and not is_popular(last, language)


def _group(label: Label, texts: list[str], language: str) -> list[list[str]]:
    online: dict[str, list[str]] = defaultdict(list)
    others = []
    for text in texts:
        if label == "private_email" or (label == "private_url" and parse_url(text)):
            online[online_key(text)].append(text)
        else:
            others.append(text)
    return [*online.values(), *(group_respelled(label, others, language) if others else [])]


def _group_people(conversation: Conversation, texts: list[str], hints: dict[str, str]) -> list[list[str]]:
    """The fullest names found the entities, and each shorter one joins the first that it is part of."""
    language, aliases = conversation.language or "und", readings_in_brackets(conversation)
    whole = joined_up(texts, language)
    names = {
        text: _name(whole.get(text, text), language, aliases) for text in (*texts, *_names_in_fields(conversation))
    }
    groups: dict[str, list[str]] = {}
    bearers: dict[str, list[str]] = defaultdict(list)
    joined: dict[str, str] = {}
    for text in sorted(names, key=lambda text: (-len(names[text].words), -len(names[text].initials))):
        name = names[text]
        clues = name.words or [frozenset(name.initials[:1] or [name.letters])]
        rarest = min(clues, key=lambda keys: sum(len(bearers[key]) for key in keys))
        candidates = dict.fromkeys(
            other for key in (name.letters, *sorted(rarest)) for other in bearers[key][:CANDIDATES]
        )
        hinted = [other for other in candidates if text in hints and hints.get(other) == hints[text]]
        fitting = (
            other
            for other in (*hinted, *candidates)
            if name.genders & names[other].genders and _is_part_of(name, names[other])
        )
        fullest = joined.setdefault(fold_word(text), next(fitting, text))
        groups.setdefault(fullest, []).append(text)
        if fullest == text:
            keys = {key for word in name.words for key in word}
            for key in keys | {key[:1] for key in keys} | {*name.initials, name.letters}:
                bearers[key].append(text)
    return list(groups.values())


def _name(text: str, language: str, aliases: dict[str, str]) -> Name:
    folded = fold_word(text)
    words = words_of(text, language)
    if any(map(str.isdigit, text)) or len(words) > 12:  # a handle is an identifier of its own
        return Name([], [], folded.removeprefix("@"), set(GENDERS))
    named = name_words(text, language)
    genders = set(GENDERS).intersection(*(genders_of(word, language) for word in named))
    return Name(
        [keys_in_name(word, text, language) | keys_of(aliases.get(fold_word(word), word), language) for word in named],
        [fold_word(word.text) for word in words if word.kind == "initial"],
        fold_word("".join(named)) or folded,
        genders or set(GENDERS),
    )


def _is_part_of(name: Name, fullest: Name) -> bool:
    if name.letters == fullest.letters and name.initials == fullest.initials:
        return True
    if not name.words and not name.initials:
        return False
    # Where a name is written without spaces, its parts cannot always be told apart.
    unspaced = name.words and len(fullest.words) > 1 and script_of(name.letters) in ("CJK", "HANGUL")
    if unspaced and (fullest.letters.startswith(name.letters) or fullest.letters.endswith(name.letters)):
        return True
    spare = list(fullest.words)
    for word in name.words:
        match = next((other for other in spare if same_word(word, other)), None)
        if match is None:
            return False
        spare.remove(match)
    letters = [{key[:1] for key in word} for word in spare] + [{initial} for initial in fullest.initials]
    unmatched = [initial for initial in name.initials if not any(initial in options for options in letters)]
    # A middle initial may be missing from the fullest name, but then another part must vouch for the mention.
    return not unmatched or (len(unmatched) == 1 and len(name.words) + len(name.initials) > 2)
