"""Limits, the cache, the ledger and the spending cap."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pii_trace import llm
from pii_trace.annotate.llm import llm_detector
from pii_trace.config import Config
from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.llm.calls import Tokens
from pii_trace.llm.cost import cost_of
from pii_trace.llm.ledger import Ledger
from pii_trace.llm.settings import ModelSettings
from pii_trace.summary import Usage
from tests.llm.stand_in import Act, always
from tests.support import chat

NOTES = [chat(f"Please file note number {number} for me.") for number in range(24)]
A_CENT_A_CALL = {"input_price": 0, "output_price": 10}
THOUSAND_TOKENS = Act(output_tokens=1000)


def test_importing_the_seam_loads_no_sdk():
    heavy = "{'openai', 'anthropic', 'torch', 'httpx2', 'genai_prices'}"
    code = f"import sys, pii_trace.llm; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_requests_are_constrained_and_never_stored(server, model):
    extra = {"store": True, "reasoning_effort": "low"}
    llm_detector(model("openai:m", extra_body=extra))(NOTES[:1])
    llm_detector(model("anthropic:m", extra_body={"output_config": {"effort": "low"}, "metadata": {}}))(NOTES[:1])
    openai, anthropic = (call.body for call in server.calls)
    assert (openai["store"], openai["reasoning_effort"]) == (False, "low")
    assert openai["response_format"]["json_schema"]["strict"]
    assert anthropic["output_config"].keys() == {"effort", "format"}
    assert anthropic["metadata"] == {}


def test_threads_and_processes_share_one_limit(server, tmp_path):
    full = threading.Barrier(3)
    server.script = lambda call: Act(delay=full.wait(30) / 1000)
    settings = llm.LLMSettings(base_url=server.url, concurrency=6)

    def annotate(part):
        return llm_detector(llm.open_llm("openai:m", settings, tmp_path, share=2))(part)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(annotate, [NOTES[start::4] for start in range(4)]))
    assert (server.most_in_flight, len(server.calls)) == (3, 24)


@pytest.mark.parametrize("limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 300_000}])
def test_calls_are_spaced_under_a_limit_per_minute(server, model, limit):
    detect = llm_detector(model(**limit))
    detect(NOTES[:1])
    detect(NOTES[1:6])
    assert server.calls[-1].at - server.calls[0].at >= 0.35


def test_nothing_is_paid_for_twice(server, model, name, tmp_path):
    before = llm_detector(model(name))(NOTES[:5] + NOTES[:5])
    spent = llm.usage(tmp_path)
    assert llm_detector(model(name, concurrency=2, timeout=9))(NOTES[:5] + NOTES[:5]) == before
    assert len(server.calls) == spent[name].calls == 5
    assert llm.usage(tmp_path) == spent


def test_other_users_cannot_read_the_replies(model, tmp_path):
    model()
    assert (tmp_path / "models").stat().st_mode & 0o077 == 0


def test_jobs_start_as_others_end(model):
    opened, running = model(concurrency=2), set()

    async def job(number):
        running.add(number)
        await asyncio.sleep(0)
        count = len(running)
        running.remove(number)
        return count

    assert max(opened.map(job, range(50))) == 4


def test_another_model_prompt_or_option_is_asked_afresh(server, model, tmp_path):
    (tmp_path / "annotate.md").write_text("Find identifiers.")
    for opened in (model(), model("openai:other"), model(extra_body={"seed": 1}), model(prompts=tmp_path)):
        llm_detector(opened)(NOTES[:1])
    assert len(server.calls) == 4
    assert server.calls[-1].system == "Find identifiers."


def test_a_reply_that_a_crash_cut_short_is_asked_again(server, model, tmp_path):
    llm_detector(model())(NOTES[:1])
    [cached] = tmp_path.glob("models/*/replies/annotate/*/*")
    cached.write_bytes(cached.read_bytes()[:-1])
    assert llm_detector(model())(NOTES[:1])[0].failure is None
    assert len(server.calls) == 2


def test_the_ledger_sums_processes_and_skips_a_torn_line(tmp_path):
    call = Usage(calls=1, input_tokens=10, output_tokens=2, cost=0.5)
    one, other, reader = Ledger(tmp_path), Ledger(tmp_path), Ledger(tmp_path)
    one.record("a", call)
    assert reader.totals() == {"a": call}
    other.record("a", call)
    other.record("b", Usage(calls=1, cost=None))
    one.record_once("batch", "a", call)
    other.record_once("batch", "a", call)
    (tmp_path / "killed.jsonl").write_text('{"model": "a", "usa')
    assert reader.totals() == {
        "a": Usage(calls=3, input_tokens=30, output_tokens=6, cost=1.5),
        "b": Usage(calls=1, cost=None),
    }


def test_failed_replies_are_paid_for_too(server, model, tmp_path):
    server.script = always(Act(stop="refusal", output_tokens=1000))
    llm_detector(model("openai:m", **A_CENT_A_CALL))(NOTES[:1])
    assert llm.usage(tmp_path)["openai:m"].cost == pytest.approx(0.03)


def test_prices_come_from_the_list_or_the_config_or_are_unknown():
    million, listed = Tokens(1_000_000, 0), ModelSettings()
    full = cost_of("anthropic:claude-haiku-4-5", listed, million, batch=False)
    assert cost_of("anthropic:claude-haiku-4-5", listed, million, batch=True) == full / 2 > 0
    assert cost_of("anthropic:claude-haiku-4-5", listed, Tokens(1_000_000, 0, cache_read=900_000), batch=False) < full
    assert cost_of("openai:mine", ModelSettings(input_price=2, output_price=8), Tokens(1000, 500), False) == 0.006
    assert cost_of("openai:mine", ModelSettings(base_url="http://localhost:1/v1"), million, batch=False) is None
    assert cost_of("transformers:any", listed, million, batch=False) == 0


def test_the_cap_stops_short_of_itself_and_a_higher_one_resumes(server, model, name, tmp_path):
    server.script = always(THOUSAND_TOKENS)  # many times the estimate, as with reasoning
    with pytest.raises(PiiTraceError, match=r"spending cap of \$0.105, with \$0.1000 spent"):
        llm_detector(model(name, max_cost=0.105, **A_CENT_A_CALL))(NOTES)
    assert len(server.calls) == 10

    llm_detector(model(name, max_cost=1, **A_CENT_A_CALL))(NOTES)
    assert len(server.calls) == llm.usage(tmp_path)[name].calls == 24


def test_a_cap_needs_a_price(model):
    with pytest.raises(UsageError, match="set input_price and output_price"):
        model("openai:mine", max_cost=5)


def test_the_estimate_matches_a_run_and_makes_no_call(server, model, name, tmp_path):
    config = Config(annotators=("rules", name), llm=llm.LLMSettings(base_url=server.url))
    expected = llm.estimate(iter(NOTES), config)[name]
    assert not server.calls
    llm_detector(model(name))(NOTES)
    spent = llm.usage(tmp_path)[name]
    assert expected.calls == spent.calls
    assert spent.cost <= expected.cost <= 2 * spent.cost


def test_the_estimate_covers_each_role():
    config = Config(annotators=("openai:a",), paraphraser="openai:p", auditor="anthropic:claude-haiku-4-5")
    expected = llm.estimate(NOTES * 50, config)
    assert [(usage.calls, usage.cost is None) for usage in expected.values()] == [
        (1200, True),
        (1200, True),
        (60, False),
    ]
    assert llm.estimate([], config) == {}
