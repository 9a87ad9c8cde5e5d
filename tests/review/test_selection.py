import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.errors import UsageError
from pii_trace.outcomes import Draft, Outcome
from pii_trace.records import Released, ReleasedSpan
from pii_trace.review.selection import Selection, text_to_leave, text_to_mark
from tests.support import chat


def built(source, result):
    source, result = chat("«person:Al» first", source), chat("«person:Rosalind» first", result)
    spans = tuple(ReleasedSpan(s.turn, s.start, s.end, s.label, "e", result.text_of(s)) for s in result.spans)
    record = Released("k", "en", result.turns, spans, False, False, None)
    return Draft("k", source), Outcome("k", "held", record, source.spans)


RECORD = built("🙂 «person:Ann» Berg met «person:Christopher».", "🙂 «person:Marianne» Berg met «person:Bo».")


def in_result(text):
    start = RECORD[1].record.turns[1].text.index(text)
    return Selection("result", 1, start, start + len(text))


@pytest.mark.parametrize(
    ("shown", "meant"),
    [
        ("Berg", "Berg"),
        (" Berg met ", "Berg met"),
        ("Marianne", "Ann"),
        ("anne Berg", "Ann Berg"),
        ("met B", "met Christopher"),
        ("Bo.", "Christopher."),
    ],
)
def test_a_selection_in_the_result_names_source_text(shown, meant):
    assert text_to_mark(in_result(shown), *RECORD) == meant


def test_typed_text_may_come_from_either_side():
    assert {text_to_mark(text, *RECORD) for text in ("Ann Berg", "Marianne Berg", Selection("source", 1, 2, 10))} == {
        "Ann Berg"
    }


@pytest.mark.parametrize("target", [in_result("Marianne"), in_result("anne Berg"), "Marianne", "Ann Berg met"])
def test_calling_text_harmless_never_restores_a_source_value_by_accident(target):
    with pytest.raises(UsageError):
        text_to_leave(target, *RECORD)


def test_a_span_is_removed_by_naming_its_source_value():
    assert [text_to_leave(target, *RECORD) for target in ("Ann", in_result("Berg"))] == ["Ann", "Berg"]


@pytest.mark.parametrize("place", [(2, 0, 1), (-1, 0, 1), (1, -3, 2), (1, 4, 4), (1, 0, 999)])
def test_a_selection_outside_the_record_is_refused(place):
    with pytest.raises(UsageError, match="not within"):
        text_to_mark(Selection("result", *place), *RECORD)


WORDS = st.text("aж中𝒜", min_size=1, max_size=5)


@given(st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=1, max_size=5), st.data())
def test_text_between_spans_maps_to_itself(parts, data):
    record = built(*("".join(f"«person:{part[side]}»{part[2]}" for part in parts) for side in (0, 1)))
    index = data.draw(st.integers(0, len(parts) - 1))
    start, between = record[1].record.spans[index + 1].end, parts[index][2]
    assert text_to_mark(Selection("result", 1, start, start + len(between)), *record) == between
