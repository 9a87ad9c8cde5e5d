"""Values so particular that any occurrence, however it is spaced or cased, refers to the same thing."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

import regex

from pii_trace.forms import fold
from pii_trace.forms.escapes import plain
from pii_trace.forms.respelled.codes import read_code
from pii_trace.records import Value

# Scripts whose words run together, or take particles, are matched character by character.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
TOKEN = regex.compile(rf"([a-z]+|[0-9]+|[{UNSPACED}]|[[\p{{L}}\p{{M}}]--[a-z{UNSPACED}]]+)", regex.V1)
ASCII_TOKEN = re.compile("([a-z]+|[0-9]+)")
UNSPACED_NAME = regex.compile(rf"[{UNSPACED}]{{3,}}")
# Digits on either side of these belong to different cells, lines or sentences.
BREAK = regex.compile(r'[\n\t,;|"]|.{4}')
SHORTEST_KEY = 3
LONGEST_KEY = 200
PHONE_MARK = "+"  # before a national number, which may follow a country code or a trunk prefix unspaced
LONGEST_DIALLING_PREFIX = 5


@lru_cache(maxsize=8192)
def distinctive_key(value: Value) -> str | None:
    """A normal form of an email, phone, account number, secret or full name; None if it could occur by chance."""
    words = _split(fold(value.text).text)[1::2]
    key = "".join(words)
    digits = "".join(word for word in words if word.isdigit())
    distinctive: object
    match value.label:
        case "private_person":
            distinctive = sum(len(word) > 1 for word in words if word.isalpha()) > 1 or UNSPACED_NAME.fullmatch(key)
        case "private_email":
            distinctive = len(words) > 2
        case "private_phone":
            national = read_code(plain(value.text), value.label, "en").key
            key = PHONE_MARK + national
            distinctive = len(national) >= 7 and national.isdigit() and _varied(national)
        case "account_number" | "secret" | "other_pii":
            shortest = 7 if key == digits else 6 if digits else 16
            # Without digits, `other_pii` is as likely a place or an employer as an identifier.
            distinctive = len(key) >= shortest and _varied(key) and (digits or value.label != "other_pii")
        case "private_address" | "private_url":
            distinctive = len(key) >= 10 and len(words) > 2 and (digits or value.label == "private_url")
        case _:
            distinctive = False
    return key if distinctive and SHORTEST_KEY <= len(key) <= LONGEST_KEY else None


def _varied(key: str) -> bool:
    return len(set(key)) > 2 and key not in "01234567890"


class KeyFinder:
    """Finds any of a great many keys as whole tokens, in time that does not grow with their number."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.keys = set(keys)
        self.lengths: dict[str, set[int]] = {}  # of the keys that begin alike
        for key in self.keys:
            bare = key.removeprefix(PHONE_MARK)
            self.lengths.setdefault(bare[:SHORTEST_KEY], set()).add(len(bare))
        self.has_phones = any(key.startswith(PHONE_MARK) for key in self.keys)

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each key in `text`, with its offsets."""
        if not self.keys:
            return
        folded = fold(text)
        pieces = _split(folded.text)
        words = pieces[1::2]
        joined = "".join(words)
        edges = [0, *accumulate(map(len, words))]
        offsets: list[int] = []
        for key, first, end in self._matches(words, joined, edges):
            last = bisect_left(edges, end)
            if edges[last] == end and not any(map(BREAK.search, pieces[2 * first + 2 : 2 * last : 2])):
                offsets = offsets or [0, *accumulate(map(len, pieces))]
                yield key, *folded.source(offsets[2 * first + 1], offsets[2 * last])

    def _matches(self, words: list[str], joined: str, edges: list[int]) -> Iterator[tuple[str, int, int]]:
        """Each key that starts at a word of `joined`, with the index of that word and the offset of the key's end."""
        for index, (word, edge) in enumerate(zip(words, edges, strict=False)):
            is_number = self.has_phones and word.isdigit()
            for start in range(edge, edge + min(len(word), LONGEST_DIALLING_PREFIX + 1)) if is_number else (edge,):
                for length in self.lengths.get(joined[start : start + SHORTEST_KEY], ()):
                    key = joined[start : start + length]
                    if start == edge and key in self.keys:
                        yield key, index, start + len(key)
                    if is_number and PHONE_MARK + key in self.keys:
                        yield PHONE_MARK + key, index, start + len(key)


def _split(text: str) -> list[str]:
    """Gaps and words by turns, starting and ending with a gap."""
    return ASCII_TOKEN.split(text) if text.isascii() else TOKEN.split(text)
