"""Work out a person's gender, and which words of their name are given names and which are surnames."""

from collections.abc import Sequence

from pii_trace.forms.folding import fold_word
from pii_trace.forms.inflection import KNOWN, Role, genders_of, read_name
from pii_trace.forms.lexicon import Gender, gender_of, is_given, is_surname, listed
from pii_trace.forms.names import name_words, words_of
from pii_trace.forms.scripts import language_for, script_of
from pii_trace.values.pools import is_popular

SURNAME_FIRST = ("zh", "ja", "ko", "vi", "hu")
SURNAME_CUES = ("surname", "lastname", "nachname", "cognome", "apellido", "nazwisko", "фамилия")


def gender_from(mentions: Sequence[tuple[str, str]], language: str) -> Gender | None:
    """From titles, endings and given names. Each mention comes with the folded word before it, the fullest first."""
    for text, before in mentions:
        home = language_for(text, language)
        titles = {before, *(fold_word(word.text) for word in words_of(text, language) if word.kind == "title")}
        male, female = titles & listed(home, "male"), titles & listed(home, "female")
        if bool(male) != bool(female):
            return "m" if male else "f"
    possible = {"m", "f"}.intersection(
        *(genders_of(word, language) for text, _ in mentions for word in name_words(text, language))
    )
    if len(possible) == 1:
        return "m" if "m" in possible else "f"
    text, before = mentions[0]
    words = name_words(text, language)
    lemmas = {fold_word(word) for other, _ in mentions[1:] for word in name_words(other, language)} - set(
        map(fold_word, words)
    )
    if reading := next(filter(None, read_name(words, language, before=before, lemmas=lemmas)), None):
        return reading.gender
    given = [word for word, role in zip(words, roles_in(text, before, None, language), strict=True) if role == "given"]
    known = next(filter(None, (gender_of(word, language) for word in given)), None)
    return known or ("f" if given and given[0].lower().endswith(("a", "子", "美", "ة", "ा", "ी")) else None)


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
        roles = _ordered_roles(texts, "," in text[words[0].end : words[heads[1]].start], "·" in text, language)
    for index, reading in enumerate(read_name(texts, language, gender, before)):
        if reading and reading.weight >= KNOWN + 2:
            roles[index] = reading.role
    return [roles[sum(head <= index for head in heads) - 1] for index in range(len(words))]


def _lone_role(word: str, text: str, before: str, language: str) -> Role:
    home, kinds = language_for(word, language), [each.kind for each in words_of(text, language)]
    given, surname = is_given(word, language), is_surname(word, language)
    if home == "vi" or home == "th":  # people go by their given names, even after a title
        return "surname" if surname and not given else "given"
    formal = {before, *(fold_word(each.text) for each in words_of(text, language))} & listed(home, "formal")
    if formal or kinds[0] in ("initial", "particle") or before in SURNAME_CUES or before == "last name":
        return "surname"
    if (given and (not surname or is_popular(word, home))) or before == "first name":
        return "given"
    return "surname" if surname or (home in ("ja", "ru", "uk") and script_of(word) != "HIRAGANA") else "given"


def _ordered_roles(words: list[str], comma: bool, foreign: bool, language: str) -> list[Role]:
    home = language_for(words[0], language)
    first, last = ((is_given(word, language), is_surname(word, language)) for word in (words[0], words[-1]))
    turned = first == (False, True) and last == (True, False)
    native = home in SURNAME_FIRST and not foreign and script_of(words[0]) != "KATAKANA"
    if comma or turned or native:
        between: Role = "middle" if home == "vi" else "given"
        return ["surname", *[between] * (len(words) - 2), "given"]
    middle: list[Role] = [
        "surname" if not is_given(word, language) and (home in ("es", "pt") or is_surname(word, language)) else "given"
        for word in words[1:-1]
    ]
    return ["given", *middle, "surname"]
