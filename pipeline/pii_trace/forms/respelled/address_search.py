"""Find parts of a marked address: its street, its flat, its postcode, and its town unless that is a common word."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import ahocorasick
import regex
from wordfreq import available_languages, get_frequency_dict

from pii_trace.forms.respelled.addresses import INFLECTED, Token, generic_words, read_address, stem
from pii_trace.forms.respelled.words import splits_run, splits_word
from pii_trace.records import Value

BETWEEN = regex.compile(r"[\s,.#'-]{0,3}")
REST_OF_WORD = regex.compile(r"\p{L}{0,3}")
COMMON = 1e-5  # words at least this frequent, the names of large cities among them, are never marked on their own
POSTCODE_DIGITS = 5


class Word(NamedTuple):
    start: int
    end: int
    key: str


class AddressIndex:
    """Which words follow which in some addresses, ready to be looked for in any number of texts."""

    def __init__(self, values: Sequence[Value], language: str) -> None:
        self.language = language
        self.words = ahocorasick.Automaton()
        self.pairs: dict[tuple[str, str], Value] = {}
        self.alone: dict[str, Value] = {}
        self.kinds: dict[str, str] = {}
        for value in reversed(values):
            tokens = read_address(value.text, language)
            for index, token in enumerate(tokens):
                self.kinds[token.key] = token.kind
                for spelling in (token.word, token.key) if token.kind != "region" else (token.word,):
                    self.words.add_word(spelling, (len(spelling), token.key))
                if _tells_alone(token, tokens[max(0, index - 1) : index + 2], language):
                    self.alone[token.key] = value
            self.pairs |= dict.fromkeys(pairwise(token.key for token in tokens), value)
        for spelling, (kind, key) in generic_words().items():
            if self.kinds.get(key) == kind and spelling not in self.words:
                self.words.add_word(spelling, (len(spelling), key))
        self.words.make_automaton()

    def find(self, text: str) -> Iterator[tuple[int, int, Value]]:
        for chain in self._chains(text) if len(self.words) else ():
            while chain and (self.kinds[chain[0].key] == "filler" or splits_word(text, chain[0].start)):
                del chain[0]
            while chain and (self.kinds[chain[-1].key] == "filler" or splits_word(text, chain[-1].end)):
                del chain[-1]
            if value := chain and self._value_of(chain, text):
                yield chain[0].start, chain[-1].end, value

    def _chains(self, text: str) -> Iterator[list[Word]]:
        """Runs of words that follow one another as they do in an address."""
        longest: dict[int, Word] = {}
        for last, (length, key) in self.words.iter(text):
            longest[last + 1 - length] = Word(last + 1 - length, last + 1, key)
        chain: list[Word] = []
        for start in sorted(longest):
            word = self._with_ending(longest[start], text)
            is_joined = bool(chain) and chain[-1].end == start and (chain[-1].key, word.key) in self.pairs
            if (chain and start < chain[-1].end) or (splits_run(text, start) and not is_joined):
                continue
            if chain and not (
                (chain[-1].key, word.key) in self.pairs and BETWEEN.fullmatch(text, chain[-1].end, start)
            ):
                yield chain
                chain = []
            chain.append(word)
        yield chain

    def _with_ending(self, word: Word, text: str) -> Word:
        if (
            self.language in INFLECTED
            and self.kinds[word.key] == "name"
            and (rest := REST_OF_WORD.match(text, word.end))
        ):
            return (
                word._replace(end=rest.end())
                if stem(text[word.start : rest.end()], self.language) == word.key
                else word
            )
        return word

    def _value_of(self, chain: list[Word], text: str) -> Value | None:
        kinds = [self.kinds[word.key] for word in chain if self.kinds[word.key] != "filler"]
        if len(kinds) == 1:
            is_amount = regex.match(r"(?<=[$€£¥]|\d[.,])|\d+[.,]\d", text, pos=chain[0].start)
            return None if is_amount else self.alone.get(chain[0].key)
        # "Suite 707" is a part of the address, but "floor 2" and "12 5" could be anything.
        is_flat = "unit" in kinds and any(word.key.isdecimal() and len(word.key) > 2 for word in chain)
        is_postcode = kinds.count("code") > 1 or any(word.key in self.alone for word in chain)
        is_numbered_street = "street" in kinds and kinds.count("number") > 1
        if "name" in kinds or is_flat or is_postcode or is_numbered_street:
            pairs = list(pairwise(word.key for word in chain))
            return self.pairs[next((pair for pair in pairs if "name" in map(self.kinds.get, pair)), pairs[0])]
        return None


def _tells_alone(token: Token, around: Sequence[Token], language: str) -> bool:
    if token.kind == "number":
        return len(token.key) >= POSTCODE_DIGITS
    if token.kind != "name" or len(token.word) < 4 or any(other.kind == "street" for other in around):
        return False
    return all(_frequency(word, code) < COMMON for word in (token.word, token.key) for code in (language, "en"))


def _frequency(word: str, language: str) -> float:
    return get_frequency_dict(language, "small").get(word, 0) if language in available_languages("small") else 0
