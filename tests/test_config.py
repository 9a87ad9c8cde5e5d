import pytest

from pii_trace.config import load_config
from pii_trace.errors import UsageError
from pii_trace.resources import bundled
from pii_trace.schema_files import schema_files


def test_a_key_in_the_environment_turns_nothing_on(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    assert load_config().models == ["local"]


def test_llm_takes_every_role_and_annotators_override_it():
    config = load_config(llm="openai:m")
    assert (config.annotators, config.paraphraser, config.audited_by) == (("local", "openai:m"), "openai:m", "openai:m")
    assert load_config(llm="openai:m", overrides={"annotators": ["rules"]}).models == ["rules", "openai:m"]


def test_options_add_to_the_tables_of_a_file_saved_on_windows(tmp_path):
    (tmp_path / "c.toml").write_bytes(b"\xef\xbb\xbf[llm]\r\nconcurrency = 3\r\n")
    config = load_config(tmp_path / "c.toml", overrides={"llm": {"max_cost": 2}})
    assert (config.llm.concurrency, config.llm.max_cost) == (3, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("anotators = []", "anotators: there is no such setting"),
        ('annotators = ["regex"]', "'regex' is unknown"),
        ('paraphraser = "local"', "'local' is no LLM"),
        ("[audit]\nshare = 5", "audit.share"),
        ("limit = ", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_config(tmp_path / "c.toml")


def test_the_schemas_are_current():
    stored = {path.name: path.read_text("utf-8") for path in bundled("schemas").glob("*.json")}
    assert stored == schema_files(), "run `make schemas`"
