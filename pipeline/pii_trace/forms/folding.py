"""Fold away the differences that do not change what a text says, and keep the way back to its offsets."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

from pii_trace.forms.escapes import ESCAPE, decode_escape

# Accents, Hebrew and Arabic vowel points, and the Devanagari nukta. Other marks spell the vowels of their scripts.
ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670\u093c\ufe00-\ufe0f]")
# Letters typed in several pieces: Hangul jamo, and kana with a separate voicing mark.
PIECES = "[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[\u3041-\u30fd\uff66-\uff9d][\u3099\u309a\uff9e\uff9f]"
IN_PIECES = frozenset("\u3099\u309a\uff9e\uff9f") | {chr(code) for code in range(0x1161, 0x1176)}
# What Unicode's own decompositions leave apart.
LOOK_ALIKES = {
    **dict(zip("łđðøħıةیک", "lddohiهيك", strict=True)),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("‘’ʼ´׳", "'"),
    "æ": "ae",
    "œ": "oe",
    "ـ": "",
    "ำ": "ำ",
}


class Edit(NamedTuple):
    """A stretch whose length changed: where it lies in the folded text, and where it lay in the source."""

    start: int
    end: int
    source_start: int
    source_end: int


@dataclass(frozen=True, slots=True)
class Folded:
    text: str
    edits: tuple[Edit, ...] = ()

    def source(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the source of `text[start:end]`. An escape or a ligature is taken whole."""
        if not self.edits:
            return start, end
        first = self._origin(start)[0]
        return first, self._origin(end - 1)[1] if end > start else first

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The reverse of `source`: the folded characters that a stretch of the source touches."""
        if not self.edits:
            return start, end
        indexes = range(len(self.text))
        first = bisect_right(indexes, start, key=lambda index: self._origin(index)[1])
        return first, bisect_left(indexes, end, key=lambda index: self._origin(index)[0])

    def _origin(self, index: int) -> tuple[int, int]:
        count = bisect_right(self.edits, index, key=attrgetter("start"))
        edit = self.edits[count - 1] if count else Edit(0, 0, 0, 0)
        if index < edit.end:
            return edit.source_start, edit.source_end
        position = edit.source_end + index - edit.end
        return position, position + 1


@lru_cache(maxsize=128)  # every stage folds the same turns again
def fold(text: str, escapes: bool = True) -> Folded:
    """Fold case, width, digits, accents, dashes, invisible characters and URL, JSON, HTML and Markdown escapes.

    Fold whatever you look for too: "й" becomes "и", "ς" becomes "σ" and "ß" becomes "ss".
    """
    patterns = [ESCAPE.pattern] if escapes and ESCAPE.search(text) else []
    if text.isascii():
        even = text.lower()
    else:
        folds = {character: _fold_character(character) for character in set(text)}
        even = text.translate({ord(old): new if len(new) == 1 else old for old, new in folds.items()})
        if not IN_PIECES.isdisjoint(folds):
            patterns.append(PIECES)
        if uneven := sorted(old for old, new in folds.items() if len(new) != 1):
            patterns.append(f"[{''.join(uneven)}]")
    return _fold_uneven(text, even, re.compile("|".join(patterns))) if patterns else Folded(even)


@lru_cache(maxsize=50_000)
def fold_word(text: str) -> str:
    """The folded text alone, for short strings that hold no escapes."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, unicodedata.normalize("NFC", text)))


def _fold_uneven(text: str, even: str, uneven: re.Pattern[str]) -> Folded:
    """Patch `even`, which is folded character for character, wherever folding changes the length."""
    pieces: list[str] = []
    edits: list[Edit] = []
    cursor = length = 0
    for match in uneven.finditer(text):
        start, end = match.span()
        plain = decode_escape(match[0]) if match[0][0] in "%\\&ÃÄÅ" else unicodedata.normalize("NFKC", match[0])
        if plain is None:
            continue
        folded = fold_word(plain if end - start > 1 else match[0])
        pieces += even[cursor:start], folded
        length += start - cursor
        if folded or not length or not ACCENT.match(plain):
            edits.append(Edit(length, length + len(folded), start, end))
        elif edits and cursor == start:  # a dropped accent belongs to the letter before it
            edits[-1] = edits[-1]._replace(source_end=end)
        else:
            edits.append(Edit(length - 1, length, start - 1, end))
        cursor, length = end, length + len(folded)
    return Folded("".join([*pieces, even[cursor:]]), tuple(edits))


@cache
def _fold_character(character: str) -> str:
    if character in LOOK_ALIKES:
        return LOOK_ALIKES[character]
    if (digit := unicodedata.decimal(character, None)) is not None:
        return str(digit)
    category = unicodedata.category(character)
    if category == "Cf":
        return ""
    if category in ("So", "No") and not character.isdigit():  # "™" must not join the word before it
        return character
    bare = ACCENT.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold()))
    return "".join(LOOK_ALIKES.get(letter, letter) for letter in unicodedata.normalize("NFC", bare))
