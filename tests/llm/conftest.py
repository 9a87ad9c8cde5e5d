import os

import pytest

from pii_trace import llm
from pii_trace.llm import batches, line
from tests.llm.stand_in import StandIn


@pytest.fixture(autouse=True)
def quick_and_keyless(monkeypatch):
    for variable in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_", "PII_TRACE_API"))]:
        monkeypatch.delenv(variable)
    monkeypatch.setattr(line, "FIRST_DELAY", 0.001)
    monkeypatch.setattr(batches, "QUIET_SECONDS", 0.02)
    monkeypatch.setattr(batches, "FIRST_POLL", 0.01)


@pytest.fixture
def server():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture(params=["openai:gpt-5.4-mini", "anthropic:claude-haiku-4-5"])
def name(request):
    return request.param


@pytest.fixture
def model(server, tmp_path):
    """Open a model on the stand-in. Each call is a fresh start on the same run folder, as after a restart."""

    def open_again(name="openai:gpt-5.4-mini", **settings):
        return llm.LLM(name, llm.LLMSettings(base_url=server.url, **settings), tmp_path, share=1)

    return open_again
