"""Models quote values; this finds where they stand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import ahocorasick
import regex

from pii_trace.forms import find_forms
from pii_trace.forms.scripts import script_of, splits_word
from pii_trace.records import Label, Span, Turn, Value

SHORTEST_FRAGMENT = 4  # a shorter quote that stands only inside other words is taken for a slip
LONGEST_KEY = 200  # the automaton frees its keys recursively, so a very long one overflows the stack
SUBSTANCE = regex.compile(r"[\p{L}\p{N}]")


def locate(quotes: Iterable[Value], turns: Sequence[Turn], language: str) -> dict[Value, list[Span]]:
    """The places of each quote: as whole words, or else in another spelling, or else inside a word, or none."""
    cleaned = {quote: quote.text.replace("\u200b", "").strip() for quote in quotes}
    texts = set(filter(SUBSTANCE.search, cleaned.values()))
    whole, inside = defaultdict(list), defaultdict(list)
    for text, turn, start in _occurrences(texts, turns):
        end = start + len(text)
        if _is_whole(turns[turn].text, start, end):
            whole[text].append((turn, start, end))
        elif len(text) >= SHORTEST_FRAGMENT:
            inside[text].append((turn, start, end))

    def places(text: str, label: Label) -> list[Span]:
        if text in texts and text not in whole and (respelled := find_forms([Value(text, label)], turns, language)):
            return respelled
        return [Span(*place, label) for place in whole.get(text) or inside[text]]

    return {quote: places(text, quote.label) for quote, text in cleaned.items()}


def _occurrences(texts: set[str], turns: Sequence[Turn]) -> Iterator[tuple[str, int, int]]:
    """Each text with its turn and start, in one pass however many there are."""
    by_opening = defaultdict(list)
    for text in texts:
        by_opening[text[:LONGEST_KEY]].append(text)
    if not by_opening:
        return
    automaton = ahocorasick.Automaton()
    for opening in by_opening:
        automaton.add_word(opening, opening)
    automaton.make_automaton()
    for index, turn in enumerate(turns):
        for last, opening in automaton.iter(turn.text):
            start = last + 1 - len(opening)
            yield from ((text, index, start) for text in by_opening[opening] if turn.text.startswith(text, start))


def _is_whole(text: str, start: int, end: int) -> bool:
    after_escape = text.endswith(("\\n", "\\r", "\\t"), 0, start)
    # Korean writes particles straight after a name.
    open_ended = script_of(text[end - 1]) == "HANGUL" and end - start > 1
    return (after_escape or not splits_word(text, start)) and (open_ended or not splits_word(text, end))
