"""List the spellings that give a person away: each word of the name in each of its forms, and words joined."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import permutations, product

from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import VERY_FREQUENT, frequency, is_given, is_ordinary, is_surname, listed
from pii_trace.forms.names import Word, with_particles, words_of
from pii_trace.forms.scripts import has_case, language_for, script_of
from pii_trace.forms.spellings import spellings

MOST_WORDS = 8  # a longer mark is no name, so its words are not joined
COMMON_WITHOUT_CASE = 4.3


@dataclass(slots=True)
class Part:
    """One folded spelling."""

    ambiguous: bool = True  # it needs its context, or another part of the name beside it
    spelled: set[str] = field(default_factory=set)  # with accents, in lower case
    alone: set[str] = field(default_factory=set)  # the spellings in which it was marked by itself
    people: set[int] = field(default_factory=set)
    initials: set[str] = field(default_factory=set)  # of the other words of their names


def parts_of(people: Iterable[tuple[str, bool]], language: str) -> dict[str, Part]:
    """The parts of these names. Each name comes with whether it was marked, or only inferred from an address or id."""
    parts: dict[str, Part] = {}
    for person, (text, marked) in enumerate(people):
        words = [word for word in words_of(text, language) if word.kind in ("name", "initial")]
        if len(words) > MOST_WORDS:  # a list, or a whole passage marked by mistake
            words = [word for word in words if not word.text.islower() and not is_ordinary(word.text, language)]
        for word in words:
            others = (other for other in words[:MOST_WORDS] if other is not word)
            initials = {fold_word(form)[:1] for other in others for form in spellings(other.text, language)}
            for form in spellings(word.text, language) if word.kind == "name" else ():
                part = parts.setdefault(fold_word(form), Part())
                part.ambiguous &= _is_ambiguous(form, word.text, language) or (not marked and _is_word(form, language))
                part.spelled.add(form)
                part.people.add(person)
                part.initials |= initials
                if marked and len(words) == 1 and form == word.text.lower():
                    part.alone.add(word.text)
        for form, _ in with_particles(text, language):
            part = parts.setdefault(form, Part())
            part.ambiguous = False
            part.people.add(person)
            part.initials.add(fold_word(text)[:1])
        for form in _joined(words, language) if 1 < len(words) <= MOST_WORDS else ():
            parts.setdefault(form, Part()).ambiguous = False
    parts.pop("", None)
    return parts


def _is_ambiguous(form: str, word: str, language: str) -> bool:
    script, home = script_of(form), language_for(form, language)
    if script in ("THAI", "HIRAGANA"):
        return len(form) < 4
    if len(form) < (3 if has_case(form) else 2) or home == "vi":  # every Vietnamese name is also a word
        return True
    if has_case(form):
        return is_ordinary(form, language) or (script == script_of(word) and is_ordinary(word, language))
    # Without capitals to go by, a leak is the greater risk: only clearly common words wait for a sign.
    known = is_given(form, language) or is_surname(form, language)
    common = frequency(form, language) >= (VERY_FREQUENT if known else COMMON_WITHOUT_CASE)
    return common or fold_word(form) in listed(home, "ordinary")


def _is_word(form: str, language: str) -> bool:
    """Whether a piece of a handle is likelier a word than a name, like "bakes" in "@ilka.bakes"."""
    known = is_given(form, language) or is_surname(form, language)
    return not known and any(frequency(stem, language) for stem in (form, form.removesuffix("s")))


def _joined(words: list[Word], language: str) -> Iterator[str]:
    """Names written without a space, as in "annaberg", "aberg" and "王小明", and bare initials such as "A.B."."""
    letters = [fold_word(word.text)[:1] for word in words]
    if not has_case(words[0].text):
        yield fold_word("".join(word.text for word in words))
    elif "".join(letters) not in listed(language, "abbreviations"):
        yield from (f"{gap.join(letters)}." for gap in (".", ". "))
    ends = [_plain_spellings(word.text, language) for word in (words[0], words[-1])]
    for firsts, seconds in permutations(ends):
        for first, second in product(firsts, seconds):
            shortened = (form for form in (first[:1] + second, first + second[:1]) if not is_given(form, language))
            yield from (
                form for form in (first + second, *shortened) if len(form) > 4 and not frequency(form, language)
            )


def _plain_spellings(word: str, language: str) -> set[str]:
    forms = {form for form in map(fold_word, spellings(word, language)) if form.isascii()}
    # Nobody inflects a name in a handle.
    return {form for form in forms if form[-1:] == fold_word(word)[-1:]} if script_of(word) == "LATIN" else forms
