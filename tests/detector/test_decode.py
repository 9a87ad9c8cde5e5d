from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.detector.decode import best_tags, decode
from pii_trace.detector.tags import TAGS, Scored, may_follow, tag_tokens
from pii_trace.errors import PiiTraceError
from pii_trace.records import LABELS


def scored(text, offsets, tags, strength=5.0):
    return Scored(text, np.array(offsets).reshape(-1, 2), np.eye(37, dtype=np.float32)[tags] * strength)


def named(*tags):
    return [TAGS.index(tag) for tag in tags]


def test_tags_are_in_the_order_of_the_checkpoint():
    assert len(TAGS) == 37
    assert named("O", "B-private_person", "E-private_email", "S-other_pii") == [0, 1, 7, 36]


@pytest.mark.parametrize(
    ("previous", "tag", "legal"),
    [
        ("O", "B-secret", True),
        ("O", "I-secret", False),
        ("B-secret", "O", False),
        ("B-secret", "E-secret", True),
        ("I-secret", "E-other_pii", False),
        ("I-secret", "B-secret", False),
        ("E-secret", "S-secret", True),
        ("S-secret", "E-secret", False),
    ],
)
def test_which_tags_may_be_neighbours(previous, tag, legal):
    assert may_follow(*named(previous, tag)) == legal


@pytest.mark.parametrize("length", [1, 2, 3])
def test_viterbi_equals_brute_force(length):
    paths = product(range(37), repeat=length)
    legal = np.array([path for path in paths if all(may_follow(*pair) for pair in pairwise([0, *path, 0]))])
    for logits in np.random.default_rng(0).normal(size=(100, length, 37)).astype(np.float32):
        assert best_tags(logits).tolist() == legal[logits[range(length), legal].sum(axis=1).argmax()].tolist()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 4), st.sampled_from(LABELS))))
def test_gold_tags_decode_to_the_gold_spans(pieces):
    spans, end = [], 0
    for gap, length, label in pieces:
        spans.append((end + gap, end := end + gap + length, label))
    offsets = np.array([(index, index + 1) for index in range(end)]).reshape(-1, 2)
    assert [found[:3] for found in decode(scored("x" * end, offsets, tag_tokens(offsets, spans)))] == spans


def test_a_token_that_two_spans_touch_goes_to_the_first():
    tags = tag_tokens(np.array([(0, 4), (4, 8)]), [(0, 2, "secret"), (3, 8, "other_pii")])
    assert tags.tolist() == named("S-secret", "S-other_pii")


def test_the_bias_moves_the_operating_point():
    unsure = scored("hi Ann", [(0, 2), (2, 6)], [0, 0])
    unsure.logits[1, TAGS.index("S-private_person")] = 4
    assert decode(unsure) == decode(unsure, {"secret": 2}) == []
    (found,) = decode(unsure, {"private_person": 2})
    assert decode(unsure, 2) == [found]
    assert found[:3] == (3, 6, "private_person")
    assert found.confidence == pytest.approx(1 - np.e**5 / (np.e**5 + np.e**4 + 35))


def test_tokens_that_share_a_character_give_disjoint_spans():
    found = decode(scored("金民", [(0, 1), (0, 1), (0, 2)], named(*["S-private_person"] * 3)))
    assert [span[:2] for span in found] == [(0, 1), (1, 2)]


def test_broken_scores_are_not_taken_for_no_pii():
    with pytest.raises(PiiTraceError, match="not numbers"):
        decode(scored("Ann", [(0, 3)], [0], np.nan))
