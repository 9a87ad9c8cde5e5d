"""Give marks sound edges, and make one span of marks that overlap or that are parts of one name."""

from collections.abc import Iterable, Iterator, Sequence

import regex

from pii_trace.forms.finding import person_around
from pii_trace.forms.names import is_handle, name_words, words_of
from pii_trace.forms.online import EMAIL
from pii_trace.forms.scene import Scene
from pii_trace.forms.scripts import has_case, letter_script, script_of
from pii_trace.forms.spellings import keys_of, same_word
from pii_trace.records import Label, Span, Turn

# Of two marks of one length, the label that says more about the value's format wins.
PRECEDENCE: tuple[Label, ...] = (
    "private_email",
    "secret",
    "private_url",
    "private_phone",
    "account_number",
    "private_date",
    "private_address",
    "private_person",
    "other_pii",
)
WRAPPING = " \t\r\n\"'`“”«»„"
BRACKETS = {"(": ")", "[": "]", "<": ">", "{": "}"}
OPENINGS = {
    "private_phone": "+",
    "private_person": "@",
    "private_url": "/~:",
    "private_address": "#-",
    "account_number": "#*•",
    "other_pii": "#@*",
}
CLOSINGS = {"private_url": "/=:", "account_number": "=*", "other_pii": "="}
DOTTED_INITIALS = regex.compile(r"\b\p{L}\.\s?\p{L}$")  # "A.B." keeps its last dot
LONGEST_NAME = 4


def sound_edges(span: Span, turn: Turn, language: str) -> Iterator[Span]:
    """A mark without the punctuation around it and with its words whole; one span for each address in a list."""
    scene = Scene.of(turn.text, language)
    start, end = _trimmed(scene.text, *scene.folded.covering(span.start, span.end), span.label)
    marked = turn.text[span.start : span.end]
    if start >= end or _cuts_path(turn.text, span):
        yield from [span] if any(map(str.isalnum, marked)) else []
        return
    stretches = [(start, end)]
    if span.label == "private_email":
        addresses = list(EMAIL.finditer(scene.text, start, end)) if end - start < 5000 else []
        if len(addresses) > 1 and not any(map(str.isalnum, EMAIL.sub("", scene.text[start:end]))):
            stretches = [_trimmed(scene.text, *address.span(), span.label) for address in addresses]
    for start, end in stretches:
        first, last = scene.word_around(start, end)
        label = span.label
        if "HANGUL" in (letter_script(scene.text[start]), letter_script(scene.text[end - 1])):
            first, last = start, end  # Korean is often typed without its spaces
        if label == "private_person":
            first = start if scene.opens_name(start, end) else first
            last = end if scene.closes_name(start, end) else last
            first, last, label = person_around(scene, first, last)
        elif not has_case(scene.text[end - 1]) and not scene.text[end - 1].isdigit():
            first, last = start, end  # what follows may be a particle
        yield Span(span.turn, *scene.folded.source(first, last), label, span.entity_id)


def resolve(spans: Iterable[Span], turns: Sequence[Turn], language: str) -> list[Span]:
    """Sorted, disjoint spans over the same text. The longest of an overlap gives the label."""
    resolved: list[Span] = []
    longest = 0
    for span in sorted(spans, key=lambda span: (span.turn, span.start, -span.end, PRECEDENCE.index(span.label))):
        last = resolved[-1] if resolved and resolved[-1].turn == span.turn else None
        if last and (span.start < last.end or _one_name(last, span, turns[span.turn].text, language)):
            leader = span if span.end - span.start > longest else last
            resolved[-1] = Span(last.turn, last.start, max(last.end, span.end), leader.label, leader.entity_id)
            longest = max(longest, span.end - span.start)
        else:
            resolved.append(span)
            longest = span.end - span.start
    return resolved


def _one_name(first: Span, second: Span, text: str, language: str) -> bool:
    if not first.label == second.label == "private_person" or second.start - first.end > 2:
        return False
    if text[first.end : second.start] not in ("", " ", "\xa0", "\u3000", "-", "'", "''", "·", "・"):
        return False
    halves = [text[span.start : span.end] for span in (first, second)]
    if script_of(halves[0]) != script_of(halves[1]) or any(map(is_handle, halves)):
        return False
    words = words_of(halves[0], language)
    if words and words[-1].kind == "title" and words[-1].start:  # "Jr" and "様" end a name
        return False
    before, after = ([keys_of(word, language) for word in name_words(half, language)] for half in halves)
    short = min(len(before), len(after)) <= 1 and len(before) + len(after) <= LONGEST_NAME
    return short and not any(same_word(one, other) for one in before for other in after)


def _cuts_path(text: str, span: Span) -> bool:
    """Whether the mark starts on a letter that folding read as an escape, like the "n" of "C:\\Users\\nina"."""
    return text[span.start - 1 : span.start] == "\\" and text[span.start] in "nrt"


def _trimmed(text: str, start: int, end: int, label: Label) -> tuple[int, int]:
    first, last = start, end
    while first < last and _is_spare(text[first], label, OPENINGS):
        first += 1
    while first < last and _is_spare(text[last - 1], label, CLOSINGS):
        last -= 1
    # Brackets stay in pairs: "(202) 555-0147" keeps its first, and "Berg (Anna)" its last.
    inside = text[first:last]
    for opening, closing in BRACKETS.items():
        if first > start and text[first - 1] == opening and inside.count(closing) > inside.count(opening):
            first -= 1
        if last < end and text[last] == closing and inside.count(opening) > inside.count(closing):
            last += 1
    if label == "private_person" and last < end and text[last] == "." and DOTTED_INITIALS.search(inside[-5:]):
        last += 1
    return first, last


def _is_spare(character: str, label: Label, kept: dict[str, str]) -> bool:
    if label == "secret":
        return character in WRAPPING
    return not (letter_script(character) or character.isalnum() or character in kept.get(label, ""))
