"""Each gate's fault is planted in the step before it, and the record must be held."""

import base64
from dataclasses import replace

import pytest

from pii_trace import finish, gates
from pii_trace.gates import presidio
from pii_trace.records import Released, Turn, Value
from tests.runs import outcomes_by_id, quick_run, text_of
from tests.support import chat

TWO_PEOPLE = chat("«person:Mira Olsted» paid «person:Teo Varnak».", "So «person:Mira Olsted» wants a refund.")


def built(tmp_path, conversation=TWO_PEOPLE):
    (outcome,) = outcomes_by_id(quick_run(tmp_path, [conversation])).values()
    return outcome


def verdict(outcome):
    return outcome.status, {finding.reason for finding in outcome.findings}


def plant_in_record(monkeypatch, fault):
    sound = finish._record
    monkeypatch.setattr(finish, "_record", lambda *arguments: fault(sound(*arguments)))


def rescan(text, *private, language="en"):
    record = Released("r", language, (Turn("user", text),), (), False, False, None)
    return {(finding.reason, finding.text) for finding in gates.rescan(record, private)}


def test_a_sound_record_is_released(tmp_path):
    assert verdict(built(tmp_path)) == ("released", set())


@pytest.mark.parametrize(
    "fault",
    [
        lambda spans: (replace(spans[0], start=spans[0].start + 1), *spans[1:]),
        lambda spans: (*spans[:2], replace(spans[2], turn=7)),
        lambda spans: (replace(spans[0], text="Someone Else"), *spans[1:]),
        lambda spans: spans[:2],
        lambda spans: (spans[0], spans[1], spans[0]),
    ],
    ids=["shifted", "no such turn", "other text", "missing", "doubled"],
)
def test_a_wrong_span_is_held(tmp_path, monkeypatch, fault):
    plant_in_record(monkeypatch, lambda record: replace(record, spans=fault(record.spans)))
    assert verdict(built(tmp_path)) == ("held", {"span_mismatch"})


@pytest.mark.parametrize(
    "drawn",
    [["Lena Fisk", "Omar Hale", "Ruth Adler"], ["Lena Fisk", "Lena Fisk", "Lena Fisk"]],
    ids=["a repeat differs", "two people merge"],
)
def test_inconsistent_values_are_held(tmp_path, monkeypatch, drawn):
    monkeypatch.setattr(finish, "draw_values", lambda *_: drawn)
    assert verdict(built(tmp_path)) == ("held", {"inconsistent_entity"})


def test_a_source_value_drawn_as_its_own_replacement_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(finish, "draw_values", lambda marked, *_: [value.text for value in marked.values()])
    assert verdict(built(tmp_path)) == ("held", {"source_value"})


@pytest.mark.parametrize(
    ("leak", "reason"),
    [(" Ask MIRA OLSTED.", "source_value"), (" Write to k.obuya@quillpost.org today.", "unmarked_identifier")],
)
def test_a_leak_that_no_repair_removes_is_held(tmp_path, monkeypatch, leak, reason):
    def leaking(record):
        return replace(record, turns=(record.turns[0], Turn("assistant", record.turns[1].text + leak)))

    plant_in_record(monkeypatch, leaking)
    monkeypatch.setattr(finish, "_missed_spans", lambda *_: [])
    assert verdict(built(tmp_path)) == ("held", {reason})


def test_a_crash_holds_the_record_and_quotes_nothing(tmp_path, monkeypatch):
    def crash(*_):
        raise ValueError("Mira Olsted")

    monkeypatch.setattr(finish, "draw_values", crash)
    outcome = built(tmp_path)
    assert verdict(outcome) == ("held", {"build_failed"})
    assert "Mira" not in outcome.findings[0].detail


def test_what_the_annotators_missed_is_repaired(tmp_path):
    emails = [f"{letter}orv{number}@quill{letter}.org" for number, letter in enumerate("abcdefghijklmnopqrstuvwxy")]
    marked = [email if number == 16 else f"«email:{email}»" for number, email in enumerate(emails)]
    outcome = built(tmp_path, chat("Invite " + ", ".join(marked)))
    assert (outcome.status, outcome.repairs, len(outcome.record.spans)) == ("released", 1, 25)
    assert not any(email in text_of(outcome) for email in emails)


def test_a_name_is_sought_as_a_word():
    ann = Value("Ann", "private_person")
    assert rescan("Annual plan renewed", ann) == set()
    assert ("source_value", "ANN") in rescan("thanks, ANN", ann)
    assert rescan("в январе", Value("Ян", "private_person"), language="ru") == set()


@pytest.mark.parametrize(
    ("text", "language", "hit"),
    [
        ("卡号是4539148803436467谢谢", "zh", "4539148803436467"),
        ("x_４５３９１４８８０３４３６４６７_y", "ja", "４５３９１４８８０３４３６４６７"),
        ("ruoxi@quillpost.org입니다", "ko", "ruoxi@quillpost.org"),
        ("pay NL20 INGB 0001 2345 67 now", "nl", "NL20 INGB 0001 2345 67"),
        ("seen from 81.2.69.142 twice", "en", "81.2.69.142"),
        ("ring +44 20 7183 8750 later", "en", "+44 20 7183 8750"),
        ("oto 02070803628 dla ciebie", "pl", "02070803628"),
    ],
)
def test_presidio_finds_identifiers_in_any_script(text, language, hit):
    assert hit in {text[span.start : span.end] for span in presidio.find([Turn("user", text)], language)}


@pytest.mark.parametrize(
    "text",
    ['{"ts":1767225600009}', "loss 0.4539148803436467", "try user@example.com on 127.0.0.1", "from 1999-2004, 12 500"],
)
def test_ordinary_numbers_and_examples_pass(text):
    assert rescan(text) == set()


def test_an_email_after_a_long_blob_is_found():
    text = "Qz9x" * 50_000 + " k.obuya@quillpost.org"
    assert [text[span.start : span.end] for span in presidio.find([Turn("user", text)], "en")] == [text[200_001:]]


def test_a_presidio_timeout_holds_the_record(tmp_path, monkeypatch):
    presidio.recognizers()
    monkeypatch.setattr("presidio_analyzer.pattern_recognizer.REGEX_TIMEOUT_SECONDS", 1e-9)
    assert verdict(built(tmp_path, chat("a" * 70 + " @ " + "b" * 70))) == ("held", {"rescan_failed"})


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes, lambda content: content.hex().encode()])
def test_a_value_inside_an_encoded_document_is_held(tmp_path, encode):
    block = encode(b"Notes of the meeting. " * 8 + b"Present: Mira Olsted.").decode()
    assert verdict(built(tmp_path, chat(f"I am «person:Mira Olsted». Read:\n{block}"))) == ("held", {"encoded_value"})


def test_a_short_encoded_identifier_is_replaced(tmp_path):
    token = base64.b64encode(b"mira.olsted@quillpost.org").decode()
    outcome = built(tmp_path, chat(f"Why does the token {token} not work?"))
    assert outcome.status == "released"
    assert token.rstrip("=") not in text_of(outcome)


def test_an_embedded_picture_is_held_and_harmless_base64_is_not():
    picture = base64.b64encode(b"\xff\xd8\xff" + bytes(range(256)) * 8).decode()
    assert {reason for reason, _ in rescan(f"![](data:image/jpeg;base64,{picture})")} == {"rescan_failed"}
    assert rescan("Decode " + base64.b64encode(b"the quick brown fox jumps").decode()) == set()
