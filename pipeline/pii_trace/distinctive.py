"""Values so particular that any occurrence, however it is spaced or cased, refers to the same thing."""

from collections.abc import Iterable, Iterator

import regex

from pii_trace.forms import fold
from pii_trace.records import Value

# Scripts whose words run together, or take particles, are matched character by character.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
TOKEN = regex.compile(rf"[a-z]+|[0-9]+|[{UNSPACED}]|[[\p{{L}}\p{{M}}]--[a-z{UNSPACED}]]+", regex.V1)
UNSPACED_NAME = regex.compile(rf"[{UNSPACED}]{{3,}}")
# Digits on either side of these belong to different cells, lines or sentences.
BREAK = regex.compile(r'[\n\t,;|"]|.{4}')
SHORTEST_KEY = 3
LONGEST_KEY = 200
PHONE_DIGITS = 9  # the tail that the national and international forms of a number share


def distinctive_key(value: Value) -> str | None:
    """A normal form of an email, phone, account number, secret or full name; None if it could occur by chance."""
    words = TOKEN.findall(fold(value.text).text)
    key = "".join(words)
    digits = "".join(word for word in words if word.isdigit())
    match value.label:
        case "private_person":
            distinctive = sum(len(word) > 1 for word in words if word.isalpha()) > 1 or UNSPACED_NAME.fullmatch(key)
        case "private_email":
            distinctive = len(words) > 2
        case "private_phone":
            key = digits[-PHONE_DIGITS:]
            distinctive = len(key) >= 7 and _varied(key)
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
        self.lengths: dict[str, set[int]] = {}
        for key in self.keys:
            self.lengths.setdefault(key[:SHORTEST_KEY], set()).add(len(key))

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each key in `text`, with its offsets."""
        if not self.keys:
            return
        folded = fold(text)
        words: list[str] = []
        starts: dict[int, int] = {}  # from an offset in the joined words to one in the folded text
        ends: dict[int, int] = {}
        length = 0
        for token in TOKEN.finditer(folded.text):
            words.append(token[0])
            starts[length] = token.start()
            length += len(token[0])
            ends[length] = token.end()
        joined = "".join(words)

        for start in starts:
            for size in self.lengths.get(joined[start : start + SHORTEST_KEY], ()):
                if start + size in ends and (key := joined[start : start + size]) in self.keys:
                    yield from self._unbroken(key, text, *folded.source(starts[start], ends[start + size]))
        for end in ends:  # a phone's key may begin inside a group, after its prefix
            start = end - PHONE_DIGITS
            if start > 0 and start not in starts and (key := joined[start:end]).isdigit() and key in self.keys:
                while start not in starts:
                    start -= 1
                yield from self._unbroken(key, text, *folded.source(starts[start], ends[end]))

    @staticmethod
    def _unbroken(key: str, text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        if not any(BREAK.search(gap) for gap in TOKEN.split(fold(text[start:end]).text)):
            yield key, start, end
