"""Find parts of a marked address: its street, its flat, its postcode, and its town unless that is a common word."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.lexicon import frequency
from pii_trace.forms.needles import Needles
from pii_trace.forms.respelled.address_words import generic_words, regions
from pii_trace.forms.respelled.addresses import INFLECTED, NAMES, POSTCODE_DIGITS, Kind, Token, read_address, stem
from pii_trace.forms.respelled.words import splits_run, splits_token, stretches
from pii_trace.forms.scripts import has_case
from pii_trace.records import Value

BETWEEN = regex.compile(r"[\s,.#'/-]{0,3}")
REST_OF_WORD = regex.compile(r"\p{L}{0,3}")
AMOUNT = regex.compile(r"(?<=[$€£¥]|\d[.,])|\d+[.,]\d")
DUTCH_POSTCODE = regex.compile(r"\b\d{4} [a-z]{2}\b")
LONGEST_WORD = 500  # a longer run of letters is no word of an address
MARGIN = 40  # characters
COMMON = 4.0  # on the Zipf scale; words this frequent, large cities among them, are never marked on their own


class Word(NamedTuple):
    start: int
    end: int
    key: str


class AddressIndex:
    """Which words follow which in some addresses, ready to be looked for in any number of texts."""

    def __init__(self, values: Sequence[Value], language: str) -> None:
        self.language = language
        self.pairs: dict[tuple[str, str], Value] = {}
        self.alone: dict[str, Value] = {}
        self.kinds: dict[str, Kind] = {}
        keys: dict[str, str] = {}
        telling: set[str] = set()
        for value in reversed(values):  # so that the first value wins
            tokens = read_address(value.text, language)
            self.pairs |= dict.fromkeys(pairwise(token.key for token in tokens), value)
            # "Via Giuseppe Verdi" is also "via Verdi", and "улица Садовая" also "Садовая улица".
            streets, names = (
                [token.key for token in tokens if token.kind == kind][:4] for kind in ("street", "street_name")
            )
            self.pairs |= dict.fromkeys([*product(streets, names), *product(names, streets)], value)
            telling |= {token.key for token in tokens if _is_telling(token)} | set(() if names else streets)
            self.alone |= {token.key: value for token in tokens if _tells_alone(token, language)}
            self.kinds |= {token.key: token.kind for token in tokens}
            keys |= {spelling: token.key for token in tokens for spelling in _spellings(token)}
        synonyms = {
            word: each.key for word, each in generic_words(language).items() if self.kinds.get(each.key) == each.kind
        }
        spellings = {spelling: key for spelling, key in (synonyms | keys).items() if len(spelling) <= LONGEST_WORD}
        self.words = Needles(spellings)
        # Small numbers and generic words are everywhere, so only the text around the rarer words is read.
        self.anchors = Needles({spelling: key for spelling, key in spellings.items() if key in telling})

    def find(self, text: str) -> Iterator[tuple[int, int, Value]]:
        for chain in self._chains(text):
            # A part starts and ends with a whole word that is more than "of" or "the".
            words = [(index, word) for index, word in enumerate(chain) if self.kinds[word.key] != "filler"]
            first = next((index for index, word in words if not splits_token(text, word.start)), len(chain))
            last = next((index for index, word in reversed(words) if not splits_token(text, word.end)), -1)
            if first <= last and (value := self._value_of(chain[first : last + 1], text)):
                yield chain[first].start, chain[last].end, value

    def _chains(self, text: str) -> Iterator[list[Word]]:
        """Runs of words that follow one another as they do in an address."""
        longest: dict[int, Word] = {}
        anchors = ((start, end) for start, end, _ in self.anchors.find(text) if not splits_run(text, start))
        for left, right in stretches(anchors, 2 * MARGIN):
            offset = max(0, left - MARGIN)
            for start, end, key in self.words.find(text[offset : right + MARGIN]):
                longest[offset + start] = Word(offset + start, offset + end, key)
        chain: list[Word] = []
        for start in sorted(longest):
            reach = chain[-1].end if chain else -1
            follows = bool(chain) and (chain[-1].key, longest[start].key) in self.pairs
            if start < reach or (splits_run(text, start) and not (follows and start == reach)):
                continue
            if chain and not (follows and BETWEEN.fullmatch(text, reach, start)):
                yield chain
                chain = []
            chain.append(self._with_ending(longest[start], text))
        yield chain

    def _with_ending(self, word: Word, text: str) -> Word:
        rest = self.language in INFLECTED and self.kinds[word.key] in NAMES and REST_OF_WORD.match(text, word.end)
        if rest and stem(text[word.start : rest.end()], self.language) == word.key:
            return word._replace(end=rest.end())
        return word

    def _value_of(self, chain: list[Word], text: str) -> Value | None:
        if len(chain) == 1:
            return None if AMOUNT.match(text, chain[0].start) else self.alone.get(chain[0].key)
        keys = [word.key for word in chain]
        kinds = [self.kinds[key] for key in keys]
        names = {key for key in keys if self.kinds[key] in NAMES and (len(key) > 2 or not key.isascii())}
        # "Suite 707" is a part of the address, but "floor 2" and "12 5" could be anything.
        is_flat = "unit" in kinds and any(key.isdecimal() and len(key) > 2 for key in keys)
        is_postcode = "code" in kinds and (kinds.count("code") > 1 or DUTCH_POSTCODE.search(" ".join(keys)))
        is_numbered_street = "street" in kinds and kinds.count("number") > 1
        is_named = len(names) > 1 or (names and not {"street_name", "number", "region"}.isdisjoint(kinds))
        if is_named or is_flat or is_postcode or is_numbered_street or any(key in self.alone for key in keys):
            return self.pairs[max(pairwise(keys), key=lambda pair: not names.isdisjoint(pair))]
        return None


def _spellings(token: Token) -> list[str]:
    if token.kind == "region":
        return [fold_word(spelling) for spelling in regions()[token.word].spellings]
    return [token.word, token.key]


def _is_telling(token: Token) -> bool:
    return token.kind in NAMES or (token.kind in ("number", "code") and len(token.key) > 1 + token.key.isdecimal())


def _tells_alone(token: Token, language: str) -> bool:
    if token.kind == "number":
        return len(token.key) >= POSTCODE_DIGITS
    is_long = len(token.word) >= (4 if has_case(token.word) else 3)
    words = (token.word, token.key)
    return token.kind == "name" and is_long and all(frequency(word, language) < COMMON for word in words)
