import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from pii_trace.cli import app
from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.files import write_lines
from pii_trace.llm import LLMSettings
from pii_trace.readers import read
from pii_trace.scoring import cores, detectors, peers, views
from pii_trace.scoring.detect import detect
from pii_trace.scoring.evaluate import evaluate
from pii_trace.scoring.settings import DetectorSettings, detector_settings
from tests.llm.stand_in import Act, StandIn, always
from tests.readers.support import SAMPLES, jsonl
from tests.runs import command, quick_run
from tests.support import chat

GOLD = [
    chat("Write to «email:ola.brek@post.test» please.", "Sent to «email:ola.brek@post.test».", id="a"),
    chat("<script>alert(1)</script> «other:<img src=x>» is what they call it.", id="<b>"),
    chat("What is the capital of Norway?", id="c"),
]
EMAIL = {"turn": 0, "start": 9, "end": 27, "label": "private_email"}
REST = [{"id": "<b>", "spans": []}, {"id": "c", "spans": []}]


@pytest.fixture
def gold(tmp_path):
    write_lines(tmp_path / "gold.jsonl", GOLD)
    return tmp_path / "gold.jsonl"


def predicting(gold, *lines):
    gold.with_name("mine.jsonl").write_bytes(jsonl(*lines))
    return evaluate(gold, predictions=[gold.with_name("mine.jsonl")], resamples=0)


def test_detect_then_evaluate_equals_evaluating_the_detector(gold, tmp_path):
    found, figures, page = tmp_path / "found.jsonl", tmp_path / "scores.json", tmp_path / "page.html"
    assert command("detect", gold, "--out", found, "--detector", "rules").returncode == 0
    done = command("evaluate", gold, "--predictions", found, "--detector", "rules", "--json", figures, "--html", page)
    assert done.returncode == 0 and "False alarms" in done.stdout
    results = json.loads(figures.read_text())["detectors"]
    assert results["rules"]["scores"] == results["found.jsonl"]["scores"]
    assert results["rules"]["scores"]["char_recall"]["value"] == 36 / 47  # two emails of 18, and not the other 11
    assert [span.entity_id for span in next(read([found])).spans] == ["email_1", "email_1"]
    assert results["rules"]["speed"]["characters_per_second"] > 0
    assert "ola.brek" not in figures.read_text() + done.stdout + done.stderr
    assert [path.stat().st_mode & 0o777 for path in (found, page)] == [0o600, 0o600]


def test_the_page_keeps_text_as_text(gold):
    page = views.to_html(evaluate(gold, ["rules", "labels"])).decode()
    assert '<mark class="missed">&lt;img src=x&gt;</mark>' in page
    assert "<script" not in page and "<img" not in page and "://" not in page
    for chart in ("Coverage by mention count", "Recall by length", "F1 by language"):
        assert chart in page


def test_predictions_need_only_ids_and_spans_in_any_order(gold):
    [result] = predicting(gold, *REST, {"id": "a", "spans": [EMAIL]}).results
    assert (result.scores["char_recall"].value, result.scores["recurring"].value) == (18 / 47, 0)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([{"id": "z", "spans": []}], "line 3: the id 'z' is unknown"),
        ([{"id": "c", "spans": []}], "already has a prediction"),
        ([], "no prediction for 1 of 3"),
        ([{"id": "a", "spans": [EMAIL | {"end": 99}]}], "line 3: a span is out of range"),
        ([{"id": "a", "spans": [EMAIL | {"label": "EMAIL"}]}], "label is not one of"),
        ([{"id": "a", "entities": [EMAIL]}], "needs an id, and spans"),
        ([{"id": "a", "turns": [{"role": "user", "text": "Other"}]}], "turns differ"),
    ],
)
def test_predictions_that_do_not_fit_the_gold_are_an_error(gold, lines, cause):
    with pytest.raises(UsageError, match=cause):
        predicting(gold, *REST, *lines)


def test_repeated_ids_are_matched_in_order(gold):
    write_lines(gold, [replace(each, id="same") for each in GOLD])
    assert evaluate(gold, predictions=[gold]).results[0].scores["char_f1"].value == 1


def test_gold_is_read_strictly(gold):
    with pytest.raises(UsageError, match="has no spans"):
        evaluate(SAMPLES / "claude.json", ["rules"])
    gold.write_bytes(gold.read_bytes()[:-20])
    with pytest.raises(UsageError, match="line 3"):
        evaluate(gold, ["rules"])


def test_a_release_as_gold(tmp_path):
    run = quick_run(tmp_path, [chat(f"Mail «email:user{n}@post.test» about box {n}.") for n in range(30)])
    whole, test = (evaluate(run.release, ["labels"], split=split, resamples=0) for split in (None, "test"))
    assert (whole.conversations, test.conversations) == (30, run.summary().splits["test"])


def test_a_detector_never_sees_the_gold_spans(gold, monkeypatch):
    echo = detectors.load_detector("labels")
    monkeypatch.setattr(detectors, "load_detector", lambda *_: echo)
    assert evaluate(gold, ["rules"]).results[0].scores["char_recall"].value == 0


def test_a_failure_is_reported_and_never_taken_for_no_pii(gold, tmp_path):
    found = tmp_path / "found.jsonl"
    with StandIn(script=always(Act(stop="refusal"), containing="Norway")) as server:
        arguments = ["detect", str(gold), "--out", str(found), "--detector", "openai:any", "--base-url", server.url]
        assert "failed on 1 of" in str(CliRunner().invoke(app, arguments).exception)
        live = evaluate(gold, ["openai:any", "labels"], settings=DetectorSettings(LLMSettings(base_url=server.url)))
    assert json.loads(found.read_text().splitlines()[2]) == {"id": "c", "failure": "refusal"}
    assert [each.id for each in read([found])] == ["a", "<b>"]
    for evaluation in (live, evaluate(gold, ["labels"], [found])):
        assert (evaluation.conversations, evaluation.unscored) == (2, 1)
        assert [result.failures for result in evaluation.results] == [{"refusal": 1}, {}]
        assert [result.scores["false_alarms"].total for result in evaluation.results] == [0, 0]
        assert "failed on 1 of 3" in evaluation.notes[0]


def test_a_detector_that_always_crashes_has_no_score(gold, monkeypatch):
    monkeypatch.setattr(detectors, "load_detector", lambda *_: lambda batch: int(batch[0].turns[0].text))
    with pytest.raises(PiiTraceError, match="failed on 3 of 3") as caught:
        evaluate(gold, ["rules"])
    assert "ola.brek" not in str(caught.value)


def test_wrong_usage(gold):
    before = gold.read_bytes()
    with pytest.raises(UsageError, match="Nothing to score"):
        evaluate(gold)
    with pytest.raises(UsageError, match=r"'presido' is unknown.*presidio"):
        evaluate(gold, ["rules", "presido"])
    with pytest.raises(UsageError, match="one of the inputs"):
        detect([gold], gold, "rules")
    done = CliRunner().invoke(app, ["evaluate", str(gold), "--detector", "rules", "--json", str(gold)])
    assert "one of the inputs" in str(done.exception)
    assert gold.read_bytes() == before


def test_label_maps(tmp_path):
    (tmp_path / "map.json").write_text('{"KEY": "secret"}')
    entries = ["PER=private_person, LOC = O", str(tmp_path / "map.json")]
    expected = {"PER": "private_person", "LOC": "O", "KEY": "secret"}
    assert detector_settings(["hf:any"], None, None, entries).label_map == expected
    for entry in ("PER=person", "PER", "A=secret,B"):
        with pytest.raises(UsageError, match="--label-map"):
            detector_settings(["hf:any"], None, None, [entry])


def test_presidio_never_downloads_its_model(gold, monkeypatch):
    monkeypatch.setattr(peers, "SPACY_MODEL", "absent_model")
    with pytest.raises(UsageError, match="spacy download"):
        evaluate(gold, ["presidio"])


def test_presidio_s_offsets_hold_past_a_window(monkeypatch):
    pytest.importorskip(peers.SPACY_MODEL, reason="spaCy's English model is an optional install")
    monkeypatch.setattr(peers, "WINDOW", 100)
    conversation = chat("Hi", "word " * 18 + "ola.brek@example.com")
    [detection] = peers.stock_presidio()([conversation])
    assert ("ola.brek@example.com", "private_email") in replace(conversation, spans=detection.spans).values()


def test_rules_mark_every_form_of_a_value_as_a_build_does(tmp_path):
    write_lines(tmp_path / "gold.jsonl", [chat("اسمي «person:خالد المنصوري»", "شكرا «person:خالد»", language="ar")])
    assert evaluate(str(tmp_path / "gold.jsonl"), "rules").results[0].scores["char_recall"].value == 1
    detect(str(tmp_path / "gold.jsonl"), str(tmp_path / "found.jsonl"), "rules")
    [result] = evaluate(tmp_path / "gold.jsonl", predictions=str(tmp_path / "found.jsonl")).results
    assert result.scores["char_f1"].value == 1


def test_workers_start_on_large_inputs_only_and_change_no_result(tmp_path, monkeypatch):
    source, started, processes = tmp_path / "source.jsonl", [], cores.processes
    write_lines(source, [chat(f"Write to «email:ola{n}@post.test».", language=None, id=str(n)) for n in range(40)])
    monkeypatch.setattr(cores, "processes", lambda count: started.append(count) or processes(count))
    monkeypatch.setattr(cores, "cpu_count", lambda: 2)
    monkeypatch.setattr(cores, "BATCH_CHARACTERS", 60)
    detect(source, tmp_path / "alone.jsonl", "rules")
    [alone] = evaluate(source, "rules", resamples=0).results
    assert started == []

    monkeypatch.setattr(cores, "WORKER_CHARACTERS", 100)
    assert detect(source, tmp_path / "pooled.jsonl", "rules").marked == 40
    assert (tmp_path / "pooled.jsonl").read_bytes() == (tmp_path / "alone.jsonl").read_bytes()
    [pooled] = evaluate(source, predictions=tmp_path / "pooled.jsonl", resamples=0).results
    assert (pooled.scores, pooled.slices, started) == (alone.scores, alone.slices, [2, 2])


def test_gold_that_is_not_scored_is_named(gold, tmp_path):
    (tmp_path / "more.json").write_text('[{"sentence": "Hi"}]')
    assert evaluate(tmp_path, "labels", resamples=0).notes == [
        "Files not read: 1 unknown format.",
        f"  {tmp_path / 'more.json'}",
    ]
