import pytest

from pii_trace.config import Config
from pii_trace.errors import UsageError
from pii_trace.folder import claim
from tests.runs import command, quick_run, release_bytes
from tests.support import chat

LABELS = Config(annotators=("labels",))


@pytest.fixture
def run(tmp_path):
    return quick_run(tmp_path, [chat("I am «person:Mira Olsted».")])


def refusal(out, inputs, config=LABELS):
    with pytest.raises(UsageError) as error, claim(out, inputs, config):
        pass
    return str(error.value)


@pytest.mark.parametrize(
    "change", [{"annotators": ("rules",)}, {"realistic_values": True}, {"limit": 1}, {"paraphraser": "openai:m"}]
)
def test_other_settings_are_refused(run, tmp_path, change):
    assert next(iter(change)) in refusal(run.root, [tmp_path / "input.jsonl"], LABELS.model_copy(update=change))
    assert not run.unfinished.exists()


def test_a_changed_input_is_refused_and_a_moved_one_is_not(run, tmp_path):
    moved = (tmp_path / "input.jsonl").rename(tmp_path / "moved.jsonl")
    with claim(run.root, [moved], LABELS):
        assert run.unfinished.exists()
    moved.write_text(moved.read_text().replace("Mira", "Nora"))
    assert "moved.jsonl" in refusal(run.root, [moved])


def test_a_folder_in_use_or_with_other_files_is_refused(run, tmp_path):
    inputs = [tmp_path / "input.jsonl"]
    with run.lock():
        assert "Another command" in refusal(run.root, inputs)
    assert "other files" in refusal(tmp_path, inputs)
    assert "within the input" in refusal(tmp_path / "new", [tmp_path])


def test_purge_asks_first_and_keeps_the_release(run, tmp_path):
    release = release_bytes(run.root)
    declined = command("purge", run.root, input="n\n")
    assert "no longer be able to review" in declined.stdout
    assert run.private.exists()

    assert command("purge", run.root, "--yes").returncode == 0
    assert sorted(path.name for path in run.root.iterdir()) == ["release", "report.html", "summary.json"]
    assert release_bytes(run.root) == release
    assert "private folder was removed" in refusal(run.root, [tmp_path / "input.jsonl"])
