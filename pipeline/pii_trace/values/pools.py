"""The names that synthetic people are given, by locale, role and gender."""

import random
import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from pii_trace.forms.folding import fold_word
from pii_trace.forms.inflection import CASES, Role
from pii_trace.forms.lexicon import Gender, faker_names, is_ordinary, is_popular, listed, names, table
from pii_trace.forms.names import name_words
from pii_trace.forms.scripts import TO_KATAKANA, has_case, language_for, script_of
from pii_trace.values.kinds import same_shape

TRIES = 30
MOST_POPULAR = 400  # Faker's long lists of surnames start with the common ones
MISSPELLED = re.compile("Mc[a-z]|O(?:brien|conn|donn|ne)")  # in Faker's lists
TO_HIRAGANA = {katakana: hiragana for hiragana, katakana in TO_KATAKANA.items()}


def locale_of(word: str, name: str, language: str) -> str:
    """The pool that replaces one word of a name."""
    home, script = language_for(word, language), script_of(word)
    if home == "ja" and script_of(name) != "CJK":
        native = fold_word(word).translate(TO_HIRAGANA) in " ".join(table("names")["ja-kana"].values()).split()
        return "ja-kana" if script == "HIRAGANA" else "ja-katakana" if native else "ja-foreign"
    if home == "zh":
        foreign = "·" in name or (len(word) > 2 and word == name)
        return (
            "zh-foreign" if foreign else "zh" if name.encode("gb2312", "ignore").decode("gb2312") == name else "zh-TW"
        )
    if home == "ko":
        parts = name_words(name, "ko")
        return "ko" if parts[0] in names("ko").surnames or (len(parts) == 1 and len(word) < 3) else "ko-foreign"
    if script != "LATIN":
        return home
    if language_for(name, language) == "vi":
        return "vi"
    return home if _pool(home, "given", "f") and script_of(_pool(home, "given", "f")[0]) == "LATIN" else "en"


def candidates(word: str, locale: str, role: Role, gender: Gender, rng: random.Random) -> Iterator[tuple[str, bool]]:
    """Endless replacements for a word, each with whether a choosy caller should still be choosy.

    After the pool come two of its names spliced together, and then random letters: a pool can run dry.
    """
    pool = _pool(locale, role, gender)
    if pool and (script_of(pool[0]) == script_of(word) or script_of(word) in ("LATIN", "HIRAGANA", "KATAKANA")):
        # Most callers take one of the first few, so those are drawn one at a time.
        yield from ((rng.choice(pool), True) for _ in range(5))
        sample = rng.sample(pool, min(len(pool), 2 * TRIES))
        yield from ((name, choosy) for choosy in (True, False) for name in sample)
        for _ in range(TRIES):
            head, tail = rng.choice(pool), rng.choice(pool)
            yield head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :].lower(), False
    while True:
        yield same_shape(word, rng), False
        word += word[-1] if rng.random() < 0.1 else ""


def sound(word: str, language: str) -> object:
    """What the words around a name depend on. A replacement that sounds the same leaves them correct."""
    folded = fold_word(word) or word
    vowel_first = folded[0] in "aeiouhаеиоуэі"
    match language_for(word, language):
        case "ko":  # particles differ after a vowel, after ㄹ and after another consonant
            final = (ord(folded[-1]) - 0xAC00) % 28
            return final if final in (0, 8) else 1
        case "zh":
            return len(word)
        case "fr" | "it" | "ca":  # "d'Anne", but "de Marie"
            return vowel_first
        case "de" | "nl":  # "Annas", but "Klaus'"
            return folded[-1] in "sxz"
        case "bn":
            return unicodedata.category(word[-1])[0] == "M"
        case "tr":  # endings follow the last vowel
            vowels = re.findall("[aeıioöuü]", word.lower())
            return vowels[-1:], word[-1] in "aeıioöuü"
        case home if home in CASES:  # "об Анне"; and names that decline alike take the same endings
            return vowel_first and home == "ru", folded[-1] in "aая", home == "pl" and folded[-1] == "i"
    return None


@cache
def _pool(locale: str, role: Role, gender: Gender) -> list[str]:
    """Surnames are in the man's form."""
    if locale == "ja-katakana":
        return [name.translate(TO_KATAKANA) for name in _pool("ja-kana", role, gender)]
    own = table("names").get(locale, {})
    if role == "middle" and "middle" in own:
        return [pair.split("/")[gender == "f"] for pair in own["middle"].split()]
    kind = "surnames" if role == "surname" else "male" if gender == "m" else "female"
    if kind in own:
        pool = [entry.partition("=")[0] for entry in own[kind].split()]
    elif role == "surname":
        pool = faker_names(locale, "last_names_male") or faker_names(locale, "last_names")
        pool = [name for name in pool[:MOST_POPULAR] if not MISSPELLED.match(name)]
    else:
        pool = [name for name in faker_names(locale, f"first_names_{kind}") if names(locale).given[fold_word(name)]]
    if locale == "fa":  # Faker spells them with Arabic letters
        pool = [name.replace("ي", "ی").replace("ك", "ک") for name in pool]
    language = locale.partition("-")[0]
    reserved = listed(language, "male", "female", "titles", "particles")
    return [
        name
        for name in sorted(set(pool))
        if not (role == "surname" and has_case(name) and is_popular(name, language))
        and all(unicodedata.category(letter)[0] in "LM" for letter in name)
        and fold_word(name) not in reserved
        and not (
            has_case(name)
            and (not name.istitle() or (locale != "vi" and (len(name) < 3 or is_ordinary(name, language))))
        )
    ]
