import shutil

import pytest

from pii_trace.errors import UsageError
from pii_trace.readers import read
from pii_trace.readers.convert import convert
from tests.readers.support import SAMPLES, Reading
from tests.runs import command


def test_convert_says_what_it_found_and_writes_private_records(tmp_path):
    out = tmp_path / "new" / "records.jsonl"
    done = command("convert", SAMPLES / "openai.jsonl", "--out", out)
    assert done.returncode == 0
    for fact in ("Format: openai", "Conversations: 3", "Turns: 6", "2 system", "1 malformed", "openai.jsonl, line 4"):
        assert fact in done.stdout
    assert out.stat().st_mode & 0o777 == 0o600


def test_records_read_back_the_same(tmp_path):
    convert([SAMPLES], tmp_path / "records.jsonl")
    assert Reading(tmp_path / "records.jsonl").conversations == Reading(SAMPLES).conversations


def test_options_come_from_the_command_line_and_the_config(tmp_path):
    (tmp_path / "a.csv").write_text("ticket,role,text\n1,system,Open\n1,Kunde,Hi\n")
    (tmp_path / "a.toml").write_text('[input]\nconversation_column = "ticket"\n')
    arguments = ("--config", "a.toml", "--user-role", "kunde", "--all-roles")
    assert command("convert", "a.csv", "--out", "out.jsonl", *arguments, cwd=tmp_path).returncode == 0
    assert Reading(tmp_path / "out.jsonl").said == [["system: Open", "user: Hi"]]


def test_the_output_never_replaces_an_input_or_a_folder(tmp_path):
    source = tmp_path / "in" / "a.jsonl"
    source.parent.mkdir()
    shutil.copy(SAMPLES / "openai.jsonl", source)
    (tmp_path / "link").symlink_to(source)
    for inputs, out in ((source, source), (source.parent, source), (source, tmp_path / "link"), (source, tmp_path)):
        with pytest.raises(UsageError, match=r"one of the inputs|is a folder"):
            convert([inputs], out)
    assert source.read_bytes() == (SAMPLES / "openai.jsonl").read_bytes()


def test_a_failure_midway_leaves_the_old_output(tmp_path):
    (tmp_path / "cut.json").write_bytes((SAMPLES / "claude.json").read_bytes()[:-5])
    (tmp_path / "out.jsonl").write_text("old")
    with pytest.raises(UsageError, match="cut short"):
        convert([tmp_path / "cut.json"], tmp_path / "out.jsonl")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut.json", "out.jsonl"]
    assert (tmp_path / "out.jsonl").read_text() == "old"


def test_paths_may_be_text_and_need_no_list(tmp_path):
    assert convert(str(SAMPLES / "openai.jsonl"), str(tmp_path / "records.jsonl")).conversations == 3
    assert len(list(read(str(tmp_path / "records.jsonl")))) == 3


@pytest.mark.parametrize(
    ("out", "cause"), [("-", "standard output"), ("/dev/stdout", "standard output"), ("a.parquet", "JSON Lines")]
)
def test_a_name_that_asks_for_another_output_leaves_no_file(tmp_path, monkeypatch, out, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=cause):
        convert(SAMPLES / "openai.jsonl", out)
    assert not list(tmp_path.iterdir())
