from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from pii_trace.annotate.votes import merge_votes
from pii_trace.records import LABELS, Detection, Span
from tests.support import chat


def merge(*views, **detections):
    """Each view is the same text with one annotator's marks."""
    marked = {f"annotator {number}": Detection(chat(view).spans) for number, view in enumerate(views)}
    return merge_votes("key", replace(chat(views[0]), spans=()), marked | detections)


def test_whatever_one_marks_is_marked_everywhere_and_linked():
    draft = merge("«person:Mira Olsted» wrote. Mira Olsted left.", "Mira Olsted wrote. Mira Olsted left.")
    assert [(span.start, span.entity_id) for span in draft.source.spans] == [(0, "person_1"), (19, "person_1")]


def test_the_majority_gives_the_label():
    phone, account = "Ref «phone:2025550147», please check", "Ref «account:2025550147», please check"
    assert merge(phone, account, account).source.values() == [("2025550147", "account_number")]
    assert merge(phone, account).source.values() == merge(account, phone).source.values()


def test_names_inside_an_address_do_not_outvote_it():
    name = "Write to «person:petra.quandel»@post.test"
    draft = merge(name, name, name, "Write to «email:petra.quandel@post.test»")
    assert draft.source.values() == [("petra.quandel@post.test", "private_email")]


def test_agreement_is_counted_by_label_and_needs_two_voices():
    both = "«person:Ilka Brenn» and «person:Jon Sarre», «email:x@post.test»"
    assert merge(both, "«person:Ilka» Brenn and Jon Sarre, x@post.test").votes == {
        "private_person": (1, 2),
        "private_email": (0, 1),
    }
    assert merge(both).votes == {}


def test_a_failed_annotator_holds_the_record_and_does_not_count_as_dissent():
    draft = merge("I'm «person:Ilka»", "I'm «person:Ilka»", model=Detection(failure="refusal"))
    assert [(failure.reason, failure.detail) for failure in draft.failures] == [("annotation_failed", "model: refusal")]
    assert draft.votes == {"private_person": (1, 1)}


def test_one_voice_makes_a_conversation_sensitive_and_none_leaves_it_open():
    assert merge("Hello").source.sensitive is None
    assert merge("Hello", a=Detection(sensitive=False)).source.sensitive is False
    assert merge("Hello", a=Detection(sensitive=False), b=Detection(sensitive=True)).source.sensitive is True


TEXT = "Zork blim 4417 quax frell 90210 plugh"
spans = st.builds(
    lambda start, length, label: Span(0, start, min(start + length, len(TEXT)), label),
    st.integers(0, len(TEXT) - 1),
    st.integers(1, 12),
    st.sampled_from(LABELS),
)


@given(st.lists(st.lists(spans, max_size=4), min_size=1, max_size=3))
def test_every_marked_letter_stays_marked(views):
    draft = merge_votes("key", chat(TEXT), {str(number): Detection(tuple(view)) for number, view in enumerate(views)})
    covered = [index for span in draft.source.spans for index in range(span.start, span.end)]
    marked = {index for view in views for span in view for index in range(span.start, span.end) if TEXT[index] != " "}
    assert marked <= set(covered)
    assert len(covered) == len(set(covered))
