import numpy as np
import pytest

from pii_trace.annotate.local.head import WIDTH, reread
from pii_trace.annotate.local.second_opinion import second_opinion
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.detector.tags import TAGS, Scored
from pii_trace.records import Turn
from training.chats import read_chats


def opinion(text, proposed, label, confidence, role="user"):
    start = text.index(proposed)
    hits = second_opinion(
        Page(Turn(role, text), "en"), None, [(Hit(start, start + len(proposed), label), confidence)], []
    )
    return [text[hit.start : hit.end] for hit in hits]


@pytest.mark.parametrize(
    ("text", "proposed", "label", "confidence", "kept"),
    [
        ("so zorvath said no", "zorvath said", "private_person", 0.5, ["zorvath"]),
        ("so zorvath said no", "zorvath", "private_person", 0.2, []),
        ("Alright then", "Alright", "private_person", 0.95, []),
        ("send 990 bucks", "990 bucks", "secret", 0.95, []),
        ("he was 3.12.1957 apparently", "3.12.1957", "private_date", 0.95, ["3.12.1957"]),
        ("we fly on 4 March", "4 March", "private_date", 0.95, []),
        ("```\nzorvath = 1\n```", "zorvath", "private_person", 0.99, []),
    ],
)
def test_what_the_head_finds_is_cut_down_to_values(text, proposed, label, confidence, kept):
    assert opinion(text, proposed, label, confidence) == kept


def test_the_head_must_be_surer_of_the_assistant():
    assert opinion("Ask Zorvath.", "Zorvath", "private_person", 0.8, "assistant") == []
    assert opinion("Ask Zorvath.", "Zorvath", "private_person", 0.95, "assistant") == ["Zorvath"]


@pytest.mark.parametrize("tokens", [0, 1, 7])
def test_the_bundled_weights_score_any_number_of_tokens(tokens):
    logits = np.zeros((tokens, len(TAGS)), np.float32)
    scored = Scored("", np.zeros((tokens, 2), np.int64), logits, np.ones((tokens, WIDTH), np.float32))
    assert reread(scored).logits.shape == logits.shape


def test_the_training_chats_are_well_formed():
    chats = list(read_chats())
    assert len(chats) > 1000
    assert not [chat.id for chat in chats for value in chat.values() if not value.text.strip() or "«" in value.text]
