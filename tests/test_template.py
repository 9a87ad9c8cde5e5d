from hypothesis import given
from hypothesis import strategies as st

from pii_trace.records import Conversation, Span, Turn
from pii_trace.template import fill, make_template


@st.composite
def linked(draw):
    turns = tuple(Turn("user", text) for text in draw(st.lists(st.text(max_size=30), min_size=1, max_size=3)))
    spans = []
    for index, turn in enumerate(turns):
        cuts = sorted(draw(st.sets(st.integers(0, len(turn.text)), max_size=6)))
        spans += [Span(index, *pair, "secret", "secret_1") for pair in zip(cuts[::2], cuts[1::2], strict=False)]
    return Conversation("c", turns, spans=tuple(spans))


@given(linked())
def test_filling_with_the_source_values_gives_the_source(conversation):
    values = conversation.values()
    filled = fill(make_template(conversation), lambda slot: values[slot.mention].text)
    assert filled == (conversation.turns, conversation.spans)


@given(linked(), st.lists(st.text(min_size=1), min_size=9, max_size=9))
def test_offsets_recover_any_values(conversation, values):
    turns, spans = fill(make_template(conversation), lambda slot: values[slot.mention])
    assert [turns[span.turn].text[span.start : span.end] for span in spans] == values[: len(conversation.spans)]
