from dataclasses import replace

import numpy as np
import pytest

from pii_trace.annotate.local import head
from pii_trace.annotate.local.clues import CLUES, GROUPS, Clues, gather_clues
from pii_trace.annotate.local.privacy import keep_private
from pii_trace.annotate.local.reading import Reading
from pii_trace.annotate.local.second_opinion import second_opinion
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.detector.tags import TAGS, Scored
from pii_trace.detector.transcript import transcribe
from pii_trace.records import LABELS, Turn
from tests.support import chat
from training.chats import read_chats
from training.variants import excerpts, variants

DOCUMENT = "\nThe meeting was adjourned." * 6


def hit(text, value, label="private_person"):
    return Hit(text.index(value), text.index(value) + len(value), label)


def opinion(text, value, label, confidence, known=()):
    hits = second_opinion(Page(Turn("user", text), "en"), None, [(hit(text, value, label), confidence)], known)
    return sorted({text[start:end] for start, end, _ in hits})


@pytest.mark.parametrize(
    ("text", "value", "label", "confidence", "kept"),
    [
        ("so zorvath said no", "zorvath", "private_person", 0.5, True),
        ("so zorvath said no", "zorvath", "private_person", 0.2, False),
        ("so zorvath said no" + DOCUMENT, "zorvath", "private_person", 0.5, False),
        ("so zorvath said no" + DOCUMENT, "zorvath", "private_person", 0.8, True),
        ("see iqMdyArLo", "iqMdyArLo", "private_person", 0.99, False),
        ('{"a": "zorvath"}', '"zorvath"}', "private_person", 0.99, False),
        ("try tall pines never whisper", "tall pines never whisper", "secret", 0.7, True),
        ("try tall pines never whisper" + DOCUMENT, "tall pines never whisper", "secret", 0.99, False),
        ("he was 3.12.1957 apparently", "3.12.1957", "private_date", 0.95, True),
        ("we fly on 4 March", "4 March", "private_date", 0.8, False),
        ("see https://en.wikipedia.org/wiki/Oslo", "https://en.wikipedia.org/wiki/Oslo", "private_url", 0.99, False),
    ],
)
def test_which_of_the_heads_finds_count(text, value, label, confidence, kept):
    assert opinion(text, value, label, confidence) == [value] * kept


def test_the_head_widens_a_known_value_but_does_not_relabel_it():
    text = "its behind the mill, 4 elm road"
    known = [hit(text, "4 elm road", "private_address")]
    assert text[4:] in opinion(text, text[4:], "private_address", 0.9, known)
    assert opinion(text, "elm", "private_person", 0.9, known) == []


@pytest.mark.parametrize(
    ("text", "name", "confidence", "kept"),
    [
        ("Zorvath left", "Zorvath", 0.1, False),
        ("Zorvath left", "Zorvath", 0.5, True),
        ("Zorvath left my shop", "Zorvath", 0.1, True),
        ("Ilka Zorvath left", "Ilka Zorvath", 0.1, True),
        ("A riddle: Zorvath left", "Zorvath", 0.5, False),
        ("A riddle: Zorvath left", "Zorvath", 0.95, True),
    ],
)
def test_what_makes_a_conversation_personal(text, name, confidence, kept):
    guess = hit(text, name)
    assert keep_private([Page(Turn("user", text), "en")], [[]], [[guess]], lambda *_: confidence) == [[guess] * kept]


def test_clues_follow_the_source_through_folding():
    turns = [Turn("user", "Straße zoë"), Turn("assistant", "Zoë")]
    transcript = transcribe(turns)
    tokens = ["user", ":", " Straße", " zo", "ë", "\n", "assistant", ":", " Zoë"]
    ends = np.cumsum([len(token) for token in tokens])
    scored = Scored(transcript.text, np.stack([[0, *ends[:-1]], ends], axis=1), np.zeros((len(tokens), len(TAGS))))
    reading = Reading("de", [Page(turn, "de") for turn in turns], transcript, scored)
    clues = gather_clues(reading, [[hit(reading.pages[0].text, "zoe")], []])
    assert clues.values[:, -len(LABELS)].nonzero()[0].tolist() == [3, 4]
    words = clues.groups[:, 0]
    assert (words == words[-1]).nonzero()[0].tolist() == [3, 4, 8]


@pytest.mark.parametrize("tokens", [0, 1, 7, head.WINDOW + 1])
def test_the_bundled_weights_score_every_token(tokens):
    logits, hidden = np.full((tokens, len(TAGS)), np.nan, np.float32), np.ones((tokens, head.WIDTH), np.float32)
    clues = Clues(np.zeros((tokens, CLUES), np.float32), np.zeros((tokens, GROUPS), np.int64))
    again = head.load_head().reread(Scored("", np.zeros((tokens, 2), np.int64), logits, hidden), clues).logits
    assert again.shape == logits.shape
    assert np.isfinite(again).all()


def test_the_training_chats_are_well_formed():
    chats = list(read_chats())
    assert len(chats) > 1000
    assert not [each.id for each in chats for value in each.values() if not value.text.strip()]
    assert not [each.id for each in chats for turn in each.turns if "«person:" in turn.text]
    assert not [each.id for each in chats for value in each.values() if "«" in value.text]


def test_varied_chats_keep_their_marks_on_their_values():
    source = chat("Hello\nMail <«email:ilka.brenn@posteo.de»> now", "Sent to <«email:ilka.brenn@posteo.de»>.")
    chats = [replace(source, id=f"en-01-{number}", language="en") for number in range(12)]
    for varied in (*variants(chats, seed=0), *excerpts(chats)):
        texts = [turn.text for turn in varied.turns]
        assert len(varied.spans) == sum(text.count("<") for text in texts)
        assert all(texts[span.turn][span.start - 1] + texts[span.turn][span.end] == "<>" for span in varied.spans)
