import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.release.manifest import describe_file
from pii_trace.release.verify import verify
from tests.release.runs import released_run
from tests.runs import command
from tests.support import chat

TRAIN = "data/train-00000-of-00001.parquet"


@pytest.fixture
def release(tmp_path):
    """A copy, with no run beside it."""
    conversations = [
        chat(f"I am «person:Ann Berg», no. {n}.", "Hello «person:Ann Berg».", id=f"c{n}") for n in range(3)
    ]
    run = released_run(tmp_path / "run", conversations, release={"pii_trace_layout": True})
    shutil.move(run.release, tmp_path / "copy")
    shutil.rmtree(run.root)
    return tmp_path / "copy"


def edit_manifest(release, change):
    manifest = json.loads((release / "manifest.json").read_text())
    change(manifest)
    (release / "manifest.json").write_text(json.dumps(manifest))


def rewrite(release, table):
    """Change the data and its hash alike, so that only a look at the rows can tell."""
    pq.write_table(table, release / TRAIN)
    edit_manifest(
        release, lambda manifest: manifest["files"].update({TRAIN: describe_file(release / TRAIN).model_dump()})
    )


def rename_second_mention(rows):
    rows[0]["turns"][1]["text"] = "Hello Tom Voss."
    rows[0]["spans"][1]["text"] = "Tom Voss"


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda rows: rows[0]["spans"][0].update(start=4), "does not cover exactly"),
        (lambda rows: rows[0]["spans"][0].update(turn=9), "does not cover exactly"),
        (lambda rows: rows[0]["spans"].reverse(), "does not cover exactly"),
        (rename_second_mention, "Mentions of one entity differ"),
        (lambda rows: rows[0]["spans"][0].update(label="secret"), "Mentions of one entity differ"),
        (lambda rows: rows[0]["spans"][0].update(label="name"), "label is unknown"),
        (lambda rows: rows[0].update(turns=None), "value is missing"),
        (lambda rows: rows[0].update(id=rows[1]["id"]), "same id"),
        (lambda rows: rows[0].update(paraphrased=True), "statistics differ"),
        (lambda rows: rows[0]["turns"][1].update(text="Howdy Ann Berg."), "PII-TRACE layout differs"),
        (lambda rows: rows.pop(), "sizes of the splits differ"),
    ],
)
def test_damaged_rows_are_found_and_never_quoted(release, damage, expected):
    table = pq.read_table(release / TRAIN)
    rows = table.to_pylist()
    damage(rows)
    rewrite(release, pa.Table.from_pylist(rows, table.schema))
    problems = "\n".join(verify(release).problems)
    assert expected in problems
    assert "Berg" not in problems and "hash" not in problems


def test_another_column_is_refused(release):
    rewrite(release, pq.read_table(release / TRAIN).append_column("source_id", [["a", "b", "c"]]))
    assert "columns are not those of a release" in verify(release).problems[0]


@pytest.mark.parametrize("name", [TRAIN, "README.md", "pii-trace/train-00000-of-00001.parquet"])
def test_a_changed_or_missing_file_is_found(release, name):
    (release / name).write_bytes((release / name).read_bytes()[:-10])
    assert verify(release).problems[0] == f"{name}: The file does not match its hash."
    (release / name).unlink()
    assert verify(release).problems == (f"{name}: The file is missing.",)


def test_unlisted_files_are_reported_but_not_those_of_a_download(release):
    (release / ".gitattributes").touch()
    assert verify(release).ok
    (release / "data" / "export.jsonl").touch()
    result = verify(release)
    assert (result.ok, result.problems, result.unlisted) == (False, (), ("data/export.jsonl",))


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest["files"].update({"../private/secret": {"sha256": "", "bytes": 0}}),
        lambda manifest: manifest.update(format_version=2),
        lambda manifest: manifest.pop("format_version"),
        lambda manifest: manifest.pop("statistics"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(release, change):
    edit_manifest(release, change)
    with pytest.raises(PiiTraceError, match="damaged or of another format version"):
        verify(release)


def test_a_run_folder_is_answered_with_the_path_of_its_release(tmp_path):
    with pytest.raises(UsageError, match="not a release folder"):
        verify(tmp_path)
    with pytest.raises(UsageError, match=f"Pass {tmp_path / 'release'}"):
        verify(released_run(tmp_path, []).root)


def test_the_command_exits_by_the_result(release):
    passed = command("verify", release)
    assert (passed.returncode, passed.stdout) == (0, "OK: 3 files, 3 rows and 6 spans verified.\n")
    (release / "notes.txt").touch()
    failed = command("verify", release)
    assert (failed.returncode, failed.stdout) == (1, "notes.txt: The manifest does not list this file.\n")


def test_a_copy_verifies_under_any_name_and_after_the_finder_has_opened_it(release, monkeypatch):
    monkeypatch.chdir(release.parent)
    (release / "data" / ".DS_Store").touch()
    release.rename("run-T10:30 [é]")
    assert verify("run-T10:30 [é]").ok
