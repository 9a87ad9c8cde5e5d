"""List the spellings that give a person away: each word of the name in each of its forms, and words joined."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import permutations, product

from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import VERY_FREQUENT, frequency, is_given, is_listed_name, is_ordinary, listed, names
from pii_trace.forms.names import with_particles, words_of
from pii_trace.forms.scripts import has_case, language_for, script_of
from pii_trace.forms.spellings import romanise, spellings

MOST_WORDS = 8  # a longer mark is no name, so its words are not joined
COMMON_WITHOUT_CASE = 4.3
GRAMMAR_WORD = 6.5  # "محمد" is as frequent as many words, but it is only ever a name


@dataclass(slots=True)
class Part:
    """One folded spelling."""

    ambiguous: bool = True  # it needs its context, or another part of the name beside it
    written: bool = False  # it is more than a listed nickname of a word of the names
    spelled: set[str] = field(default_factory=set)  # with accents, in lower case
    alone: set[str] = field(default_factory=set)  # the spellings in which it was marked by itself
    people: set[int] = field(default_factory=set)
    initials: set[str] = field(default_factory=set)  # of the other words of their names


def parts_of(people: Iterable[tuple[str, bool]], language: str) -> dict[str, Part]:
    """The parts of these names. Each name comes with whether it was marked, or only inferred from an address or id."""
    parts: dict[str, Part] = defaultdict(Part)
    joined: set[str] = set()
    for person, (text, marked) in enumerate(people):
        words = [word for word in words_of(text, language) if word.kind in ("name", "initial")]
        if len(words) > MOST_WORDS:  # a list, or a whole passage marked by mistake
            words = [word for word in words if not word.text.islower() and not is_ordinary(word.text, language)]
        for word in (word for word in words if word.kind == "name"):
            others = [other.text for other in words[:MOST_WORDS] if other is not word]
            initials = {letter for other in others for letter in _initials(other, language)}
            for key, form, ambiguous in _forms(word.text, marked, language):
                part = parts[key]
                part.ambiguous &= ambiguous
                part.written |= not _is_nickname(form, word.text, language)
                part.spelled.add(form)
                part.people.add(person)
                part.initials |= initials
            if marked and len(words) == 1:
                parts[fold_word(word.text)].alone.add(word.text)
        for form, _ in with_particles(text, language):
            part = parts[form]
            part.ambiguous = False
            part.people.add(person)
            part.initials.add(fold_word(text)[:1])
        if 1 < len(words) <= MOST_WORDS:
            joined.update(_joined(tuple(word.text for word in words), language))
    for form in joined & parts.keys():
        parts[form].ambiguous = False
    # Joined forms are many and all alike, so they share one part.
    every = dict.fromkeys(joined, Part(ambiguous=False)) | parts
    every.pop("", None)
    return every


@lru_cache(maxsize=20_000)
def _forms(word: str, marked: bool, language: str) -> list[tuple[str, str, bool]]:
    """Each spelling of a word: folded, as it is written, and whether it is ambiguous."""
    forms = [
        (fold_word(form), form, _is_ambiguous(form, word, language) or (not marked and _is_word(form, language)))
        for form in spellings(word, language)
    ]
    return forms + [(form, form, False) for form in (_taken_apart(word, language) if marked else ())]


@lru_cache(maxsize=20_000)
def _initials(word: str, language: str) -> set[str]:
    return {fold_word(form)[:1] for form in spellings(word, language)}


def _taken_apart(word: str, language: str) -> Iterator[str]:
    """A word letter by letter, and in two as in "Senthil Kumar" and "Mei-Ling". "Good man" is nobody."""
    key, script = fold_word(word), script_of(word)
    if has_case(key) and key.isalpha() and 3 < len(key) < 20:
        yield from ("-".join(key), " ".join(key))
    if script == "ARABIC" and key.startswith("عبد"):
        yield f"{key[:3]} {key[3:]}"
    if script in ("CJK", "HANGUL"):
        key = romanise(word, language).lower() if len(word) == 2 and language != "ja" else ""
    key = key.replace("-", "")
    for cut in range(2, len(key) - 2) if key.isascii() and 5 < len(key) < 20 else ():
        halves = key[:cut], key[cut:]
        named = any(is_listed_name(half, language) for half in halves)
        rarer = min(frequency(half, language) for half in halves)
        if (named or rarer or script != "LATIN" or "-" in word) and rarer < COMMON_WITHOUT_CASE:
            yield from (gap.join(halves) for gap in " -")


def _is_ambiguous(form: str, word: str, language: str) -> bool:
    script, home = script_of(form), language_for(form, language)
    if script in ("THAI", "HIRAGANA"):
        return len(form) < 4
    if len(form) < (3 if has_case(form) else 2) or home == "vi":  # every Vietnamese name is also a word
        return True
    if has_case(form):
        return is_ordinary(form, language) or (script == script_of(word) and is_ordinary(word, language))
    # Without capitals to go by, a leak is the greater risk: only clearly common words wait for a sign.
    known = is_listed_name(form, language)
    limit = (
        GRAMMAR_WORD if len(form) > 3 and is_given(form, language) else VERY_FREQUENT if known else COMMON_WITHOUT_CASE
    )
    return frequency(form, language) >= limit or fold_word(form) in listed(home, "ordinary")


def _is_nickname(form: str, word: str, language: str) -> bool:
    return (
        any(form in group[1:] for group in names(language_for(word, language)).nicknames.get(form, ()))
        and form != word.lower()
    )


def _is_word(form: str, language: str) -> bool:
    """Whether a piece of a handle is likelier a word than a name, like "bakes" in "@ilka.bakes"."""
    known = is_listed_name(form, language)
    return not known and any(frequency(stem, language) for stem in (form, form.removesuffix("s")))


@lru_cache(maxsize=20_000)
def _joined(words: tuple[str, ...], language: str) -> list[str]:
    """Names written without a space, as in "annaberg", "aberg" and "王小明", and bare initials such as "A.B."."""
    letters = [fold_word(word)[:1] for word in words]
    if not has_case(words[0]):
        forms = [fold_word("".join(joined)) for joined in (words, words[:2])]
    else:
        forms = [
            f"{gap.join(letters)}." for gap in (".", ". ") if "".join(letters) not in listed(language, "abbreviations")
        ]
    ends = [_plain_spellings(word, language) for word in (words[0], words[-1])]
    pairs = [pair for firsts, seconds in permutations(ends) for pair in product(firsts, seconds)]
    shortened = {form for first, second in pairs for form in (first[:1] + second, first + second[:1])}
    shortened |= {"".join(letters[:-1]) + last for last in ends[1]}
    glued = {
        *map("".join, pairs),
        *(form for form in shortened if not is_given(form, language)),
        fold_word(words[0] + words[1]),
    }
    return forms + [form for form in glued if len(form) > 4 and not frequency(form, language)]


@lru_cache(maxsize=20_000)
def _plain_spellings(word: str, language: str) -> set[str]:
    forms = {form for form in map(fold_word, spellings(word, language)) if form.isascii()}
    # Nobody inflects a name in a handle.
    return {form for form in forms if form[-1:] == fold_word(word)[-1:]} if script_of(word) == "LATIN" else forms
