"""Whatever stops a build, the same command finishes it, with the release of an undisturbed run."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from distributed import Client

from pii_trace.config import load_config
from pii_trace.release.verify import verify
from pii_trace.store import open_run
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


@pytest.fixture
def running_cluster(tmp_path):
    """The address of a scheduler and its two workers, started as on other machines: apart from the build."""
    dask, found = str(Path(COMMAND).with_name("dask")), tmp_path / "scheduler.json"
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", found]
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    processes = [
        subprocess.Popen([dask, *role, "--preload", "pii_trace", *options], cwd=tmp_path, stderr=subprocess.DEVNULL)
        for role in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        with Client(scheduler_file=str(found), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_running_cluster_gives_the_same_release_though_it_loses_a_worker(running_cluster, arguments, reference):
    (address, workers), run = running_cluster, Path(arguments[3])
    Path(arguments[5]).write_text(
        f'annotators = ["rules"]\n[run]\nshard_size = 100\nrunner = "dask"\nworkers = 1\ndask_address = "{address}"\n'
    )
    process = start(arguments)
    wait_for(process, run, "private/shards/*/annotated.jsonl")
    workers[0].kill()
    errors = process.stderr.read().decode()
    assert process.wait() == 0, errors
    assert release_bytes(run) == release_bytes(reference / "done")
    assert open_run(run).config.run.workers == 2  # so that the LLMs' limits are split two ways
