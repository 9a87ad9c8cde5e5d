"""The names that synthetic people are given, by locale, role and gender."""

import random
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

from pii_trace.forms.folding import fold_word
from pii_trace.forms.han import simplified
from pii_trace.forms.inflection import CASES, Role
from pii_trace.forms.lexicon import Gender, faker_names, is_ordinary, is_popular, listed, names, table
from pii_trace.forms.names import name_words
from pii_trace.forms.scripts import KANA, TO_KATAKANA, has_case, language_for, script_of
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
        if "·" in name or (len(word) > 2 and word == name):
            return "zh-foreign"
        return "zh" if simplified(name) == name else "zh-TW"
    if home == "ko":
        parts = name_words(name, "ko")
        return "ko" if parts[0] in names("ko").surnames or (len(parts) == 1 and len(word) < 3) else "ko-foreign"
    if script != "LATIN":
        return home
    if language_for(name, language) == "vi":
        return "vi"
    return home if _pool(home, "given", "f") and script_of(_pool(home, "given", "f")[0]) == "LATIN" else "en"


class Pools:
    """The names that one conversation has not used up."""

    def __init__(self, rng: random.Random, is_free: Callable[[str], bool]) -> None:
        self.rng, self.is_free = rng, is_free
        self.left: dict[object, list[str]] = {}

    def draw(self, word: str, locale: str, role: Role, gender: Gender, suits: Callable[[str], bool]) -> str:
        """A free name in place of `word`, and one that `suits` if that is soon found."""
        pool = _pool(locale, role, gender)
        if pool and script_of(word) not in (script_of(pool[0]), "LATIN", *KANA):
            pool = []
        for listing in (_pool, _reserve) if pool else ():
            if (key := (listing, locale, role, gender)) not in self.left:
                self.left[key] = listing(locale, role, gender).copy()
            if name := self._take(self.left[key], suits):
                return name
        # If nothing is free, the last try goes, and the check on the whole value turns it down.
        for name in self._made_up(word, pool):
            if self.is_free(name):
                break
        return name

    def _take(self, left: list[str], suits: Callable[[str], bool]) -> str:
        passed_over: list[str] = []
        while left and len(passed_over) < 2 * TRIES:
            name = left.pop(self.rng.randrange(len(left)))
            if not self.is_free(name):
                continue
            if suits(name):
                left += passed_over
                return name
            passed_over.append(name)
        left += passed_over[1:]
        return passed_over[0] if passed_over else ""

    def _made_up(self, word: str, pool: list[str]) -> Iterator[str]:
        """Two listed names spliced together, and then random letters, ever more of them."""
        for _ in range(TRIES if pool and len(pool[0]) > 1 else 0):
            head, tail = self.rng.choice(pool), self.rng.choice(pool)
            yield head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :].lower()
        for attempt in range(TRIES):
            yield same_shape(word + word[-1] * (attempt // 6), self.rng)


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
    return [name for name in sorted(set(pool)) if _is_drawable(name, locale, role)]


@cache
def _reserve(locale: str, role: Role, gender: Gender) -> list[str]:
    """Rarer surnames, for when the common ones are used up. Those that decline or need a listed spelling have none."""
    if role != "surname" or locale in CASES or names(locale).latin:
        return []
    surnames = {simplified(name) for name in faker_names(locale, "last_names") if not MISSPELLED.match(name)}
    return [
        name for name in sorted(surnames.difference(_pool(locale, role, gender))) if _is_drawable(name, locale, role)
    ]


def _is_drawable(name: str, locale: str, role: Role) -> bool:
    """One word of letters, which a reader will take for a name in this role and for nothing else."""
    language = locale.partition("-")[0]
    if fold_word(name) in listed(language, "male", "female", "titles", "particles"):
        return False
    if not all(unicodedata.category(letter)[0] in "LM" for letter in name):
        return False
    if not has_case(name):
        return True
    if not name.istitle() or (role == "surname" and is_popular(name, language)):
        return False
    return locale == "vi" or (len(name) > 2 and not is_ordinary(name, language))  # every Vietnamese name is a word
