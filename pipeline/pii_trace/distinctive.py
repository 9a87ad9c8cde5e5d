"""Values so particular that any occurrence, however it is spaced or cased, refers to the same thing."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate

import regex

from pii_trace.forms import fold
from pii_trace.forms.escapes import plain
from pii_trace.forms.lexicon import frequency, is_ordinary
from pii_trace.forms.names import name_words
from pii_trace.forms.respelled.codes import read_code
from pii_trace.records import Label, Value

# Scripts whose words run together, or take particles, are matched character by character.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
TOKEN = regex.compile(rf"([a-z]+|[0-9]+|[{UNSPACED}]|[[\p{{L}}\p{{M}}]--[a-z{UNSPACED}]]+)", regex.V1)
ASCII_TOKEN = re.compile("([a-z]+|[0-9]+)")
UNSPACED_NAME = regex.compile(rf"[{UNSPACED}]{{3,}}")
SPACING = re.compile(r"[ .()/_-]{0,3}")  # any other gap between digits parts two cells, lines or sentences
DATE_OR_ROUND = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d|\d+00000")
LONGEST_GAP = 8
SHORTEST_KEY = 3
LONGEST_KEY = 4000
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
            distinctive = _is_code(words, digits, value.label)
        case "private_address" | "private_url":
            distinctive = len(key) >= 10 and len(words) > 2 and (digits or value.label == "private_url")
        case _:
            distinctive = False
    return key if distinctive and SHORTEST_KEY <= len(key) <= LONGEST_KEY else None


def is_repeat(value: Value, found: str) -> bool:
    """Whether text that has a value's key is that value, and not "the lion" for Li On or two cells for one number."""
    ours, theirs = (_split(fold(text).text)[1:-1] for text in (value.text, found))
    if value.label == "private_person" and not UNSPACED_NAME.match("".join(ours[::2])):
        if found.islower() and not value.text.islower() and all(is_ordinary(word, "en") for word in ours[::2]):
            return False
        return ours[::2] == theirs[::2] or len("".join(ours[::2])) >= 10
    between_digits = zip(theirs[::2], theirs[1::2], theirs[2::2], strict=False)
    gaps = {gap for before, gap, after in between_digits if before.isdigit() and after.isdigit()}
    return all(map(SPACING.fullmatch, gaps.difference(ours[1::2])))


def other_orders(value: Value) -> list[Value]:
    """A full name as its first and last word alone, both ways round."""
    words = name_words(plain(value.text), "en") if value.label == "private_person" and " " in value.text else []
    pairs = [(words[0], words[-1]), (words[-1], words[0])] if len(words) > 1 else []
    return [Value(" ".join(pair), value.label) for pair in pairs]


def _is_code(words: list[str], digits: str, label: Label) -> bool:
    key = "".join(words)
    if key == digits:
        return len(key) >= 7 and _varied(key) and not DATE_OR_ROUND.fullmatch(key)
    if not digits:  # `other_pii` is then as likely a place or an employer
        return len(key) >= 12 and label != "other_pii" and _varied(key)
    if len(words) == 2 and len(digits) == 1 and frequency(words[0], "en"):  # "python3"
        return False
    return len(key) >= 6 and _varied(key)


def _varied(key: str) -> bool:
    return len(set(key)) > 2 and key not in "01234567890"


class ValueFinder:
    """Finds any of a great many values as whole tokens, in time that does not grow with their number."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self.values = values  # by key
        self.lengths: dict[str, set[int]] = {}  # of the keys that begin alike
        for key in self.values:
            bare = key.removeprefix(PHONE_MARK)
            self.lengths.setdefault(bare[:SHORTEST_KEY], set()).add(len(bare))
        self.has_phones = any(key.startswith(PHONE_MARK) for key in self.values)

    def find(self, text: str) -> Iterator[tuple[Value, int, int]]:
        """Each value that occurs in `text`, with its offsets."""
        if not self.values:
            return
        folded = fold(text)
        pieces = _split(folded.text)
        words = pieces[1::2]
        joined = "".join(words)
        edges = [0, *accumulate(map(len, words))]
        offsets: list[int] = []
        for key, first, end in self._matches(words, joined, edges):
            last = bisect_left(edges, end)
            if edges[last] == end and all(len(gap) <= LONGEST_GAP for gap in pieces[2 * first + 2 : 2 * last : 2]):
                offsets = offsets or [0, *accumulate(map(len, pieces))]
                start, end = folded.source(offsets[2 * first + 1], offsets[2 * last])
                if is_repeat(self.values[key], text[start:end]):
                    yield self.values[key], start, end

    def _matches(self, words: list[str], joined: str, edges: list[int]) -> Iterator[tuple[str, int, int]]:
        """Each key that starts at a word of `joined`, with the index of that word and the offset of the key's end."""
        for index, (word, edge) in enumerate(zip(words, edges, strict=False)):
            is_number = self.has_phones and word.isdigit()
            for start in range(edge, edge + min(len(word), LONGEST_DIALLING_PREFIX + 1)) if is_number else (edge,):
                for length in self.lengths.get(joined[start : start + SHORTEST_KEY], ()):
                    key = joined[start : start + length]
                    if start == edge and key in self.values:
                        yield key, index, start + len(key)
                    if is_number and PHONE_MARK + key in self.values:
                        yield PHONE_MARK + key, index, start + len(key)


def _split(text: str) -> list[str]:
    """Gaps and words by turns, starting and ending with a gap."""
    return ASCII_TOKEN.split(text) if text.isascii() else TOKEN.split(text)
