"""Give marks sound edges, and make one span of marks that overlap or that are parts of one name."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from pii_trace.forms.finding import person_around
from pii_trace.forms.lexicon import frequency, is_given, is_ordinary, is_surname, listed
from pii_trace.forms.names import name_words
from pii_trace.forms.online import EMAIL
from pii_trace.forms.scene import Scene
from pii_trace.forms.scripts import has_case, language_for, letter_script, script_of
from pii_trace.forms.spellings import keys_of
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
LONGEST_NAME = 4


def sound_edges(span: Span, turn: Turn, language: str) -> Iterator[Span]:
    """A mark without the punctuation around it and with its words whole; one span for each address in a list."""
    scene = Scene.of(turn.text, language)
    start, end = _trimmed(scene.text, *_folded_offsets(scene, span), span.label)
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


def whole_name(span: Span, turn: Turn, language: str) -> Span:
    """A name widened over a neighbouring word that can only be more of it: "Davin" in "Davin Rusk"."""
    marked = turn.text[span.start : span.end]
    if (
        span.label != "private_person"
        or not marked[0].isupper()
        or marked.isupper()
        or marked.count(" ") >= LONGEST_NAME - 1
    ):
        return span
    scene = Scene.of(turn.text, language)
    start, end = _folded_offsets(scene, span)
    previous, gap = scene.before(start)
    if gap in (" ", "-") and _is_name(scene, start - 1 - len(previous), start - 1, marked, leading=True):
        start -= 1 + len(previous)
    gap, following = scene.after(end)
    if gap in (" ", "-") and _is_name(scene, end + 1, end + 1 + len(following), marked, leading=False):
        end += 1 + len(following)
    first, last = scene.folded.source(start, end)
    return replace(span, start=min(first, span.start), end=max(last, span.end))


def _is_name(scene: Scene, start: int, end: int, beside: str, leading: bool) -> bool:
    word = scene.shown(start, end) if end - start > 2 else ""
    language = language_for(word, scene.language)
    if not (word.istitle() and word.isalpha()) or script_of(word) != script_of(beside) or is_ordinary(word, language):
        return False
    if scene.text[start:end] in listed(language, "male", "female", "titles", "cues", "months", "generic"):
        return False
    if any(
        is_given(key, language) or (not leading and is_surname(key, language))
        for key in keys_of(word, language)
        if script_of(key) == script_of(word)
    ):
        return True
    # An unknown word counts after a lone given name, except in German, where it may be any noun.
    return (
        not leading
        and " " not in beside
        and language != "de"
        and not frequency(word, language)
        and not is_surname(beside, language)
    )


def _one_name(first: Span, second: Span, text: str, language: str) -> bool:
    if not first.label == second.label == "private_person" or second.start - first.end > 1:
        return False
    if text[first.end : second.start] not in ("", " ", "\xa0", "\u3000", "-", "·", "・"):
        return False
    halves = [text[span.start : span.end] for span in (first, second)]
    counts = [len(name_words(half, language)) for half in halves]
    return (
        min(counts) <= 1
        and sum(counts) <= LONGEST_NAME
        and script_of(halves[0]) == script_of(halves[1])
        and not any("@" in half or "_" in half for half in halves)
    )


def _folded_offsets(scene: Scene, span: Span) -> tuple[int, int]:
    """The folded characters that a span touches."""
    if not scene.folded.edits:
        return span.start, span.end
    indexes = range(len(scene.text))
    start = bisect_left(indexes, span.start + 1, key=lambda index: scene.folded.source(index, index + 1)[1])
    return start, bisect_left(indexes, span.end, key=lambda index: scene.folded.source(index, index + 1)[0])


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
    if (
        label == "private_person"
        and last < end
        and text[last] == "."
        and regex.search(r"\b\p{L}\.\s?\p{L}$", inside[-5:])
    ):
        last += 1
    return first, last


def _is_spare(character: str, label: Label, kept: dict[str, str]) -> bool:
    if label == "secret":
        return character in WRAPPING
    return not (letter_script(character) or character.isalnum() or character in kept.get(label, ""))
