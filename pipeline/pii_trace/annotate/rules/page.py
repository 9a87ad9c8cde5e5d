"""One turn as the rules read it, and the records that they pass around."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex

from pii_trace.forms import Folded, fold
from pii_trace.forms.escapes import unescape
from pii_trace.records import Label, Turn

CAPITALS = regex.compile(r"\p{Lu}+")
LONG_RUN = re.compile(r"(?<![\w+/-])[\w+/-]{60,}+", re.ASCII)
FENCE = re.compile("```")


class Hit(NamedTuple):
    """Offsets are in the folded text."""

    start: int
    end: int
    label: Label


class Slot(NamedTuple):
    """A stretch in which a value of some kind is due."""

    kind: str  # a key of the files in words/
    start: int
    end: int
    labelled: bool = False  # the stretch is a field's value, not the rest of a sentence
    quoted: bool = False  # and its end is certain too
    asked: bool = False  # it answers a question, so the value may stand anywhere in it

    @property
    def states_a_name(self) -> bool:
        return self.kind == "intro" or (self.kind == "name" and self.labelled)


@dataclass(frozen=True)
class Page:
    turn: Turn
    language: str

    @cached_property
    def folded(self) -> Folded:
        return fold(self.turn.text)

    @cached_property
    def text(self) -> str:
        return self.folded.text

    @cached_property
    def cased(self) -> str:
        """The folded text with the source's capitals put back."""
        source, edits = self.turn.text, self.folded.edits
        if not edits and source.isascii():
            return source
        aligned: list[str] = []
        cursor = 0
        for edit in edits:
            capital = unescape(source[edit.source_start : edit.source_end])[:1].isupper()
            aligned += source[cursor : edit.source_start], ("A" if capital else "a") * (edit.end - edit.start)
            cursor = edit.source_end
        aligned.append(source[cursor:])
        pieces: list[str] = []
        cursor = 0
        for match in CAPITALS.finditer("".join(aligned)):
            small = self.text[match.start() : match.end()]
            pieces += self.text[cursor : match.start()], small.upper()[: len(small)]
            cursor = match.end()
        return "".join([*pieces, self.text[cursor:]])

    def offset(self, source_offset: int) -> int:
        """Where a position of the source lies in the folded text."""
        edits = self.folded.edits
        count = bisect_right(edits, source_offset, key=lambda edit: edit.source_start)
        if not count:
            return source_offset
        edit = edits[count - 1]
        return edit.start if source_offset < edit.source_end else edit.end + source_offset - edit.source_end

    def lacks_capitals(self, position: int) -> bool:
        """Whether the writer uses none around here, so that their absence from a name means nothing."""
        return self.cased[max(0, position - 200) : position + 200].islower()

    def in_code(self, position: int) -> bool:
        return bisect_right(self._fences, position) % 2 == 1

    def in_blob(self, position: int) -> bool:
        """Whether it lies inside base64, where any short word or number turns up by chance."""
        return bisect_right(self._blob_edges, position) % 2 == 1

    @cached_property
    def _blob_edges(self) -> list[int]:
        return [edge for run in LONG_RUN.finditer(self.cased) if _is_random(run[0]) for edge in run.span()]

    @cached_property
    def _fences(self) -> list[int]:
        return [match.start() for match in FENCE.finditer(self.text)]


def _is_random(run: str) -> bool:
    """Base64 has about as many capitals as small letters. A path in camel case has far fewer."""
    sample = run[:200]
    capitals, small = sum(map(str.isupper, sample)), sum(map(str.islower, sample))
    return small < 2.2 * capitals and capitals < 2.2 * small and capitals + small > 0.7 * len(sample)
