"""Decline names in Russian, Ukrainian, Polish, Czech and Greek, and tell which case a name is in."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from operator import attrgetter
from typing import Literal, NamedTuple

from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import Gender, names, table
from pii_trace.forms.names import words_of
from pii_trace.forms.scripts import cased_like, language_for

Role = Literal["given", "middle", "surname"]
GENDERS: tuple[Gender, ...] = ("m", "f")
DECLINED_ROLES: tuple[Role, ...] = ("given", "surname")  # a patronymic declines like a given name
KNOWN = 4  # the weight of a reading that the lexicon or a patronymic ending vouches for
AGREEMENT = 3  # for each word of a name that allows a gender and case
KNOWN_GENDER = 6
GOVERNED = 2.2  # for the case that the word before asks for
PRIORS = {"nom": 0.6, "loc": -1.0}  # a locative is rare without its preposition
CASES: dict[str, tuple[str, ...]] = {code: tuple(rules["cases"]) for code, rules in table("declensions").items()}


class Reading(NamedTuple):
    """One way to understand a word. `weight` says how much speaks for it."""

    lemma: str
    gender: Gender
    role: Role
    case: str
    weight: float


def inflect_name(text: str, case: str, language: str) -> str:
    """A name, given in any case, in the case asked for. Other languages and cases leave it as it is."""
    words = [word for word in words_of(text, language) if word.kind == "name"]
    if case not in CASES.get(language, ()):
        return text
    for word, reading in reversed(list(zip(words, read_name([word.text for word in words], language), strict=True))):
        if reading and reading.case != case:
            form = decline(reading.lemma, reading.gender, reading.role, case, language)
            text = text[: word.start] + cased_like(word.text, form.capitalize()) + text[word.end :]
    return text


def decline(lemma: str, gender: Gender, role: Role, case: str, language: str) -> str:
    """The form of a nominative, in lower case."""
    return _forms(lemma.lower(), gender, role, case, language_for(lemma, language))[0]


@lru_cache(maxsize=50_000)
def readings(word: str, language: str) -> tuple[Reading, ...]:
    """Every nominative that could give this word. Missing accents are forgiven."""
    word, language = word.lower(), language_for(word, language)
    folded = fold_word(word)
    if language not in CASES or len(folded) != len(word):
        return ()
    found = []
    impossible = tuple(table("declensions")[language].get("impossible", "").split())
    for cut in range(max(0, len(word) - 8), len(word) + 1):
        for ending, gender, role, case in _endings(language).get(folded[cut:], ()):
            lemma = word[:cut] + ending
            forms = _forms(lemma, gender, role, case, language)
            if len(lemma) > 1 and not lemma.endswith(impossible) and folded in map(fold_word, forms):
                weight = _weight(lemma, gender, role, language) + (word in forms) * 2
                read_as = "middle" if _patronymic(lemma, gender, role, language) else role
                found.append(Reading(lemma, gender, read_as, case, weight))
    return tuple(dict.fromkeys(found))


def read_name(
    words: Sequence[str],
    language: str,
    gender: Gender | None = None,
    before: str = "",
    lemmas: Collection[str] = (),
) -> list[Reading | None]:
    """The likeliest reading of each word of a name, all in one gender and case; None for words that do not decline.

    `before` is the folded word before the name, and `lemmas` are folded nominatives seen elsewhere.
    """
    if not any(readings(word, language) for word in words):
        return [None] * len(words)
    options: list[dict[tuple[Gender, str], Reading]] = []
    likelihood = dict.fromkeys(product(GENDERS, CASES["uk"]), 0.0)  # Ukrainian has every case
    for position, word in enumerate(words):
        usual = "surname" if position == len(words) - 1 else "given"
        scored = [
            (reading.weight + (reading.role == usual) * 0.4 + (fold_word(reading.lemma) in lemmas) * 1.5, reading)
            for reading in readings(word, language)
        ]
        best = {(reading.gender, reading.case): (score, reading) for score, reading in sorted(scored)}
        options.append({choice: reading for choice, (_, reading) in best.items()})
        for choice, (score, _) in best.items():
            likelihood[choice] += score + AGREEMENT
    governed = _governed(language_for(words[0], language)).get(before)
    for sex, case in likelihood:
        likelihood[sex, case] += (sex == gender) * KNOWN_GENDER + (
            GOVERNED if case == governed else PRIORS.get(case, 0)
        )
    likeliest = max(likelihood, key=likelihood.__getitem__)
    return [option.get(likeliest) for option in options]


@lru_cache(maxsize=50_000)
def lemmas_of(word: str, language: str) -> list[Reading]:
    """The readings worth following: those of known names if there are any, and else all."""
    every = readings(word, language)
    known = [reading for reading in every if _is_known(reading.lemma, reading.gender, reading.role, language)]
    return list({reading[:3]: reading for reading in sorted(known or every, key=attrgetter("weight"))}.values())


def genders_of(word: str, language: str) -> set[Gender]:
    """The genders that a word allows: both, unless it is a known name or has a telling ending."""
    options = lemmas_of(word, language)
    best = max((reading.weight for reading in options), default=0)
    return {reading.gender for reading in options if reading.weight > best - 1} if best >= KNOWN else set(GENDERS)


def inflected_forms(word: str, language: str) -> Iterator[str]:
    """Every case of a name, and of the other sex's form of a surname."""
    language = language_for(word, language)
    for lemma, gender, role, _, _ in lemmas_of(word, language):
        bases: list[tuple[str, Gender]] = [(lemma, gender)]
        if role == "surname" and gender == "m":
            bases.append((feminine(lemma, language), "f"))
        elif role == "surname":
            bases += [(male, "m") for male in masculines(lemma, language)]
        for (base, sex), case in product(bases, CASES[language]):
            yield from _forms(base, sex, role, case, language)


def feminine(surname: str, language: str) -> str:
    pairs = _gendered_endings(language)
    return next((surname.removesuffix(male) + female for male, female in pairs if surname.endswith(male)), surname)


@lru_cache(maxsize=50_000)
def masculines(surname: str, language: str) -> list[str]:
    """The men's surnames that a woman's may come from: the known ones if any, and else all."""
    pairs = _gendered_endings(language)
    options = [surname.removesuffix(female) + male for male, female in pairs if surname.endswith(female)]
    options = [option for option in options if feminine(option, language) == surname]
    return [option for option in options if fold_word(option) in names(language).surnames] or options or [surname]


def _forms(lemma: str, gender: Gender, role: Role, case: str, language: str) -> list[str]:
    if case not in CASES.get(language, ()):
        return [lemma]
    stem, endings = _paradigm(lemma, gender, role, language)
    return [stem + ending for ending in endings[CASES[language].index(case)].split("/")]


@lru_cache(maxsize=1000)
def _paradigm(lemma: str, gender: Gender, role: Role, language: str) -> tuple[str, list[str]]:
    rows = _rows(language, gender, "surname" if role == "surname" else "given")
    cut = next(cut for cut in range(len(lemma) + 1) if lemma[cut:] in rows)
    return lemma[:cut], rows[lemma[cut:]]


@lru_cache(maxsize=1000)
def _weight(lemma: str, gender: Gender, role: Role, language: str) -> float:
    if _is_known(lemma, gender, role, language) or _patronymic(lemma, gender, role, language):
        return KNOWN
    other = masculines(lemma, language)[0] if gender == "f" else feminine(lemma, language)
    if role == "surname" and other != lemma and (language, gender) != ("cs", "m"):  # any Czech name takes "ová"
        return 2 - lemma.endswith("ой") / 2  # it ends as surnames do, though seldom in "ой"
    if gender == "f":
        # "Anna Kruk" is as usual as "Jan Kruk".
        unchanged = 0.3 if role == "surname" and language in ("pl", "uk") else -1
        return 0.6 if lemma.endswith(("a", "а", "я", "α", "η")) else unchanged
    if role == "given" and lemma.endswith("a"):
        return -1
    return 0 if lemma.endswith(("a", "а", "я", "е", "у", "ю", "ы", "ом", "u", "e", "em", "owi")) else 1


def _is_known(lemma: str, gender: Gender, role: Role, language: str) -> bool:
    language = language_for(lemma, language)
    if role != "surname":
        return names(language).given.get(fold_word(lemma), "") in (gender, None)
    male = masculines(lemma, language)[0]
    fits = feminine(male, language) == lemma if gender == "f" else male == lemma
    return fits and fold_word(male) in names(language).surnames


@cache
def _gendered_endings(language: str) -> list[list[str]]:
    return [pair.replace("-", "").split(" ") for pair in table("declensions").get(language, {}).get("feminine", ())]


def _patronymic(lemma: str, gender: Gender, role: Role, language: str) -> bool:
    endings = table("declensions")[language].get("patronymics", {}).get(gender, "")
    return role == "given" and lemma.endswith(tuple(endings.split()))


@cache
def _rows(language: str, gender: Gender, role: Role) -> dict[str, list[str]]:
    rows = {}
    for row in table("declensions")[language]["rows"]:
        row_gender, row_role, *endings = row.replace("-", "").split(" ")
        if row_gender in (gender, "*") and row_role in (role, "*"):
            rows[endings[0]] = endings if len(endings) > 1 else endings * len(CASES[language])
    return rows


@cache
def _endings(language: str) -> dict[str, list[tuple[str, Gender, Role, str]]]:
    """For each folded ending, the nominative endings that it may come from."""
    index: dict[str, list[tuple[str, Gender, Role, str]]] = {}
    for gender, role in product(GENDERS, DECLINED_ROLES):
        for nominative, endings in _rows(language, gender, role).items():
            for case, choices in zip(CASES[language], endings, strict=True):
                for ending in choices.split("/"):
                    index.setdefault(fold_word(ending), []).append((nominative, gender, role, case))
    return index


@cache
def _governed(language: str) -> dict[str, str]:
    governs = table("declensions").get(language, {}).get("governs", {})
    return {word: case for case, words in governs.items() for word in fold_word(words).split()}
