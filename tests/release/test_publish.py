import shutil
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _http

from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.release.publish import publish
from pii_trace.release.verify import verify
from pii_trace.review.decisions import Decision, load_decisions
from tests.release.hub import REPOSITORY, TOKEN, running_hub
from tests.release.runs import released_run, unrelated
from tests.runs import command, quick_run, released_rows


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Every test talks to the stand-in, in this process and in the commands that it starts."""
    with running_hub() as hub:
        settings = {
            "HF_ENDPOINT": hub.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_DISABLE_XET": "1",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        # The client has read its settings already.
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(_http, "time", SimpleNamespace(**{**vars(_http.time), "sleep": lambda seconds: None}))
        yield hub


@pytest.fixture
def run(tmp_path):
    return released_run(tmp_path / "run", unrelated(10))


def local_files(run):
    return {path.relative_to(run.release).as_posix(): path.read_bytes() for path in run.release.rglob("*.*")}


def test_the_command_uploads_the_listed_files_privately_in_one_commit(hub, run, tmp_path):
    expected = local_files(run)
    (run.release / "data" / "export.jsonl").write_text("source text")
    result = command("publish", run.root, REPOSITORY)

    assert result.returncode == 0, result.stderr
    assert f"Published privately: {hub.url}/datasets/{REPOSITORY}" in result.stdout
    assert (hub.files, hub.commits, hub.private) == (expected, 1, True)
    for name, content in hub.files.items():
        (tmp_path / "download" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "download" / name).write_bytes(content)
    assert verify(tmp_path / "download").ok


def test_stale_shards_go_in_the_same_commit_and_other_files_stay(hub, run):
    hub.private = True
    hub.files = {"data/train-00001-of-00002.parquet": b"", "pii-trace/test-00000-of-00001.parquet": b"", "NOTES": b""}
    assert len(publish(run.root, REPOSITORY).commit.removed) == 2
    assert (hub.files, hub.commits) == (local_files(run) | {"NOTES": b""}, 1)


def test_a_dry_run_lists_the_files_and_needs_no_token_or_connection(hub, run, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    result = command("publish", run.root, REPOSITORY, "--dry-run")
    assert result.returncode == 0, result.stderr
    assert all(f"Would upload {name} " in result.stdout for name in local_files(run))
    assert hub.requests == []


def test_a_missing_or_wrong_token_is_named(hub, run, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(UsageError, match="Set HF_TOKEN"):
        publish(run.root, REPOSITORY)
    assert hub.requests == []
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    with pytest.raises(UsageError, match=r"401.*token"):
        publish(run.root, REPOSITORY)


@pytest.mark.parametrize("faults", [{"/blob": "hang up"}, {"/blob": 503}, {"/commit/": "hang up"}, {"/commit/": 412}])
def test_an_interrupted_upload_changes_nothing_and_the_same_call_finishes_it(hub, run, faults):
    earlier = {"data/train-00001-of-00002.parquet": b"earlier"}
    hub.private, hub.files, hub.faults = True, dict(earlier), faults
    with pytest.raises(PiiTraceError, match=r"(?i)publish again") as raised:
        publish(run.root, REPOSITORY)
    assert (raised.value.exit_code, hub.files, hub.commits) == (1, earlier, 0)
    hub.faults = {}
    publish(run.root, REPOSITORY)
    assert (hub.files, hub.commits) == (local_files(run), 1)


def test_a_card_that_the_hub_refuses_is_explained(hub, run):
    hub.faults = {"validate-yaml": 400}
    with pytest.raises(UsageError, match=r"refused the card.*Invented fault"):
        publish(run.root, REPOSITORY)


def test_a_public_repository_needs_the_option(hub, run):
    hub.private = False
    with pytest.raises(UsageError, match="already public"):
        publish(run.root, REPOSITORY, allow_unparaphrased=True)
    assert (hub.blobs, hub.commits) == ({}, 0)


def test_unparaphrased_rows_go_public_only_when_allowed(hub, run):
    with pytest.raises(UsageError, match="10 unparaphrased rows"):
        publish(run.root, REPOSITORY, public=True)
    assert hub.requests == []
    assert publish(run.root, REPOSITORY, public=True, allow_unparaphrased=True).commit.public
    assert hub.private is False


def test_a_private_repository_is_never_made_public(hub, tmp_path):
    hub.private = True
    run = released_run(tmp_path / "run", unrelated(3), paraphrased=True)
    assert not publish(run.root, REPOSITORY, public=True).commit.public
    assert (hub.private, hub.commits) == (True, 1)


@pytest.mark.parametrize("purged", [False, True])
@pytest.mark.parametrize(
    ("count", "settings", "expected"),
    [
        (3, {"audit": {"audited": 3, "flagged": 2, "unreviewed": 2}}, "2 unreviewed audit flags"),
        (3, {"realistic_values": True}, "realistic values"),
        (0, {}, "no rows"),
    ],
)
def test_a_run_that_is_not_fit_is_refused_before_any_connection(hub, tmp_path, purged, count, settings, expected):
    run = released_run(tmp_path / "run", unrelated(count), paraphrased=True, **settings)
    if purged:
        shutil.rmtree(run.private)
    with pytest.raises(UsageError, match=expected):
        publish(run.root, REPOSITORY, public=True)
    assert hub.requests == []


def test_wrong_arguments_an_unfinished_build_and_a_changed_file_are_refused(hub, run):
    for name in ("chats", "a/b/c", "acme/my chats"):
        with pytest.raises(UsageError, match="OWNER/NAME"):
            publish(run.root, name)
    with pytest.raises(UsageError, match="not a run folder"):
        publish(run.release, REPOSITORY)
    run.unfinished.touch()
    with pytest.raises(UsageError, match="running or was interrupted"):
        publish(run.root, REPOSITORY)
    run.unfinished.unlink()
    (run.release / "README.md").write_text("edited")
    with pytest.raises(PiiTraceError, match="failed verification"):
        publish(run.root, REPOSITORY)
    assert hub.requests == []


def test_a_purged_run_can_be_published(hub, run):
    shutil.rmtree(run.private)
    publish(run.root, REPOSITORY)
    assert hub.files == local_files(run)
    assert not run.private.exists()


def test_a_decision_that_has_not_reached_the_release_is_applied_first(hub, tmp_path):
    run = quick_run(tmp_path, unrelated(4))
    key = min(released_rows(run.root))
    load_decisions(run).add(Decision(key, "drop", "tester"), if_version=0)
    publish(run.root, REPOSITORY)
    assert key not in released_rows(run.root)
    assert hub.files == local_files(run)
