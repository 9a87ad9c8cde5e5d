"""Read an address as generic words and identifying parts, and group an address with its parts."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from pii_trace.forms.folding import fold
from pii_trace.forms.han import simplified
from pii_trace.forms.respelled.address_words import countries, generic_words, regions, split_address
from pii_trace.forms.scripts import has_case

Kind = Literal["street_name", "name", "number", "code", "region", "country", "street", "unit", "filler"]
NAMES: tuple[Kind, ...] = ("street_name", "name")
IDENTIFYING: tuple[Kind, ...] = (*NAMES, "number", "code", "region")

# Case endings of Slavic and Greek names, so that "Różana" and "Różanej" share a key.
ENDING = regex.compile(r"(?<=\p{L}{4})(?:ego|ej|em|ом|ого|[aeiouyаеиоуыюяіьαηιου]{1,2}σ?)$")
INFLECTED = frozenset({"pl", "cs", "sk", "ru", "uk", "el"})
ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})
POSTCODE_DIGITS = 5  # or more; a shorter number may be a house's
BEFORE_ZIP_CODE = regex.compile(r"[\s,]{1,4}\d{5}(?!\d)")
BETWEEN_PARTS = regex.compile(r"(?<!\d{4} )\w++\.? \w")  # but not the letters of a Dutch postcode
JOINT = regex.compile(r"\.? ?|['-]")


class Token(NamedTuple):
    start: int
    end: int
    word: str  # folded
    kind: Kind
    is_joined: bool  # no comma or line break parts it from the token before
    key: str = ""  # the same for "Street" and "St", and for all cases of a name


@lru_cache(maxsize=16384)
def read_address(text: str, language: str) -> tuple[Token, ...]:
    folded = fold(text, escapes=False)
    tokens: list[Token] = []
    cursor = 0
    for start, end in split_address(folded.text, language):
        place = folded.source(start, end)
        kind = _kind(folded.text, start, end, text[slice(*place)], language)
        is_joined = bool(tokens and JOINT.fullmatch(folded.text, cursor, start))
        tokens.append(Token(*place, folded.text[start:end], kind, is_joined))
        cursor = end
    for index, token in enumerate(tokens):
        if _is_name_after_all(tokens, index):
            tokens[index] = token._replace(kind="name")
    if not any(token.kind in (*IDENTIFYING, "country") for token in tokens):
        tokens = [token._replace(kind="name") for token in tokens]
    for index in _street_names(tokens):
        tokens[index] = tokens[index]._replace(kind="street_name")
    return tuple(token._replace(key=_key(token, language)) for token in tokens)


def group_addresses(texts: Sequence[str], language: str) -> list[list[str]]:
    """An address joins the first longer one that has all of its identifying parts."""
    parts = {text: _parts(text, language) for text in texts}
    holders: dict[str, list[frozenset[str]]] = defaultdict(list)
    roots: dict[frozenset[str], frozenset[str]] = {}
    for own in sorted(dict.fromkeys(parts.values()), key=len, reverse=True):
        candidates = min((holders[part] for part in own), key=len)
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


def _parts(text: str, language: str) -> frozenset[str]:
    tokens = read_address(text, language)
    keys = frozenset(token.key for token in tokens if token.kind in IDENTIFYING)
    return keys or frozenset({" ".join(token.key for token in tokens) or text})


def _kind(text: str, start: int, end: int, written: str, language: str) -> Kind:
    word, after_number = text[start:end], text[start - 1 : start].isdecimal()
    if word[0].isdecimal():
        return "number"
    if after_number and (word in ORDINAL_ENDINGS or written in "ºª"):
        return "filler"
    is_short = len(word) <= 2 and has_case(word)
    if is_short and (after_number or (text[end : end + 1].isdecimal() and word.isascii())):
        return "code"  # "4B", "SW1A"
    # "CT" and "IN" are states only where a state goes: before a ZIP code, or last after a comma.
    is_last = end == len(text) and (start == 0 or text.endswith(", ", 0, start))
    if word in regions() and (not is_short or is_last or BEFORE_ZIP_CODE.match(text, end)):
        return "region"
    if generic := generic_words(language).get(word):
        is_inside_name = text[start - 1 : start] == text[end : end + 1] == "-"  # "Bourg-la-Reine"
        return "name" if is_inside_name and generic.kind == "filler" else generic.kind
    if is_short and written.islower() and language != "vi" and BETWEEN_PARTS.match(text, start):
        return "filler"  # "ap. 14", "3 a Matera"
    if word in countries(language):
        return "country"
    return "code" if is_short and (len(word) == 1 or written.isupper()) else "name"


def _is_name_after_all(tokens: list[Token], index: int) -> bool:
    """The first word of "Court Street", "Jordan Road", "New York, NY", "Lebanon, Ohio" and "Largo, Florida"."""
    token, following = tokens[index], tokens[index + 1 : index + 2]
    if token.kind not in ("street", "region", "country") or len(token.word) < 4:
        return False
    joined = [other.kind for other in following if other.is_joined]
    after_name = token.is_joined and tokens[index - 1].kind in ("name", "filler", "code")
    if token.kind == "street":
        return joined == ["street"] or not (after_name or joined)
    after_street = token.is_joined and tokens[index - 1].kind == "street" and index == 1
    return after_street or joined == ["street"] or (token.word.isascii() and [t.kind for t in following] == ["region"])


def _street_names(tokens: list[Token]) -> list[int]:
    """The names joined to a word such as "Street": those before it if there are any, or else those after it."""
    found: list[int] = []
    for index, token in enumerate(tokens):
        if token.kind != "street":
            continue
        first = last = index
        while tokens[first].is_joined and tokens[first - 1].kind == "name":
            first -= 1
        # Thai, Hebrew and Russian put the kind of street first, and often nothing between it and the town.
        if first == index or (not token.word.isascii() and tokens[index - 1].end < token.start):
            first = index
            while last + 1 < len(tokens) and tokens[last + 1].is_joined and tokens[last + 1].kind in ("name", "filler"):
                last += 1
        found += [other for other in range(first, last + 1) if tokens[other].kind == "name"]
    return found


def _key(token: Token, language: str) -> str:
    if token.kind == "region":
        return "@" + regions()[token.word].spellings[0]
    if token.kind in ("street", "unit"):
        return generic_words(language)[token.word].key
    if token.kind in NAMES:
        return stem(simplified(token.word, language), language)
    return token.word.replace(" ", "").replace("-", "")
