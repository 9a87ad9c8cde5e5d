"""Models quote values; this finds where they stand."""

from collections.abc import Iterable, Sequence

import regex

from pii_trace.forms import find_forms
from pii_trace.forms.scripts import script_of, splits_word
from pii_trace.llm.windows import Excerpt
from pii_trace.marks import occurrences
from pii_trace.records import Span, Turn, Value

SHORTEST_FRAGMENT = 4  # a shorter quote that stands only inside other words is taken for a slip
SUBSTANCE = regex.compile(r"[\p{L}\p{N}]")


def locate(
    quotes: Iterable[Value], turns: Sequence[Turn], excerpts: Sequence[Excerpt], language: str
) -> dict[Value, list[Span]]:
    """The places of each quote in the excerpts that the model was shown, as spans of the whole turns."""
    shown = [Turn(turns[turn].role, turns[turn].text[start:end]) for turn, start, end in excerpts]

    def in_whole_turn(place: Span) -> Span:
        turn, offset, _ = excerpts[place.turn]
        return Span(turn, offset + place.start, offset + place.end, place.label)

    return {quote: list(map(in_whole_turn, _places(quote, shown, language))) for quote in dict.fromkeys(quotes)}


def _places(quote: Value, turns: Sequence[Turn], language: str) -> list[Span]:
    """As whole words, or else in another spelling, or else inside a word."""
    text = quote.text.strip()
    if not SUBSTANCE.search(text):
        return []
    # The frame breaks up chat-template tokens with zero-width spaces, but the source may hold some of its own.
    spellings = dict.fromkeys([text, text.replace("\u200b", "").strip()])
    exact = [Span(*place, quote.label) for spelling in spellings for place in occurrences(spelling, turns)]
    return (
        [span for span in exact if _is_whole(turns[span.turn].text, span.start, span.end)]
        or find_forms([Value(spelling, quote.label) for spelling in spellings], turns, language)
        or [span for span in exact if span.end - span.start >= SHORTEST_FRAGMENT]
    )


def _is_whole(text: str, start: int, end: int) -> bool:
    after_escape = text.endswith(("\\n", "\\r", "\\t"), 0, start)
    # Korean writes particles straight after a name.
    open_ended = script_of(text[end - 1]) == "HANGUL" and end - start > 1
    return (after_escape or not splits_word(text, start)) and (open_ended or not splits_word(text, end))
