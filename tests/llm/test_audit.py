import hashlib
from collections import Counter

import pytest

from pii_trace.audit import audit_with_detector, audit_with_llm, choose_sample, flag_rate_interval
from pii_trace.config import AuditSettings
from pii_trace.records import Detection, Released, ReleasedSpan
from tests.llm.pretend import turns_in
from tests.llm.stand_in import Act, always
from tests.support import chat


def released(*texts):
    marked = chat(*texts)
    spans = [ReleasedSpan(one.turn, one.start, one.end, one.label, "e", marked.text_of(one)) for one in marked.spans]
    return Released("key", "en", marked.turns, tuple(spans), paraphrased=True, structured=False, sensitive=None)


def keys(**counts):
    return [
        (hashlib.sha256(f"{language}{number}".encode()).hexdigest(), language)
        for language, count in counts.items()
        for number in range(count)
    ]


def reporting(*texts):
    return always(
        Act({"identifiers": [{"text": text, "label": "private_person"} for text in texts], "combinations": []})
    )


def test_the_sample_covers_each_language_in_proportion():
    records = keys(en=1000, de=200, ko=1)
    sample = choose_sample(records, AuditSettings())
    assert Counter(language for key, language in records if key in sample) == {"en": 50, "de": 10, "ko": 1}
    assert choose_sample(reversed(records), AuditSettings()) == sample
    assert len(sample - choose_sample(keys(en=1100, de=200, ko=1), AuditSettings())) <= 5


@pytest.mark.parametrize(
    ("count", "settings", "size"), [(0, {}, 0), (7, {}, 7), (100, {}, 20), (9, {"share": 0, "minimum": 0}, 0)]
)
def test_the_size_of_the_sample(count, settings, size):
    assert len(choose_sample(keys(en=count), AuditSettings(**settings))) == size


def test_wilsons_interval():
    assert flag_rate_interval(0, 0) == (0, 1)
    assert flag_rate_interval(0, 20) == (0, pytest.approx(0.1611, abs=1e-4))
    assert flag_rate_interval(5, 100) == pytest.approx((0.0215, 0.1118), abs=1e-4)
    assert flag_rate_interval(3, 3)[1] == 1


def test_a_detector_flags_only_what_is_not_synthetic():
    record = released("Dear «person:Kim Sato», ask Teo. Teo knows.")
    found = chat("«person:Dear Kim» Sato, ask «person:Teo». «person:Teo» knows.").spans
    [audit] = audit_with_detector([record], lambda _: [Detection(found)])
    assert [(flag.reason, flag.text, flag.where) for flag in audit.findings] == [("audit_flag", "Teo", (0, 19, 22))]
    [audit] = audit_with_detector([record], lambda _: [Detection(failure="crash")])
    assert [finding.reason for finding in audit.findings] == ["audit_failed"]


def test_the_model_is_told_what_is_synthetic_and_flags_the_rest(server, model, name):
    clean = released("Write to «email:kim@example.org».")
    leaky = released("Hello «person:Kim».", "Try ⟦teo@post.test⟧. He is the only vet on Skarvoy, they say.")
    audits = audit_with_llm([clean, leaky], model(name))
    assert any("Write to ⟦kim@example.org⟧." in call.user for call in server.calls)
    assert audits[0].findings == ()
    assert [(flag.text, flag.label, flag.where, flag.detail) for flag in audits[1].findings] == [
        ("teo@post.test", "private_email", (1, 5, 18), ""),
        ("the only vet on Skarvoy", None, (1, 27, 50), "One person fits."),
    ]


@pytest.mark.parametrize(
    ("quote", "flagged"),
    [("⟦Kim Sato⟧", False), ("Sato", False), ("", False), ("Kim Sato Varnak", True), ("someone misquoted", True)],
)
def test_only_a_quote_of_synthetic_text_is_ignored(server, model, quote, flagged):
    server.script = reporting(quote)
    assert bool(audit_with_llm([released("I am «person:Kim Sato» Varnak.")], model())[0].findings) == flagged


def test_a_long_record_is_read_to_its_end_and_no_edge_exposes_a_value(server, model):
    record = released("To «address:12 Long Mill Road, Little Snoring» now. " * 200 + "Or teo@post.test.")
    [audit] = audit_with_llm([record], model(window_tokens=300))
    start = record.turns[0].text.index("teo@")
    assert [(flag.text, flag.where) for flag in audit.findings] == [("teo@post.test", (0, start, start + 13))]
    assert all(text.count("⟦") == text.count("⟧") for call in server.calls for _, text in turns_in(call.user))


@pytest.mark.parametrize("act", [Act(stop="refusal"), Act(stop="length"), Act("{}"), Act(status=500)])
def test_no_answer_is_not_a_clean_audit(server, model, act):
    server.script = always(act)
    assert [finding.reason for finding in audit_with_llm([released("Hi.")], model())[0].findings] == ["audit_failed"]
