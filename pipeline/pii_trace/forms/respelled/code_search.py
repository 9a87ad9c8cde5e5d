"""Find phones, account numbers, secrets and other ids that are spaced, dialled, spoken, masked or cut short."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import phonenumbers
import regex

from pii_trace.forms.folding import Folded
from pii_trace.forms.needles import Needles
from pii_trace.forms.respelled.codes import HIDDEN, MASK, SHORTEST_WITH_TAIL, TAIL, extension_pattern, read_code
from pii_trace.forms.respelled.phones import read_phone, subscriber_digits
from pii_trace.forms.respelled.spoken import as_digits
from pii_trace.forms.respelled.words import WORD_END, WORD_START, any_of, pattern, splits_run, splits_token, words
from pii_trace.records import Value

Hit = tuple[int, int, Value]

SHORTEST_ANYWHERE = 6  # a shorter key is found only where the context says what it is
SHORTEST_IN_A_ROW = 8  # a shorter number is not looked for inside a longer row of numbers
SHORTEST_ACROSS_LINES = 20
GAP = regex.compile(r"([^\p{L}\p{M}\p{N}]++)")
SPACING = regex.compile(r"[ ._/:·()-]{1,3}")
IBAN = regex.compile(r"[a-z]{2}\d\d[a-z\d]{11,30}")
PREFIXED_NUMBER = regex.compile(r"\p{L}++(\d++)")
AMOUNT = regex.compile(r"\d+\.\d+")
ROW_BEFORE = regex.compile(r"(?<=\d\)?[ .-]?)")
ROW_AFTER = regex.compile(r"[ .-]\d")
DIALLED_BEFORE = regex.compile(
    r"(?r)(?<!\d)(?:\(?(?:\+ ?|00 ?|plus )\d(?: ?\d){0,2}\)?[ ,.-]{0,2}(?:\(0\) ?|0)?\(?"
    r"|\d{1,4}|[18][ .-]?\(?|\(?0[ ,]{0,2}\(?|\()"
)
LAST_DIGITS = regex.compile(r"(?<![\d$€£¥]|\d[.,:/-])(?:\d{4,6}|\d\d[ -]\d\d|\d(?:[ -]\d){3})(?![\d%]|[.,:/-]\d)")
SPACED_NUMBER = regex.compile(r"(?<!\d[ ,.-]{0,2})\d(?:[ ,-]{0,2}\d){2,4}+(?![ ,.-]{0,2}\d)")
MASKED = regex.compile(rf"(?:{MASK})(?:[ -]?(?:{MASK}))*+")
BEFORE_MASK = regex.compile(r"(?r)(?<![a-z\d])(?:\+?(?:\(?[a-z]{0,2}\d{1,8}\)?[ -]?){1,3}|[a-z\d_-]{3,40})")
AFTER_MASK = regex.compile(r"(?:[ -]?\d{1,6}){1,2}(?![a-z\d])|[a-z\d]{2,12}(?![a-z\d])")


class Cues(NamedTuple):
    before_tail: regex.Pattern[str]
    after_tail: regex.Pattern[str]
    label: regex.Pattern[str]


class Page:
    """A folded text as codes are sought in it."""

    def __init__(self, text: str, language: str) -> None:
        self.plain = as_digits(text, language)

    @cached_property
    def symbols(self) -> str:
        """The letters and digits alone."""
        return GAP.sub("", self.plain.text)

    def offset_of(self, symbol: int) -> int:
        """Where one of `symbols` stands in `plain`."""
        kept, skipped = self._totals
        return symbol + skipped[bisect_right(kept, symbol)]

    @cached_property
    def _totals(self) -> tuple[list[int], list[int]]:
        """How many symbols there are up to the end of each run, and how many other characters before its start."""
        pieces = GAP.split(self.plain.text)
        runs, gaps = map(len, pieces[::2]), map(len, pieces[1::2])
        return list(accumulate(runs)), list(accumulate(gaps, initial=0))


_page = lru_cache(maxsize=4)(Page)  # each round of spreading reads the same text


class CodeIndex:
    """The keys of some values, ready to be looked for in any number of texts."""

    def __init__(self, values: Sequence[Value], language: str) -> None:
        self.language = language
        long: dict[str, Value] = {}
        self.short: dict[str, Value] = {}
        self.tails: dict[str, Value] = {}
        self.by_edge: dict[str, list[tuple[str, Value]]] = defaultdict(list)
        for value in reversed(values):  # so that the first value wins
            key = read_code(value.text, value.label, language).key
            if HIDDEN not in key and len(key) < SHORTEST_ANYWHERE:
                self.short[key] = value
            elif HIDDEN not in key:
                long |= dict.fromkeys(_needles(key, value, language), value)
                self.by_edge[HIDDEN + key[-2:]].append((key, value))
                self.by_edge[key[:TAIL] + HIDDEN].append((key, value))
            if value.label != "secret" and (len(key) >= SHORTEST_WITH_TAIL or HIDDEN in key):
                self.tails |= {key[-size:]: value for size in (TAIL, 5, 6) if key[-size:].isdecimal()}
        self.long = Needles(long)

    def find(self, text: str) -> Iterator[Hit]:
        page = _page(text, self.language)
        plain = page.plain
        for start, end, value in chain(
            self._spaced(page), self._short(plain), self._last_digits(plain), self._masked(plain)
        ):
            yield *plain.source(start, end), value

    def _spaced(self, page: Page) -> Iterator[Hit]:
        plain, text = page.plain, page.plain.text
        for first, last, value in self.long.find(page.symbols) if self.long else ():
            start, end, length = page.offset_of(first), page.offset_of(last - 1) + 1, last - first
            if not _is_spacing(text[start:end], length, value, _is_spoken(plain, start, end)):
                continue
            if value.label == "private_phone" and length >= SHORTEST_IN_A_ROW:
                extension = extension_pattern().match(text, end)
                start, end = _dialled_from(text, start, end), extension.end() if extension else end
            if _stands_alone(text, start, end, length):
                yield start, end, value

    def _short(self, plain: Folded) -> Iterator[Hit]:
        """A PIN that is read out. Plain repeats are not looked for here."""
        for number in SPACED_NUMBER.finditer(plain.text) if self.short else ():
            start, end = number.span()
            if not (value := self.short.get(GAP.sub("", number[0]))):
                continue
            is_named = _cues(self.language).label.search(plain.text, max(0, start - 30), start)
            is_spoken, is_list = _is_spoken(plain, start, end), "," in number[0]
            if (is_spoken and not is_list) or (is_named and (is_spoken or not number[0].isdecimal())):
                yield start, end, value

    def _last_digits(self, plain: Folded) -> Iterator[Hit]:
        text = plain.text
        for number in LAST_DIGITS.finditer(text) if self.tails else ():
            start, end = number.span()
            if value := self.tails.get(GAP.sub("", number[0])):
                cues = _cues(self.language)
                if cues.before_tail.match(text, max(0, start - 80), start) or cues.after_tail.match(text, end):
                    yield start, end, value

    def _masked(self, plain: Folded) -> Iterator[Hit]:
        """Digits or letters on both sides of a mask, or before it. Those after it alone are last digits."""
        text = plain.text
        for mask in MASKED.finditer(text) if self.by_edge else ():
            before = BEFORE_MASK.match(text, max(0, mask.start() - 41), mask.start())
            after = AFTER_MASK.match(text, mask.end())
            start, end = (before or mask).start(), (after or mask).end()
            is_bold = mask[0] == "**" and not (before and after)
            if value := (before or after) and not is_bold and self._unmasked(text[start:end]):
                yield start if before else end - len(text[mask.end() : end].lstrip(" -")), end, value

    def _unmasked(self, masked: str) -> Value | None:
        for label in ("account_number", "private_phone", "secret"):
            head, _, tail = read_code(masked, label, self.language).key.partition(HIDDEN)
            if len(head + tail) < TAIL:
                continue
            for key, value in self.by_edge.get(HIDDEN + tail[-2:] if tail else head[:TAIL] + HIDDEN, ()):
                if key.startswith(head) and key.endswith(tail) and (tail or len(head) >= SHORTEST_ANYWHERE):
                    return value
        return None


def _needles(key: str, value: Value, language: str) -> list[str]:
    """The key, and those of its ends that are used alone."""
    ends = []
    if value.label == "private_phone":
        if number := read_phone(value.text, language):
            ends = [phonenumbers.national_significant_number(number).lstrip("0"), subscriber_digits(number)]
    elif IBAN.fullmatch(key):  # it ends with the national account number
        ends = [key[4:], key[-10:], key[-10:].lstrip("0"), key[-8:]]
    elif value.label != "secret" and (prefixed := PREFIXED_NUMBER.fullmatch(key)):
        ends = [prefixed[1]]
    return [key, *(end for end in ends if len(end) >= SHORTEST_ANYWHERE + (value.label == "private_phone"))]


def _is_spacing(found: str, length: int, value: Value, is_spoken: bool) -> bool:
    """Whether what lies between the symbols could be one way to write the value."""
    gaps = GAP.findall(found)
    if gaps and length < 10 and value.text.isalpha():  # "notice" is not in "not ice"
        return len(gaps) == length - 1 and all(map(SPACING.fullmatch, gaps))
    if length < 9 and AMOUNT.fullmatch(found):
        return False
    return all(
        SPACING.fullmatch(gap)
        or gap in value.text
        or (is_spoken and gap.strip() in (",", "、"))
        or (length >= SHORTEST_ACROSS_LINES and gap.isspace())
        for gap in gaps
    )


def _is_spoken(plain: Folded, start: int, end: int) -> bool:
    first = bisect_right(plain.edits, start, key=lambda edit: edit.end)
    return first < len(plain.edits) and plain.edits[first].start < end


def _dialled_from(text: str, start: int, end: int) -> int:
    """Where the number starts with its country code, trunk prefix or opening bracket."""
    prefix = DIALLED_BEFORE.match(text, max(0, start - 24), start)
    if not prefix:
        return start
    number = text[prefix.start() : end]
    return prefix.start() + (number.startswith("(") and number.count("(") > number.count(")"))


def _stands_alone(text: str, start: int, end: int, length: int) -> bool:
    if length >= SHORTEST_IN_A_ROW:
        return not (splits_run(text, start) or splits_run(text, end))
    in_a_row = (text[start].isdecimal() and ROW_BEFORE.match(text, start)) or (
        text[end - 1].isdecimal() and ROW_AFTER.match(text, end)
    )
    return not (in_a_row or splits_token(text, start) or splits_token(text, end))


@cache
def _cues(language: str) -> Cues:
    before = any_of(words("numbers", "tail_before", language)).replace(" ", "[ _]")
    return Cues(
        pattern(rf"(?r)(?:{before}[^\d\n.!?]{{0,32}}|(?:[*•●]{{3}}|[•●]|\.\.\.|(?<![a-z\d])x+)[ -]?)"),
        pattern(rf"[ )*]{{0,3}}{any_of(words('numbers', 'tail_after', language))}"),
        pattern(WORD_START + any_of(w for w in words("numbers", "labels") if len(w) > 2 or not w.isascii()) + WORD_END),
    )
