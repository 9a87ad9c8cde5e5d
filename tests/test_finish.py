"""Reviewers' edits and audit flags."""

import pytest

from pii_trace.finish import finish
from pii_trace.outcomes import Audit, Draft, Edits, Finding
from pii_trace.records import Value
from tests.runs import quick_run, text_of
from tests.support import chat


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    conversation = chat("«person:Mira Olsted» lent «person:Zorblat Vint» her Annual pass. Ann knows.")
    return quick_run(tmp_path_factory.mktemp("finish"), [conversation])


@pytest.fixture
def draft(run):
    return next(run.drafts(0))


def test_the_same_run_gives_the_same_values_until_asked_for_others(run, draft):
    assert finish(run, draft).record == finish(run, draft).record != finish(run, draft, Edits(redraws=1)).record


def test_a_mark_replaces_the_word_but_not_longer_ones(run, draft):
    text = text_of(finish(run, draft, Edits(marked=(Value("Ann", "private_person"),))))
    assert "Annual pass" in text
    assert " Ann " not in text


def test_a_harmless_text_is_kept(run, draft):
    outcome = finish(run, draft, Edits(harmless=("Zorblat Vint",)))
    assert outcome.status == "released"
    assert "Zorblat Vint" in text_of(outcome)
    assert outcome.distinctive == (Value("Mira Olsted", "private_person"),)


def test_marking_a_marked_text_relabels_it(run, draft):
    outcome = finish(run, draft, Edits(marked=(Value("Zorblat Vint", "other_pii"),)))
    assert [span.label for span in outcome.record.spans] == ["private_person", "other_pii"]


@pytest.mark.parametrize(
    ("edits", "status"),
    [
        (Edits(), "held"),
        (Edits(redraws=1), "held"),
        (Edits(marked=(Value("Ann knows", "other_pii"),)), "released"),
        (Edits(harmless=("Ann knows",)), "released"),
        (Edits(approved=(("audit_flag", "Ann knows"),)), "released"),
        (Edits(approved=(("annotation_failed", ""),)), "held"),
        (Edits(dropped=True), "dropped"),
    ],
)
def test_an_audit_flag_stands_until_it_is_dealt_with(run, draft, edits, status):
    assert finish(run, draft, edits, Audit(draft.key, (Finding("audit_flag", "Ann knows"),))).status == status


def test_approval_does_not_release_a_surviving_source_value(run, draft, monkeypatch):
    monkeypatch.setattr("pii_trace.finish.draw_values", lambda marked, *_: [value.text for value in marked.values()])
    seen = tuple((finding.reason, finding.text) for finding in finish(run, draft).findings)
    assert finish(run, draft, Edits(approved=seen)).status == "held"


def test_a_failed_annotation_is_held(run, draft):
    failed = Draft(draft.key, draft.source, failures=(Finding("annotation_failed"),))
    assert finish(run, failed).status == "held"
