"""Whatever stops a build, the same command finishes it, with the release of an undisturbed run."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import time

import psutil
import pytest

from pii_trace.config import load_config
from pii_trace.release.verify import verify
from tests.runs import COMMAND, command, release_bytes, released_rows, seeded_folder, summary_of, write_support_chats

CONVERSATIONS = 600
SETTINGS = 'annotators = ["rules"]\n[run]\nshard_size = 30\nworkers = 2\n'


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """A run folder that has only its secret, and the release that one process makes of it."""
    folder = tmp_path_factory.mktemp("reference")
    write_support_chats(folder / "in.jsonl", CONVERSATIONS)
    (folder / "single.toml").write_text('annotators = ["rules"]\n[run]\nshard_size = 1000\n')
    seeded_folder(folder / "new", [folder / "in.jsonl"], load_config(folder / "single.toml"))
    shutil.copytree(folder / "new", folder / "done")
    result = command("build", folder / "in.jsonl", "--out", folder / "done", "--config", folder / "single.toml")
    assert result.returncode == 0, result.stderr
    assert len(released_rows(folder / "done")) == CONVERSATIONS
    return folder


@pytest.fixture
def arguments(reference, tmp_path):
    shutil.copytree(reference / "new", tmp_path / "run")
    (tmp_path / "config.toml").write_text(SETTINGS)
    return [
        "build",
        str(reference / "in.jsonl"),
        "--out",
        str(tmp_path / "run"),
        "--config",
        str(tmp_path / "config.toml"),
    ]


def start(arguments):
    return psutil.Popen(
        [COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True
    )


def wait_for(process, folder, pattern):
    while not any(folder.glob(pattern)):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def assert_all_end(processes):
    def running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    for _ in range(600):
        if not any(map(running, processes)):
            return
        time.sleep(0.05)
    pytest.fail("a process was left behind")


def assert_finishes(arguments, run, reference):
    result = command(*arguments)
    assert result.returncode == 0, result.stderr
    assert summary_of(run)["read"] == CONVERSATIONS
    assert release_bytes(run) == release_bytes(reference / "done")


def test_kill_9_in_every_stage(arguments, tmp_path, reference):
    run = tmp_path / "run"
    for stage in ("source", "annotated", "outcomes", "sightings", "audits"):
        process = start(arguments)
        wait_for(process, run, f"private/shards/*/{stage}.jsonl")
        children = process.children(recursive=True)
        process.kill()
        process.wait()
        assert_all_end(children)
        if (run / "release").exists():
            assert not verify(run / "release").problems
    assert_finishes(arguments, run, reference)


def test_a_second_build_is_refused_and_ctrl_c_leaves_no_process(arguments, tmp_path, reference):
    process = start(arguments)
    wait_for(process, tmp_path / "run", "private/shards/*/annotated.jsonl")
    process.suspend()
    second = command(*arguments)
    assert (second.returncode, "Another command" in second.stderr) == (2, True)
    children = process.children(recursive=True)
    process.resume()
    os.killpg(process.pid, signal.SIGINT)
    errors = process.stderr.read().decode()
    assert (process.wait(), "same command" in errors, "Traceback" in errors) == (130, True, False)
    assert_all_end(children)
    assert_finishes(arguments, tmp_path / "run", reference)


def test_a_write_that_fails_loses_nothing(arguments, tmp_path, reference):
    process = start(arguments)
    wait_for(process, tmp_path / "run", "private/shards/*/annotated.jsonl")
    process.rlimit(resource.RLIMIT_FSIZE, (4096, 4096))  # to the writer, the same as a full disk
    errors = process.stderr.read().decode()
    assert (process.wait(), "File too large" in errors, "Traceback" in errors) == (1, True, False)
    assert not (tmp_path / "run" / "release").exists()
    assert_finishes(arguments, tmp_path / "run", reference)


def test_dask_gives_the_same_release_though_a_worker_is_killed(arguments, tmp_path, reference):
    (tmp_path / "config.toml").write_text(SETTINGS + 'runner = "dask"\n')
    process = start(arguments)
    wait_for(process, tmp_path / "run", "private/shards/*/annotated.jsonl")
    workers = [child for child in process.children(recursive=True) if "spawn_main" in " ".join(child.cmdline())]
    assert len(workers) == 2
    workers[0].kill()
    errors = process.stderr.read().decode()
    assert process.wait() == 0, errors
    assert release_bytes(tmp_path / "run") == release_bytes(reference / "done")
