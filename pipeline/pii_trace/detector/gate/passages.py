"""One text as the detector reads it, and the parts of it that a mask may replace."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from pii_trace.detector.gate.masks import MASK
from pii_trace.records import Span

JSON_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?[0-9][0-9.eE+-]*+')

Replacement = tuple[int, int, str]


class _Scalar(NamedTuple):
    """A JSON string or number: where its value is in the view, and where it is written in the source."""

    start: int
    end: int
    source_start: int
    source_end: int


@dataclass(frozen=True, slots=True)
class Passage:
    """In JSON, the view has the strings unescaped, and only strings and numbers are replaced, so it stays valid."""

    source: str
    view: str
    scalars: tuple[_Scalar, ...] | None
    editable: tuple[tuple[int, int], ...]

    def clip(self, spans: Iterable[Span]) -> Iterator[Span]:
        """The parts of the spans that are neither JSON's syntax nor text that looks like a mask."""
        for span in spans:
            index = bisect_right(self.editable, span.start, key=lambda part: part[1])
            while index < len(self.editable) and self.editable[index][0] < span.end:
                start, end = max(span.start, self.editable[index][0]), min(span.end, self.editable[index][1])
                if (start, end) == (span.start, span.end):
                    yield span
                elif any(map(str.isalnum, self.view[start:end])):
                    yield stripped(replace(span, start=start, end=end), self.view)
                index += 1

    def rewritten(self, replacements: Iterable[Replacement]) -> str:
        """The source, with these disjoint parts of the view replaced."""
        ordered, scalars = sorted(replacements), self.scalars
        if not ordered or scalars is None:
            return splice(self.source, ordered)
        starts = [scalar.start for scalar in scalars]
        rewritten = [
            (scalar.source_start, scalar.source_end, _quoted(splice(self.view, inside, scalar.start, scalar.end)))
            for scalar, inside in groupby(ordered, lambda each: scalars[bisect_right(starts, each[0]) - 1])
        ]
        return splice(self.source, rewritten)


def stripped(span: Span, text: str) -> Span:
    marked = text[span.start : span.end]
    return replace(span, start=span.end - len(marked.lstrip()), end=span.start + len(marked.rstrip()))


def plain_passage(text: str) -> Passage:
    return Passage(text, text, None, tuple(_around_masks(text, 0, len(text))))


def passage_of(text: str) -> Passage:
    if not is_json(text):
        return plain_passage(text)
    scalars, values, shift = [], [], 0
    for token in JSON_SCALAR.finditer(text):
        start, end, value = token.start(), token.end(), token[0]
        if value.startswith('"'):
            start, end, value = start + 1, end - 1, json.loads(value)
        scalars.append(_Scalar(start + shift, start + shift + len(value), *token.span()))
        values.append((start, end, value))
        shift += len(value) - (end - start)
    view = splice(text, values)
    editable = tuple(part for scalar in scalars for part in _around_masks(view, scalar.start, scalar.end))
    return Passage(text, view, tuple(scalars), editable)


def is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, parse_int=str), dict | list)
    except ValueError, RecursionError:
        return False


def _around_masks(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for mask in MASK.finditer(text, start, end):
        yield start, mask.start()
        start = mask.end()
    yield start, end


def splice(text: str, replacements: Iterable[Replacement], cursor: int = 0, stop: int | None = None) -> str:
    """`text[cursor:stop]`, with these sorted and disjoint parts replaced."""
    pieces = []
    for start, end, new in replacements:
        pieces += [text[cursor:start], new]
        cursor = end
    return "".join([*pieces, text[cursor:stop]])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
