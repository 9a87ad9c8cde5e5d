"""Whatever a server does, a conversation is annotated, or fails, or the run stops. It never counts as clean."""

import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from pii_trace import llm
from pii_trace.annotate.llm import llm_detector
from pii_trace.errors import PiiTraceError
from pii_trace.llm.wire import fault_of
from tests.llm.stand_in import Act, always, first
from tests.support import chat

ANN = chat("Hello, I'm Ann Berg.")
BO = chat("Hello, I'm Bo Lind.")
CLEAN = {"identifiers": [], "sensitive": False}

FAULTS = {
    "500": (Act(status=500), "no reply"),
    "503": (Act(status=503), "no reply"),
    "timeout": (Act(delay=3), "no reply"),
    "hang-up": (Act(hang_up=True), "no reply"),
    "error body with 200": (Act(error="Upstream failed."), "no reply"),
    "web page with 200": (Act(raw=b"<html>Sign in</html>"), "no reply"),
    "list with 200": (Act(raw=b"[]"), "no reply"),
    "refusal": (Act(CLEAN, stop="refusal"), "refusal"),
    "truncation of valid JSON": (Act(CLEAN, stop="length"), "truncated"),
    "broken JSON": (Act('{"identifiers": [{"text": "Ann'), "invalid JSON"),
    "empty reply": (Act(""), "invalid JSON"),
    "empty object": (Act("{}"), "invalid JSON"),
    "unknown label": (Act({"identifiers": [{"text": "Ann", "label": "name"}], "sensitive": False}), "invalid JSON"),
}


def marked(conversation, detection):
    return [conversation.text_of(span) for span in detection.spans]


def impatient(model, name, fault):
    return llm_detector(model(name, retries=1, timeout=0.7 if fault == "timeout" else 60))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(server, model, name, fault):
    server.script = first(FAULTS[fault][0])
    [detection] = impatient(model, name, fault)([ANN])
    assert (detection.failure, marked(ANN, detection)) == (None, ["Ann Berg"])
    assert len(server.asked()) == 2


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_fails_its_record_alone_and_is_not_cached(server, model, name, fault):
    act, cause = FAULTS[fault]
    server.script = always(act, containing="Ann")
    ann, bo = impatient(model, name, fault)([ANN, BO])
    assert (ann.failure, bo.failure, marked(BO, bo)) == (cause, None, ["Bo Lind"])

    server.script, server.calls = first(), []
    ann, _ = llm_detector(model(name))([ANN, BO])
    assert marked(ANN, ann) == ["Ann Berg"]
    assert len(server.asked()) == 1


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (Act(status=400, error="Ann Berg breaks the content policy."), "rejected"),
        (Act(status=400, error="Bad input: why do I get insufficient_quota?"), "rejected"),
        (Act(status=400, error="This model's maximum context length is 100 tokens."), "context overflow"),
    ],
)
def test_a_rejected_request_is_not_repeated(server, model, name, act, cause):
    server.script = always(act)
    assert llm_detector(model(name))([ANN])[0].failure == cause
    assert len(server.asked()) == 1


def test_a_reply_cut_short_gets_more_room(server, model):
    server.script = first(Act(stop="length"))
    llm_detector(model())([ANN])
    before, after = (call.body["max_completion_tokens"] for call in server.calls)
    assert 4096 < before < 5000 < after


def test_a_retry_tells_the_model_what_was_wrong(server, model):
    server.script = first(Act("no"))
    llm_detector(model())([ANN])
    assert server.asked()[1].user == server.asked()[0].user + "\n\nYour last reply was not JSON of the required shape."


@pytest.mark.parametrize("wrap", ["```json\n{}\n```", "<think>Is {{this}} a name?</think>\n{}"])
def test_a_wrapped_reply_and_a_label_in_capitals_are_read(server, model, wrap):
    reply = '{"identifiers": [{"text": "Ann Berg", "label": "PRIVATE_PERSON"}], "sensitive": false}'
    server.script = always(Act(wrap.format(reply)))
    assert marked(ANN, llm_detector(model())([ANN])[0]) == ["Ann Berg"]


def test_retry_after_pauses_every_call_to_the_model(server, model, name):
    server.script = first(Act(status=429, headers={"retry-after": "0.3"}))
    detections = llm_detector(model(name, concurrency=1, retries=0))([ANN, BO])
    refused, *later = server.asked()
    assert [detection.failure for detection in detections] == [None, None]
    assert all(call.at >= refused.at + 0.3 for call in later)


def test_retry_after_may_be_a_date_or_nonsense():
    assert 50 < fault_of(429, {}, {"retry-after": formatdate(time.time() + 60, usegmt=True)}).retry_after <= 60
    assert fault_of(429, {}, {"retry-after": "9", "retry-after-ms": "250"}).retry_after == 0.25
    assert fault_of(429, {}, {"retry-after": "soon"}).retry_after is None
    assert fault_of(429, {}, {"retry-after": "inf"}).retry_after is None


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (Act(status=429, error="Too many tokens, please wait."), "HTTP 429. Wait for the rate limit"),
        (Act(status=429, headers={"retry-after": "7200"}), "a pause of 120 minutes"),
        (Act(status=429, error="insufficient_quota"), "the account's credit"),
        (Act(status=401), "Check the key in PII_TRACE_API_KEY"),
        (Act(status=404, error="There is none."), r'HTTP 404 \("There is none."\). Check the model.*/v1'),
        (Act(status=400, error="Your credit balance is too low."), "credit balance is too low"),
        (Act(status=502), "Check that the server is up"),
        (Act(status=307, headers={"location": "/elsewhere"}), "HTTP 307"),
    ],
)
def test_a_model_out_of_reach_stops_the_run_early(server, model, name, act, message):
    server.script = lambda call: act
    with pytest.raises(PiiTraceError, match=message) as raised:
        llm_detector(model(name, concurrency=2, retries=1))([chat(f"Note number {n}.") for n in range(100)])
    assert raised.value.exit_code == 1
    assert len({call.user for call in server.asked()}) <= 2


def test_preflight_finds_a_dead_server(name):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        settings = llm.LLMSettings(base_url=f"http://127.0.0.1:{reserved.getsockname()[1]}/v1")
        with pytest.raises(PiiTraceError, match="no connection"):
            llm.preflight([name], settings)


def test_preflight_finds_a_wrong_key_without_printing_it_and_then_the_right_one_works(server, name, monkeypatch):
    server.key, settings = "right-key", llm.LLMSettings(base_url=server.url)
    monkeypatch.setenv("PII_TRACE_API_KEY", "wrong-key")
    with pytest.raises(PiiTraceError, match="HTTP 401") as raised:
        llm.preflight(["local", name], settings)
    assert "wrong-key" not in str(raised.value)

    monkeypatch.setenv("PII_TRACE_API_KEY", "right-key")
    llm.preflight(["local", name, name], settings)
    assert [call.task for call in server.calls] == ["probe"]


def test_a_model_that_never_answers_well_stops_the_run_which_then_resumes(server, model):
    conversations = [chat(f"Note number {n}.") for n in range(200)]
    server.script = always(Act("Certainly!"))
    with pytest.raises(PiiTraceError, match="no usable answer to its first 60"):
        llm_detector(model())(conversations)
    assert len(server.asked()) < 150

    server.script = first()
    assert not any(detection.failure for detection in llm_detector(model())(conversations[:30]))


def test_no_source_text_reaches_an_error_or_a_log(server, model, name, caplog):
    caplog.set_level(logging.DEBUG)
    server.script = lambda call: Act(status=401, error=f"Bad request: {call.user}")
    with pytest.raises(PiiTraceError) as raised:
        llm_detector(model(name))([ANN])
    assert "Berg" not in str(raised.value) + caplog.text


def test_stop_ends_calls_that_would_never_return(server, name, tmp_path):
    arrived, release = threading.Event(), threading.Event()

    def hang(call):
        arrived.set()
        release.wait(60)

    server.script = hang
    settings = llm.LLMSettings(base_url=server.url, concurrency=1)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(llm_detector(llm.open_llm(name, settings, tmp_path)), [ANN, BO])
        arrived.wait(60)
        llm.stop()
        with pytest.raises(PiiTraceError, match="Stopped"):
            running.result(30)
    assert len(server.calls) == 1
    release.set()
    assert not llm_detector(llm.open_llm(name, settings, tmp_path))([ANN])[0].failure
