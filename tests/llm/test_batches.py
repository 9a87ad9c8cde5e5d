"""Both vendors' batch APIs: nothing is sent twice, and nothing is left behind."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pii_trace import llm
from pii_trace.annotate.llm import llm_detector
from pii_trace.errors import PiiTraceError
from tests.llm.stand_in import Act, always, first
from tests.support import chat

MAILS = [chat(f"Write to user{number}@post.test today.") for number in range(10)]


@pytest.fixture
def sizes(server):
    """The size of each batch that the server took."""
    taken = []
    server.on_batch = lambda batch: taken.append(batch["size"])
    return taken


def assert_matched_and_tidy(server, detections, folder):
    marked = [[mail.text_of(span) for span in found.spans] for mail, found in zip(MAILS, detections, strict=True)]
    assert marked == [[f"user{number}@post.test"] for number in range(10)]
    assert not server.files
    assert not any(batch.get("results") for batch in server.batches.values())
    assert not list(folder.glob("models/*/batches/*.json"))


def interrupt(opened, when):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(llm_detector(opened), MAILS)
        while not when() and not running.done():
            time.sleep(0.01)
        opened.stop()
        with pytest.raises(PiiTraceError, match="Stopped"):
            running.result()


def test_a_batch_costs_half(server, model, name, sizes, tmp_path):
    server.script = always(Act(output_tokens=1000))
    detections = llm_detector(model(name, batch=True, input_price=0, output_price=10))(MAILS)
    assert_matched_and_tidy(server, detections, tmp_path)
    assert sizes == [10]
    assert llm.usage(tmp_path)[name].cost == pytest.approx(0.05)


def test_of_an_expired_batch_seven_are_kept_and_three_sent_again(server, model, name, sizes, tmp_path):
    server.script = first(*[Act(expire=True)] * 3)
    assert_matched_and_tidy(server, llm_detector(model(name, batch=True))(MAILS), tmp_path)
    assert sizes == [10, 3]
    assert llm.usage(tmp_path)[name].calls == 10


def test_bad_replies_go_into_the_next_batch(server, model, name, sizes, tmp_path):
    half_a_character = Act('{"\ud83d', output_tokens=1)
    server.script = first(Act(stop="length"), half_a_character, Act(stop="refusal"), Act(status=500))
    assert_matched_and_tidy(server, llm_detector(model(name, batch=True))(MAILS), tmp_path)
    assert sum(sizes) == 14


def test_a_rejected_request_fails_alone(server, model, name):
    server.script = always(Act(status=400), containing="user3@")
    failures = [detection.failure for detection in llm_detector(model(name, batch=True))(MAILS)]
    assert failures == [None] * 3 + ["rejected"] + [None] * 6


def test_batches_that_always_expire_stop_the_run(server, model, name):
    server.script = always(Act(expire=True))
    with pytest.raises(PiiTraceError, match="no reply in 2 batches"):
        llm_detector(model(name, batch=True, retries=1))(MAILS)


@pytest.mark.parametrize("still_batching", [True, False])
def test_a_restart_picks_up_the_running_batch(server, model, name, sizes, tmp_path, still_batching):
    server.batches_end = False
    interrupt(model(name, batch=True), lambda: any("batch-" in path.read_text() for path in tmp_path.rglob("*.json")))
    server.batches_end = True
    assert_matched_and_tidy(server, llm_detector(model(name, batch=still_batching))(MAILS), tmp_path)
    assert (sizes, len(server.asked()), llm.usage(tmp_path)[name].calls) == ([10], 10, 10)


def test_a_restart_finds_a_batch_whose_id_never_arrived(server, model, name, tmp_path):
    server.on_batch = lambda batch: time.sleep(1)
    interrupt(model(name, batch=True), lambda: server.batches)
    assert_matched_and_tidy(server, llm_detector(model(name, batch=True))(MAILS), tmp_path)
    assert len(server.asked()) == 10


def test_a_restart_deletes_a_batch_that_was_only_downloaded(server, model, name, tmp_path):
    async def crash(batch_id):
        raise PiiTraceError("Killed.")

    opened = model(name, batch=True)
    opened.line.backend.delete = crash
    with pytest.raises(PiiTraceError, match="Killed"):
        llm_detector(opened)(MAILS)
    assert_matched_and_tidy(server, llm_detector(model(name, batch=True))(MAILS), tmp_path)
    assert len(server.asked()) == 10


def test_what_an_inherited_batch_left_undone_goes_out_together(server, model, sizes, tmp_path):
    server.script, server.batches_end = first(*[Act(expire=True)] * 10), False
    interrupt(model(batch=True), lambda: any("batch-" in path.read_text() for path in tmp_path.rglob("*.json")))
    server.batches_end = True
    assert_matched_and_tidy(server, llm_detector(model(concurrency=1))(MAILS), tmp_path)
    assert sizes == [10, 10]


def test_a_lost_answer_to_a_submission_does_not_send_it_twice(server, model, name, tmp_path):
    server.on_batch = lambda batch: Act(hang_up=True)
    assert_matched_and_tidy(server, llm_detector(model(name, batch=True))(MAILS), tmp_path)
    assert len(server.asked()) == 10


def test_two_processes_wait_on_one_batch(server, model, name, sizes, tmp_path):
    server.batches_end = False
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(llm_detector(model(name, batch=True)), MAILS) for _ in range(2)]
        while not server.batches:
            time.sleep(0.01)
        time.sleep(0.2)
        server.batches_end = True
        assert running[0].result() == running[1].result()
    assert_matched_and_tidy(server, running[0].result(), tmp_path)
    assert (sizes, llm.usage(tmp_path)[name].calls) == ([10], 10)


def test_a_batch_too_large_for_the_queue_goes_in_smaller_ones(server, model, tmp_path):
    server.batch_limit = 3
    assert_matched_and_tidy(server, llm_detector(model(batch=True))(MAILS), tmp_path)
    assert len(server.asked()) == 10


def test_the_cap_holds_for_batches(server, model, name, tmp_path):
    server.script = always(Act(output_tokens=40))
    with pytest.raises(PiiTraceError, match="spending cap"):
        llm_detector(model(name, batch=True, max_cost=0.001, input_price=0, output_price=10))(MAILS)
    assert 0 < llm.usage(tmp_path)[name].cost <= 0.001
