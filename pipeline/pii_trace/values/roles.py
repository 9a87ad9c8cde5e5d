"""Work out a person's gender, and which words of their name are given names and which are surnames."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pii_trace.forms.folding import fold_word
from pii_trace.forms.inflection import GENDERS, KNOWN, Reading, Role, genders_of, read_name
from pii_trace.forms.lexicon import Gender, gender_of, is_given, is_popular, is_surname, listed, names
from pii_trace.forms.names import AS_ON_A_TICKET, name_words, words_of
from pii_trace.forms.scripts import language_for, script_of
from pii_trace.values.pools import locale_of

SURNAME_FIRST = ("zh", "ja", "ko", "vi", "hu")
SURNAME_CUES = ("surname", "lastname", "nachname", "cognome", "apellido", "nazwisko", "фамилия")


class Mention(NamedTuple):
    """An unescaped text, with the folded word before it and the folded words that follow."""

    text: str
    before: str = ""
    after: tuple[str, ...] = ()


def gender_from(mentions: Sequence[Mention], language: str) -> Gender | None:
    """By the surest sign there is. The fullest mention comes first."""
    return next((signs.pop() for signs in _signs_of_gender(mentions, language) if len(signs) == 1), None)


def _signs_of_gender(mentions: Sequence[Mention], language: str) -> Iterator[set[Gender]]:
    text, before, _ = mentions[0]
    home, words = language_for(text, language), name_words(text, language)
    for mention in mentions:
        titles = [fold_word(word.text) for word in words_of(mention.text, language) if word.kind == "title"]
        yield _listed_genders([mention.before, *titles], home, "male", "female")
    everywhere = [word for mention in mentions for word in name_words(mention.text, language)]
    yield set(GENDERS).intersection(*(genders_of(word, language) for word in everywhere))
    yield from (genders_of(word, language) for word in words[:1] if len(words) > 1)
    lemmas = set(map(fold_word, everywhere)) - set(map(fold_word, words))
    readings = list(filter(None, read_name(words, language, before=before, lemmas=lemmas)))
    yield {reading.gender for reading in readings if lemmas or (reading.weight >= KNOWN and len(words) > 1)}
    given = [word for word, role in zip(words, roles_in(text, before, None, language), strict=True) if role == "given"]
    yield from ({gender} for word in given if not readings and (gender := gender_of(word, language)))
    for mention in mentions:
        yield from (_listed_genders([word], home, "he", "she") for word in (mention.before, *mention.after))
    yield {reading.gender for reading in readings}
    for ending in (fold_word(word)[-length:] for word in given[:1] for length in (4, 3, 2, 1)):
        yield _listed_genders([ending], home, "male_endings", "female_endings")


def _listed_genders(words: Sequence[str], language: str, *kinds: str) -> set[Gender]:
    return {gender for gender, kind in zip(GENDERS, kinds, strict=True) if not listed(language, kind).isdisjoint(words)}


def roles_in(text: str, before: str, gender: Gender | None, language: str) -> list[Role]:
    """The role of each of `name_words(text)`."""
    words = [word for word in words_of(text, language) if word.kind == "name"]
    if not words:
        return []
    # The halves of a double name count as one.
    heads = [index for index, word in enumerate(words) if not index or text[words[index - 1].end : word.start] != "-"]
    texts = [words[index].text for index in heads]
    if len(texts) == 1:
        roles = [_lone_role(texts[0], text, before, language)]
    else:
        inverted = "," in text[words[0].end : words[heads[1]].start] or bool(AS_ON_A_TICKET.fullmatch(text))
        roles = _ordered_roles(texts, inverted, locale_of(texts[0], text, language), language)
    vouched = {
        index: reading.role
        for index, reading in enumerate(read_name(texts, language, gender, before))
        if reading
        and reading.weight >= KNOWN + 2
        and not (len(texts) < 3 and _only_looks_patronymic(reading, language))
    }
    roles = [vouched.get(index, role) for index, role in enumerate(roles)]
    if len(roles) > 1 and "surname" not in roles and roles != ["given", "middle"]:
        roles[0 if 0 not in vouched else -1] = "surname"
    return [roles[sum(head <= index for head in heads) - 1] for index in range(len(words))]


def _lone_role(word: str, text: str, before: str, language: str) -> Role:
    home, kinds = language_for(word, language), [each.kind for each in words_of(text, language)]
    given, surname = is_given(word, language), is_surname(word, language)
    if home == "vi" or home == "th":  # people go by their given names, even after a title
        return "surname" if surname and not given else "given"
    formal = {before, *(fold_word(each.text) for each in words_of(text, language))} & listed(home, "formal")
    if formal or kinds[0] in ("initial", "particle") or before in SURNAME_CUES or before == "last name":
        return "surname"
    if is_popular(word, language) or before == "first name" or before in listed(home, "he", "she"):
        return "given"
    if any(fold_word(word) in names(code).popular_surnames for code in (home, "en")):
        return "surname"
    # Chats mostly use given names. Japanese does not, and nor is a Russian name that ends in a consonant likely one.
    lemma = reading.lemma if (reading := read_name([word], language)[0]) else word
    titled = before in listed(home, "male", "female") - listed("en", "male", "female")  # "pan Zając", but "pan Marek"
    formal_use = titled or (
        script_of(word) in ("CJK", "KATAKANA") if home == "ja" else home in ("ru", "uk") and lemma[-1] not in "ая"
    )
    return "surname" if formal_use and not given and not is_given(lemma, language) else "given"


def _only_looks_patronymic(reading: Reading, language: str) -> bool:
    """Many surnames end in "вич" too, but they are not made from a given name."""
    if reading.role != "middle" or reading.gender == "f":
        return False
    stem = fold_word(reading.lemma[:-4].rstrip("ь"))
    given = names(language_for(reading.lemma, language)).given
    return not any(name.startswith(stem) and len(name) < len(stem) + 3 for name in given)


def _ordered_roles(words: list[str], inverted: bool, locale: str, language: str) -> list[Role]:
    first, last = ((is_given(word, language), is_surname(word, language)) for word in (words[0], words[-1]))
    turned = (first == (False, True) and last == (True, False)) or "-" in words[-1]  # "Kim Min-jun"
    between: Role = "middle" if locale in ("vi", "ru", "uk") else "given"
    if inverted or turned or (locale.partition("-")[0] in SURNAME_FIRST and not locale.endswith("foreign")):
        inner: list[Role] = ["middle" if locale == "vi" else "given"]
        return ["surname", *inner * (len(words) - 2), "given"]
    middle: list[Role] = [
        "surname"
        if not is_popular(word, language) and (locale in ("es", "pt") or is_surname(word, language))
        else between
        for word in words[1:-1]
    ]
    return ["given", *middle, "surname"]
