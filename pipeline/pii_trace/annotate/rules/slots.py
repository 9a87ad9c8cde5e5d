"""Work out where each cue's value is due: in a field of a form, JSON, XML or SQL, or later in the sentence."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import regex

from pii_trace.annotate.rules.cues import FIELD_NAMES, Cue
from pii_trace.annotate.rules.page import Page, Slot
from pii_trace.annotate.rules.vocabulary import words
from pii_trace.forms.respelled.words import any_of

REACH = 160  # characters after a cue in which its value may lie
QUOTED_REACH = 2000  # and in which its closing quote or tag may
SEPARATOR = r"""
    (?:\ ?\([^()\n]{1,30}\)|/[a-z]{3,15}(?=:\ ))? \.? [*_"'`\]]{0,3}               # Date (DD/MM), Name/Title, **Name**
    (?: :\ ?str(?:ing)?\ ?=                                                        # name: str =
      | \ {0,20}+ (?:=>|<>|!=|:=|===?|[:=|\t]|\.{4,40}+) | \ {1,3}-\ (?=\S)
      | ,\s{0,20}+"value": | \s{1,20}+value[=:]                                    # a pair of a name and a value
      | (?:\ [\w-]{1,20}="[^"\n]{0,40}"){0,3} > (?:<!\[cdata\[|(?=[^<\s]))         # an XML element
      | :? (?:</\w{1,10}>:?\s{0,20}+){1,2}+ (?!<th|<tr) (?:<\w{1,10}[^<>\n]{0,60}+>){0,2} )  # the next HTML cell
    (?:[*_]{2}|</\w{1,10}>)? [ \t]{0,40}+ (?:\r?\n[ \t]{0,20}+(?P<bullet>[-*•]\ )?)? (?:[*_]{2})?
    (?:\{\s{0,20}+"(?:s|n|value)":\ ?)? (?P<array>\[\s{0,20}+(?=["']))? (?P<quote>["'`])?
"""
NEXT_IN_ARRAY = re.compile(r""",\s{0,40}+(["'])(?P<value>[^\n]{0,200}?)\1""")
NEXT_BULLET = re.compile(r"\n[ \t]{0,20}+[-*•] (?P<value>[^\n:]{1,160}+)(?!:)")
NO_LABELS = {"lead", "street_last", "title"}
# As in "482913 is your verification code".
VALUE_FIRST = regex.compile(r"(?r)(?<!\S)(?=\S{0,40}\d)(\S{4,40}) is (?:my|your) (?:[a-z]{2,15} )?")
MAY_COME_FIRST = {"number", "phone", "device", "password", "pin"}
FIELD_END = re.compile(r"[\n<|\t]|\]\]>")
SENTENCE_END = re.compile(r"[?!。]|(?<=\w{4})\.\s|\n\s*?\n")
ASKS_FOR = frozenset(FIELD_NAMES - {"email", "ip", "passphrase", "token"} | {"reference"})
QUESTION_MARK = re.compile("[?؟]")
QUESTION = 300  # characters at the end of a turn in which it asks
PREAMBLE = re.compile(r"[\s\"'*]{0,9}+(?:\w{2,9}[,.!]\s{1,3}(?=\S))?")


def slots_after(page: Page, cues: Sequence[Cue]) -> Iterator[Slot]:
    text, separator = page.text, _separator(page.language)
    labels = {cue.start: cue for cue in cues if not cue.field_kinds <= NO_LABELS}
    for cue in cues:
        if field := separator.match(text, cue.end):
            following = labels.get(field.end())
            if following and not field["quote"] and separator.match(text, following.end):
                continue  # a header row, or an empty field
            for start, end, quoted in _values(text, field):
                yield from (Slot(kind, start, end, labelled=True, quoted=quoted) for kind in cue.field_kinds)
        elif cue.kinds:
            end = _stop(SENTENCE_END, text, cue.end, REACH)
            yield from (Slot(kind, cue.end, end) for kind in cue.kinds)
            if (kinds := cue.kinds & MAY_COME_FIRST) and (first := VALUE_FIRST.match(text, endpos=cue.start)):
                yield from (Slot(kind, *first.span(1), labelled=True, quoted=True) for kind in kinds)


def _values(text: str, field: re.Match[str]) -> Iterator[tuple[int, int, bool]]:
    """Where the field's value starts and ends, and whether that end is certain. An array or a list has several."""
    start, quote = field.end(), field["quote"]
    if quote and (end := text.find(quote, start, start + QUOTED_REACH)) >= 0:
        yield start, end, True
        while field["array"] and (item := NEXT_IN_ARRAY.match(text, end + 1)):
            start, end = item.span("value")
            yield start, end, True
        return
    in_element = field[0].endswith((">", "[cdata[")) and not field[0].endswith(("=>", "<>"))
    end = _stop(FIELD_END, text, start, QUOTED_REACH if in_element else REACH)
    yield start, end, in_element
    while field["bullet"] and (item := NEXT_BULLET.match(text, end)):
        start, end = item.span("value")
        yield start, end, False


def asks_for(page: Page, cues: Sequence[Cue]) -> frozenset[str]:
    """The kinds of value that the end of an assistant's turn asks for."""
    tail = len(page.text) - QUESTION
    if page.turn.role != "assistant" or (tail > QUESTION and not QUESTION_MARK.search(page.text, tail)):
        return frozenset()
    kinds = {"name" if kind == "asks_name" else kind for cue in cues if cue.start >= tail for kind in cue.kinds}
    return ASKS_FOR & kinds


def answer_slots(page: Page, asked: frozenset[str]) -> Iterator[Slot]:
    """What was asked for is due at the start of the reply, or after its "Sure,"."""
    if asked and (preamble := PREAMBLE.match(page.text)):
        end = min(len(page.text), QUESTION)
        yield from (Slot(kind, start, end, asked=True) for start in {0, preamble.end()} for kind in asked)


def names_field(page: Page, cue: Cue, end: int) -> bool:
    """Whether the cue ends a field's name that runs to `end`, as in "phone no" but not in "phone type"."""
    return bool(_separator(page.language).fullmatch(page.text[cue.end : end].rstrip() + ":"))


def value_start(page: Page, slot: Slot) -> int:
    return slot.start if slot.labelled else skip_fillers(page, slot.start)


def skip_fillers(page: Page, position: int) -> int:
    """Past "is", "number" and the like, and the punctuation around them."""
    match = _fillers(page.language).match(page.text, position)
    return match.end() if match else position


def _stop(pattern: re.Pattern[str], text: str, start: int, reach: int) -> int:
    match = pattern.search(text, start, start + reach)
    return match.start() if match else min(len(text), start + reach)


@cache
def _separator(language: str) -> re.Pattern[str]:
    qualifier = any_of(words("qualifier", language) | {"号", "号码", "番号", "번호"})
    return re.compile(rf"(?:[ _-]{{0,2}}(?:{qualifier}(?![a-z])|\#|\d(?!\d))){{0,2}}{SEPARATOR}", re.VERBOSE)


@cache
def _fillers(language: str) -> re.Pattern[str]:
    gap = r"[\s:=,#*°№-]{0,6}+"
    spaced = any_of(word for word in words("filler", language) if word < "\u0e00")
    unspaced = any_of(word for word in words("filler", language) if word >= "\u0e00")
    return re.compile(rf"(?:{gap}(?:{spaced}(?=[\s:.,#°])(?:(?<=no|nr)\.)?|{unspaced})){{0,4}}{gap}")
