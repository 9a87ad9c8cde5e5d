from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from pii_trace.detector.transcript import system_prompt_length, transcribe
from pii_trace.detector.windows import even_groups, similar_batches, tokenize, whole_text, windows
from pii_trace.records import Span, Turn
from tests.detector import tiny

SIZES = st.lists(st.integers(1, 50), max_size=30)


@given(st.integers(0, 300), st.integers(4, 40))
def test_each_token_is_kept_once_with_context_on_both_sides(length, size):
    margin = size // 4
    cut = windows(length, size, margin)
    assert [token for window in cut for token in range(window.start, window.end)[window.kept]] == list(range(length))
    for window in cut:
        assert window.end - window.start <= size
        assert window.start <= max(0, window.keep_start - margin)
        assert window.end >= min(length, window.keep_end + margin)


def test_a_long_text_is_tokenized_in_parts_with_the_same_result(tmp_path, monkeypatch):
    tiny.save_tokenizer(tmp_path)
    tokenizer, text = whole_text(Tokenizer.from_file(str(tmp_path / "tokenizer.json"))), "grüß dich " * 9 + "金" * 50
    whole = tokenize(tokenizer, text)
    monkeypatch.setattr("pii_trace.detector.windows.TOKENIZED_AT_ONCE", 16)
    assert [part.tolist() for part in tokenize(tokenizer, text)] == [part.tolist() for part in whole]
    assert whole.offsets[-1].tolist() == [len(text) - 1, len(text)]


def test_a_margin_of_a_quarter_overlaps_by_half():
    assert [window[:2] for window in windows(16, 8, 2)] == [(0, 8), (4, 12), (8, 16)]


@given(SIZES, st.integers(1, 5))
def test_groups_keep_the_order_and_are_even(sizes, count):
    groups = even_groups(sizes, sizes, count)
    assert [size for group in groups for size in group] == sizes
    assert len(groups) <= count
    assert all(sum(group) <= sum(sizes) / count + max(sizes) for group in groups)


@given(SIZES)
def test_batches_hold_each_item_once_within_the_limit(lengths):
    batches = similar_batches(lengths, 40)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[index] for index in batch) <= 40 for batch in batches)


def test_a_span_across_turns_is_cut_and_loses_the_role():
    transcript = transcribe([Turn("user", "I am Ann"), Turn("assistant", ""), Turn("tool", "Berg.")])
    assert transcript.text == "user: I am Ann\nassistant: \ntool: Berg."
    spans = transcript.spans([(0, 4, "secret"), (11, 37, "private_person")])
    assert spans == [Span(0, 5, 8, "private_person"), Span(2, 0, 4, "private_person")]
    assert [transcript.text[slice(*transcript.place(span)[:2])] for span in spans] == ["Ann", "Berg"]


def test_the_system_prompt_ends_at_the_first_spoken_turn():
    assert system_prompt_length("system: Be kind.\nuser: Hi") == len("system: Be kind.\n")
    assert system_prompt_length("system: Be kind.") == system_prompt_length("user: Hi\nassistant: Hi") == 0
