"""A real model, far too small to be right: only constrained decoding makes its replies valid."""

import pytest

from pii_trace import llm
from pii_trace.annotate.llm import llm_detector
from pii_trace.llm.calls import NoAnswer, Request
from pii_trace.llm.replies import read_json, record_of
from tests.support import chat

SMALL = "transformers:HuggingFaceTB/SmolLM2-135M-Instruct"
COLOUR = record_of(zq_colour={"type": "string", "enum": ["mauve", "teal"]}, sure={"type": "boolean"})


def ask(model, text):
    request = Request("test", "You are helpful.", text, COLOUR, expected_output=10)
    return model.map(lambda one: model.ask(one, lambda reply: read_json(reply, dict)), [request])[0]


def test_the_reply_follows_a_schema_that_the_prompt_never_mentions(tmp_path):
    answer = ask(llm.open_llm(SMALL, llm.LLMSettings(), tmp_path), "Tell me a story.")
    assert answer["zq_colour"] in ("mauve", "teal") and isinstance(answer["sure"], bool)
    assert (llm.usage(tmp_path)[SMALL].calls, llm.usage(tmp_path)[SMALL].cost) == (1, 0)


def test_a_prompt_beyond_the_context_is_refused_not_cut(tmp_path):
    with pytest.raises(NoAnswer, match="context overflow"):
        ask(llm.open_llm(SMALL, llm.LLMSettings(), tmp_path), "word " * 9000)


def test_a_reply_cut_short_is_a_failure(tmp_path):
    model = llm.open_llm(SMALL, llm.LLMSettings(max_output_tokens=3, attempts=1), tmp_path)
    assert llm_detector(model)([chat("I'm Ann.")])[0].failure == "truncated"
