"""Models quote values; this finds where they stand."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import ahocorasick
import regex

from pii_trace.forms import find_forms
from pii_trace.forms.scripts import script_of, splits_word
from pii_trace.records import Span, Turn, Value

SHORTEST_FRAGMENT = 4  # a shorter quote that stands only inside other words is taken for a slip
SUBSTANCE = regex.compile(r"[\p{L}\p{N}]")


def locate(quotes: Iterable[Value], turns: Sequence[Turn], language: str) -> dict[Value, list[Span]]:
    """The places of each quote: as whole words, or else in another spelling, or else inside a word, or none."""
    cleaned = {quote: quote.text.replace("\u200b", "").strip() for quote in quotes}
    automaton = ahocorasick.Automaton()
    for text in filter(SUBSTANCE.search, cleaned.values()):
        automaton.add_word(text, text)
    whole: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    inside: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    if len(automaton):
        automaton.make_automaton()
        for index, turn in enumerate(turns):
            for last, text in automaton.iter(turn.text):
                start, end = last + 1 - len(text), last + 1
                if _is_whole(turn.text, start, end):
                    whole[text].append((index, start, end))
                elif len(text) >= SHORTEST_FRAGMENT:
                    inside[text].append((index, start, end))

    def places(text: str, quote: Value) -> list[Span]:
        respelled = (
            []
            if text in whole or not SUBSTANCE.search(text)
            else find_forms([Value(text, quote.label)], turns, language)
        )
        return respelled or [Span(*place, quote.label) for place in whole.get(text) or inside[text]]

    return {quote: places(text, quote) for quote, text in cleaned.items()}


def _is_whole(text: str, start: int, end: int) -> bool:
    after_escape = text.endswith(("\\n", "\\r", "\\t"), 0, start)
    # Korean writes particles straight after a name.
    open_ended = script_of(text[end - 1]) == "HANGUL" and end - start > 1
    return (after_escape or not splits_word(text, start)) and (open_ended or not splits_word(text, end))
