import gzip
from dataclasses import replace

import pytest

from pii_trace.config import Config
from pii_trace.errors import UsageError
from pii_trace.files import to_json, write_lines
from pii_trace.folder import claim
from pii_trace.intake import intake_of, read_inputs
from pii_trace.outcomes import Finding
from pii_trace.stages import annotate_shard
from tests.runs import command, quick_run, release_bytes
from tests.support import chat

LABELS = Config(annotators=("labels",))


@pytest.fixture
def run(tmp_path):
    return quick_run(tmp_path, [chat("I am «person:Mira Olsted»."), chat("Hello.")])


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
    assert "input.jsonl" in refusal(run.root, [moved])


def read(run, *inputs, config=LABELS):
    with claim(run.root, inputs, config) as claimed:
        read_inputs(claimed)
    return intake_of(claimed)


def test_a_file_may_grow_and_a_limit_may_rise(run, tmp_path):
    with (tmp_path / "input.jsonl").open("ab") as file:
        file.writelines(to_json(chat(f"More {number}.")) + b"\n" for number in range(5))
    limited = read(run, tmp_path / "input.jsonl", config=LABELS.model_copy(update={"limit": 4}))
    assert (limited.stored, limited.notes) == (4, ["Reading stopped at the limit of 4 conversations."])
    whole = read(run, tmp_path / "input.jsonl")
    assert (whole.stored, whole.duplicates, whole.duplicate_labels, whole.notes) == (7, 0, {}, [])


def test_a_damaged_addition_can_be_left_out_again(run, tmp_path):
    packed = gzip.compress(b"".join(to_json(chat(f"More {number}.")) + b"\n" for number in range(40_000)))
    (tmp_path / "cut.jsonl.gz").write_bytes(packed[: len(packed) * 3 // 4])
    with pytest.raises(UsageError):
        read(run, tmp_path / "input.jsonl", tmp_path / "cut.jsonl.gz")
    assert len(run.shards()) > 1
    assert (read(run, tmp_path / "input.jsonl").stored, run.shards()) == (2, [0])


def test_annotators_that_never_answered_may_be_changed(run, tmp_path):
    failed = [replace(draft, failures=(Finding("annotation_failed"),)) for draft in run.drafts(0)]
    write_lines(run.path(0, "annotated"), failed)
    with claim(run.root, [tmp_path / "input.jsonl"], Config(annotators=("rules",))) as claimed:
        assert annotate_shard(claimed, 0) == 2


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
