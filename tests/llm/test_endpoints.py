"""The announced host is the real one, and a key goes only where it belongs."""

import tomllib
from pathlib import Path

import pytest
from pydantic import ValidationError

from pii_trace import llm
from pii_trace.config import Config
from pii_trace.errors import UsageError
from tests.llm.stand_in import StandIn

CONFIGS = [Path(__file__).parents[2] / "configs" / f"{name}.toml" for name in ("hosted", "ollama", "vllm")]


@pytest.fixture
def vendor(name, monkeypatch):
    prefix = name.partition(":")[0].upper()
    monkeypatch.setenv(f"{prefix}_API_KEY", "hosted-key")
    return prefix


def sent(server):
    return str([call.headers for call in server.calls])


def test_a_server_of_ones_own_gets_nothing_of_the_vendor_account(server, name, vendor, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "hosted-org")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "hosted-token")
    monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "Authorization: Bearer hosted-other\nX-Gateway: hosted-gateway")
    llm.preflight([name], llm.LLMSettings(base_url=server.url))
    assert server.calls and "hosted" not in sent(server)


def test_the_vendor_key_goes_to_such_a_server_when_named(server, name, vendor):
    llm.preflight([name], llm.LLMSettings(base_url=server.url, api_key_env=f"{vendor}_API_KEY"))
    assert "hosted-key" in sent(server)


def test_the_sdks_own_variable_is_used_and_announced(server, name, vendor, monkeypatch):
    monkeypatch.setenv(f"{vendor}_BASE_URL", server.url)
    assert llm.hosts(["local", "transformers:m", name], llm.LLMSettings()) == {name: server.host}
    llm.preflight([name], llm.LLMSettings())
    assert "hosted-key" in sent(server)


def test_base_url_wins_over_the_environment_and_its_proxy(server, name, vendor, monkeypatch):
    with StandIn() as other:
        monkeypatch.setenv(f"{vendor}_BASE_URL", other.url)
        monkeypatch.setenv("http_proxy", f"http://{other.host}")
        monkeypatch.setenv("no_proxy", "")
        settings = llm.LLMSettings(base_url=server.url)
        assert llm.hosts([name], settings) == {name: server.host}
        llm.preflight([name], settings)
    assert (len(server.calls), len(other.calls)) == (1, 0)


def test_a_proxy_is_announced_without_its_password(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://me:secret@proxy.test:3128")
    monkeypatch.setenv("no_proxy", "")
    hosts = llm.hosts(["openai:m"], llm.LLMSettings(base_url="https://llm.test/v1"))
    assert hosts == {"openai:m": "llm.test (through the proxy proxy.test)"}


def test_a_misspelt_table_does_not_send_the_text_to_the_vendor(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hosted-key")
    settings = llm.LLMSettings(models={"openai:gpt6-luna": {"base_url": "https://llm.test/v1"}})
    with pytest.raises(UsageError, match="Correct that name"):
        llm.hosts(["openai:gpt-6-luna"], settings)
    assert llm.hosts(["openai:another"], settings).keys() == {"openai:another"}


def test_a_missing_key_is_named_before_any_call(name):
    with pytest.raises(UsageError, match=f"set {name.partition(':')[0].upper()}_API_KEY"):
        llm.hosts([name], llm.LLMSettings())


def test_one_models_settings_survive_the_run_folder():
    settings = llm.LLMSettings(concurrency=64, timeout=5, models={"openai:m": {"concurrency": 16}})
    own = llm.LLMSettings.model_validate_json(settings.model_dump_json()).for_model("openai:m")
    assert (own.concurrency, own.timeout, settings.for_model("openai:other").concurrency) == (16, 5, 64)


@pytest.mark.parametrize(
    "wrong",
    [
        {"base_url": "localhost:11434"},
        {"base_url": "http://localhost:port/v1"},
        {"base_url": "https://me:secret@llm.test/v1"},
        {"api_key_env": "sk-the-key-itself"},
        {"models": {"gpt": {}}},
        {"models": {"openai:m": {"max_cost": 1}}},
        {"max_cost": -1},
        {"input_price": 1},
    ],
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(ValidationError):
        llm.LLMSettings(**wrong)


def test_own_prompts_change_only_their_own_hash(tmp_path):
    with pytest.raises(UsageError, match="holds none of"):
        llm.prompt_hashes(llm.LLMSettings(prompts=tmp_path))
    (tmp_path / "audit.md").write_text("Look hard.")
    bundled, own = llm.prompt_hashes(llm.LLMSettings()), llm.prompt_hashes(llm.LLMSettings(prompts=tmp_path))
    assert [task for task in bundled if bundled[task] != own[task]] == ["audit"]


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.name)
def test_the_example_configs_are_valid_and_name_only_models_in_use(path):
    config = Config.model_validate(tomllib.loads(path.read_text()))
    assert set(config.llm.models) <= {*config.annotators, config.paraphraser, config.auditor}
