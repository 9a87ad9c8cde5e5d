"""Each expected figure is worked out in the comment beside it."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.records import Conversation, Span, Turn
from pii_trace.scoring.metrics import score
from pii_trace.scoring.mistakes import worst_false_marks, worst_misses
from pii_trace.scoring.slices import score_slices
from tests.support import chat


def counts(gold, predicted):
    scores = score(gold, [each.spans for each in predicted])
    return {name: each.value if each.total is None else (each.hits, each.total) for name, each in scores.items()}


def test_every_kind_of_match():
    gold = chat("«person:Ann Berg» «phone:5550» «secret:abc» «date:May 4» «email:a@b.c» so far")
    mine = chat("«person:Ann» Berg «account:5550» «secret:abc» «date:May 4 »a@b.c «other:so» far")
    found = counts([gold], [mine])
    # Gold has 8 + 4 + 3 + 5 + 5 = 25 characters, the marks 3 + 4 + 3 + 6 + 2 = 18, and they share 3 + 4 + 3 + 5 = 15.
    assert (found["char_precision"], found["char_recall"]) == ((15, 18), (15, 25))
    assert found["char_f1"] == pytest.approx(30 / 43)
    # Only "so" touches nothing, and only the email is untouched.
    assert (found["overlap_precision"], found["overlap_recall"]) == ((4, 5), (4, 5))
    # Inside gold: Ann, 5550, abc. Wholly marked: 5550, abc, May 4.
    assert (found["containment_precision"], found["containment_recall"]) == ((3, 5), (3, 5))
    # Exact: 5550 and abc. With the label too: abc.
    assert (found["exact_f1"], found["typed_f1"]) == pytest.approx((2 / 5, 1 / 5))


def test_counts_are_pooled_not_averaged():
    found = counts([chat("«person:a»"), chat("«person:123456789»")], [chat("«person:a»"), chat("123456789")])
    assert found["char_recall"] == (1, 10)


def test_overlapping_and_repeated_marks_count_their_characters_once_and_may_cover_a_span_together():
    marks = [Span(0, 0, 5, "private_person"), Span(0, 3, 8, "secret"), Span(0, 3, 8, "secret")]
    scores = score([chat("«person:Ann Berg»", "Ann Berg")], [marks])
    assert (scores["char_precision"].total, scores["overlap_precision"].total) == (8, 2)
    assert (scores["containment_recall"].value, scores["exact_recall"].value) == (1, 0)


def test_the_same_offsets_in_another_turn_are_no_match():
    assert counts([chat("«person:Ann»", "Ann")], [chat("Ann", "«person:Ann»")])["char_f1"] == 0


def test_consistent_detection():
    gold = chat("«person:Ann» «person:ANN» «phone:55» «secret:x» «secret:x»", "«person:Ann» «email:e» «phone:55»")
    mine = chat("«person:Ann» «person:ANN» «phone:55» «secret:x» «secret:x»", "«person:An»n «email:e» «other:55»")
    found = counts([gold], [mine])
    # Ann (3 mentions, 2 turns) lacks one character. The phone (2, 2), secret (2, 1) and email (1, 1) are whole.
    assert (found["consistent"], found["recurring"], found["cross_turn"]) == ((3, 4), (2, 3), (1, 2))
    assert [found[f"mentions_{band}"] for band in ("1", "2", "3-5")] == [(1, 1), (2, 2), (0, 1)]


def test_entity_ids_join_spellings_within_one_conversation_only():
    gold = chat("«person:Ann Berg», or «person:Ann»")
    gold = replace(gold, spans=tuple(replace(span, entity_id="person_1") for span in gold.spans))
    assert counts([gold, gold], [gold, chat("«person:Ann Berg», or Ann")])["recurring"] == (1, 2)


@pytest.mark.parametrize(("mentions", "band"), [(5, "3-5"), (6, "6-10"), (10, "6-10"), (11, "11+")])
def test_edges_of_the_mention_counts(mentions, band):
    gold = chat("«person:Ann» " * mentions)
    assert counts([gold], [gold])[f"mentions_{band}"] == (1, 1)


def test_false_alarms_count_only_conversations_without_pii():
    gold = [chat("a b"), chat("a b"), chat("a b"), chat("«person:a» b")]
    mine = [chat("«person:a» «person:b»"), chat("a b"), chat("a b"), chat("a «person:b»")]
    assert counts(gold, mine)["false_alarms"] == (1, 3)


def test_nothing_to_count_is_not_a_score():
    silent = score([chat("«person:Ann»")], [()])
    assert [silent[name].value for name in ("char_precision", "char_f1", "false_alarms")] == [None, 0, None]
    assert score([chat("Hi")], [()])["char_f1"].value is None
    assert score([], [], resamples=10)["char_f1"].value is None


def test_a_span_out_of_range_is_an_error():
    with pytest.raises(ValueError, match="out of range"):
        score([chat("Ann", "Berg")], [[Span(0, 0, 4, "private_person")]])


def test_the_bootstrap_draws_whole_conversations():
    # 50 of 100 conversations are found: 0.5 ± 1.96 * sqrt(0.25 / 100), however many mentions each has.
    gold = [chat("«person:Ann» " * 20)] * 100
    predicted = [gold[0].spans, ()] * 50
    recall = score(gold, predicted, resamples=4000)["char_recall"]
    assert recall.interval == pytest.approx((0.402, 0.598), abs=0.012)
    assert score(gold, predicted, resamples=4000)["char_recall"] == recall


def test_slices():
    sizes = {999: "en", 1000: "de", 10_000: "de", 10_001: "en"}
    gold = [chat("«person:Ann»«phone:55»" + "." * (size - 5), language=code) for size, code in sizes.items()]
    as_phone = [Span(0, 0, 3, "private_phone"), Span(0, 5, 6, "private_phone")]
    _, slices = score_slices(gold, [as_phone, gold[1].spans, (), ()])

    def values(kind, metric):
        return {name: scores[metric].value for name, scores in slices[kind].items()}

    assert values("length", "char_recall") == {"under 1,000": 3 / 5, "1,000 to 10,000": 5 / 10, "over 10,000": 0}
    assert values("language", "char_recall") == {"en": 3 / 10, "de": 5 / 10}
    # A name that is marked as a phone is still found, and its characters are still PII; only `typed` objects.
    assert values("label", "char_recall") == {"private_person": 2 / 4, "private_phone": 1 / 4}
    assert values("label", "char_precision") == {"private_person": 1, "private_phone": 5 / 6}
    assert values("label", "typed_recall") == {"private_person": 1 / 4, "private_phone": 1 / 4}


def test_the_worst_mistakes_come_first():
    gold = [chat("I am «person:Ann Berg».", id="once"), chat("«phone:55» «phone:55» in May", id="twice")]
    predicted = [chat("I am «person:Ann» Berg.").spans, chat("55 55 in «date:May»").spans]
    twice, once = worst_misses(gold, predicted)
    assert (twice.conversation, twice.wrong) == ("twice", 2)
    assert (once.before, once.pieces, once.after) == ("I am ", [(True, "Ann"), (False, " Berg")], ".")
    assert [mark.pieces for mark in worst_false_marks(gold, predicted)] == [[(False, "May")]]


SPANS = st.lists(
    st.builds(
        lambda turn, start, size: Span(turn, start, start + size, "secret"),
        *(st.integers(0, 1), st.integers(0, 14), st.integers(1, 6)),
    )
)


@given(SPANS, SPANS)
def test_character_counts_equal_those_of_plain_sets(gold, predicted):
    def characters(spans):
        return {(span.turn, index) for span in spans for index in range(span.start, span.end)}

    scores = score([Conversation("c", (Turn("user", "x" * 20),) * 2, spans=tuple(gold))], [predicted])
    shared = len(characters(gold) & characters(predicted))
    assert (scores["char_recall"].hits, scores["char_recall"].total) == (shared, len(characters(gold)))
    assert (scores["char_precision"].hits, scores["char_precision"].total) == (shared, len(characters(predicted)))
