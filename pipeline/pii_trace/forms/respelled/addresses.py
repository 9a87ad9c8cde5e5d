"""Read an address as generic words and identifying parts, and group an address with its parts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import regex

from pii_trace.forms.folding import fold, fold_word
from pii_trace.forms.respelled.calendars import locale_of
from pii_trace.forms.respelled.words import JOINING, LETTER, any_of, entries, pattern, tables, words

Kind = Literal["name", "number", "code", "region", "country", "street", "unit", "filler"]
IDENTIFYING: tuple[Kind, ...] = ("name", "number", "code")

WORD = pattern(
    rf"\d{{2,3}}-\d{{3,4}}(?![\d-])|\d{{4,5}}-\d{{3}}(?!\d)|\d++"  # postcodes with a hyphen are one number
    rf"|{LETTER}++|[[{JOINING}]&&[\p{{L}}\p{{M}}]]++|\p{{N}}"
)
# Case endings of Slavic and Greek names, so that "Różana" and "Różanej" share a key.
ENDING = regex.compile(r"(?<=\p{L}{4})(?:ego|ej|ou|em|ом|ого|ои|еи|[aeiouyаеиоуыюяіαηιου]{1,2}σ?)$")
INFLECTED = frozenset({"pl", "cs", "sk", "ru", "uk", "el"})
ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})


class Token(NamedTuple):
    start: int
    end: int
    kind: Kind
    key: str  # the same for "Street" and "St", and for all cases of a name
    word: str  # folded


class Region(NamedTuple):
    spelling: int
    row: list[list[str]]
    key: str


@lru_cache(maxsize=16384)
def read_address(text: str, language: str) -> tuple[Token, ...]:
    folded = fold(text, escapes=False)
    places = list(_split(folded.text, language))
    kinds = [_kind(folded.text, start, end, language) for start, end in places]
    for index, kind in enumerate(kinds):
        # "Court Street", "Jordan Road", "rue de France": the word is this street's name.
        start, end = places[index]
        word, is_close = folded.text[start:end], folded.text[end : end + 1] == " "
        names_street = (
            kinds[index + 1 : index + 2] == ["street"] and is_close and "name" not in kinds[index - 1 : index]
        )
        if kind in ("street", "region", "country") and names_street and len(word) > 3:
            kinds[index] = "name"
    if not {*IDENTIFYING, "region"}.intersection(kinds) and "country" not in kinds:
        kinds = ["name" if kind != "filler" else "code" for kind in kinds]
    return tuple(
        Token(*folded.source(start, end), kind, _key(folded.text[start:end], kind, language), folded.text[start:end])
        for (start, end), kind in zip(places, kinds, strict=True)
    )


def group_addresses(texts: Sequence[str], language: str) -> list[list[str]]:
    """An address joins the first longer one that has all of its identifying parts."""
    parts = {text: _parts(text, language) for text in texts}
    holders: dict[str, list[frozenset[str]]] = defaultdict(list)
    roots: dict[frozenset[str], frozenset[str]] = {}
    for own in sorted(dict.fromkeys(parts.values()), key=len, reverse=True):
        candidates = min((holders[part] for part in sorted(own)), key=len)
        roots[own] = next((whole for whole in candidates if own <= whole), own)
        if roots[own] is own:
            for part in own:
                holders[part].append(own)
    groups: dict[frozenset[str], list[str]] = {}
    for text in texts:
        groups.setdefault(roots[parts[text]], []).append(text)
    return list(groups.values())


def stem(word: str, language: str) -> str:
    return ENDING.sub("", word) if language in INFLECTED else word


@cache
def generic_words() -> dict[str, tuple[Kind, str]]:
    """The kind and the key of each folded spelling. Where languages disagree, the earlier table wins."""
    generic: dict[str, tuple[Kind, str]] = {}
    lists: tuple[tuple[Kind, str], ...] = (("street", "streets"), ("unit", "units"), ("filler", "fillers"))
    for table in tables("addresses").values():
        for kind, name in lists:
            for entry in entries(table.get(name, "")):
                for spelling in entry:
                    generic.setdefault(fold_word(spelling), (kind, fold_word(entry[0])))
    return generic


@cache
def regions() -> dict[str, Region]:
    rows = [entries(row) for table in tables("addresses").values() for row in table.get("regions", ())]
    return {
        fold_word(spelling): Region(index, row, fold_word(entry[0]))
        for row in rows
        for entry in row
        for index, spelling in enumerate(entry)
    }


@cache
def countries(language: str) -> frozenset[str]:
    territories = [locale_of(code).territories for code in (language, "en")]
    names = {fold_word(name) for table in territories for code, name in table.items() if code.isalpha()}
    return frozenset(names) | words("addresses", "countries")


def _parts(text: str, language: str) -> frozenset[str]:
    tokens = read_address(text, language)
    keys = frozenset(token.key for token in tokens if token.kind in (*IDENTIFYING, "region"))
    return keys or frozenset({" ".join(token.key for token in tokens) or text})


def _split(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Words and numbers, with joined generic words apart, and the words of "New York" together."""
    found = list(WORD.finditer(text))
    taken = 0
    for index, word in enumerate(found):
        if word.start() < taken:
            continue
        phrases = (text[word.start() : last.end()] for last in reversed(found[index : index + 3]))
        known = (generic_words(), regions(), countries(language))
        if phrase := next((phrase for phrase in phrases if any(phrase in table for table in known)), None):
            taken = word.start() + len(phrase)
            yield word.start(), taken
        else:
            after_number = text[word.start() - 1 : word.start()].isdecimal()
            yield from ((word.start() + a, word.start() + b) for a, b in _split_word(word[0], after_number))


def _split_word(word: str, after_number: bool) -> Iterator[tuple[int, int]]:
    at_end, unspaced = _joined_patterns()
    if regex.match(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]", word):
        cursor = 0
        for part in unspaced.finditer(word):
            # A name of one character ("港区") is rare, so "市川市" starts with a name, unless a number precedes it.
            is_name = part.start() == cursor == 0 and len(part[0]) == 1 and not after_number
            if not is_name:
                yield from [(cursor, part.start())] * (part.start() > cursor)
                yield part.span()
                cursor = part.end()
        yield from [(cursor, len(word))] * (cursor < len(word))
    elif suffix := at_end.search(word):
        yield from ((0, suffix.start()), suffix.span())
    else:
        yield 0, len(word)


@cache
def _joined_patterns() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    suffixes = words("addresses", "suffixes")
    return pattern(rf"(?<=\p{{L}}{{3}}|\p{{Hangul}}){any_of(suffixes)}$"), pattern(any_of([*suffixes, *regions()]))


def _kind(text: str, start: int, end: int, language: str) -> Kind:
    word, before = text[start:end], text[max(0, start - 2) : start]
    if word[0].isdecimal():
        return "number"
    after_number = before[-1:].isdecimal()
    if word in ORDINAL_ENDINGS and after_number:
        return "filler"
    is_short = len(word) <= 2 and regex.match(pattern(LETTER), word)
    if is_short and (after_number or (text[end : end + 1].isdecimal() and word.isascii())):
        return "code"  # "4B", "SW1A"
    # "CT" and "IN" are states only where a state goes: before a ZIP code, or last after a comma.
    is_placed = regex.match(r"[\s,]+\d{5}(?!\d)", text, pos=end) or (end == len(text) and before in (", ", ""))
    if word in regions() and (not is_short or is_placed):
        return "region"
    if word in generic_words():
        return generic_words()[word][0]
    if word in countries(language):
        return "country"
    return "code" if is_short else "name"


def _key(word: str, kind: Kind, language: str) -> str:
    if kind == "region":
        return "@" + regions()[word].key
    if kind in ("street", "unit"):
        return generic_words()[word][1]
    return stem(word, language) if kind == "name" else word.replace("-", "")
