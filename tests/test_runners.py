import socket
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from pii_trace import __version__, runners
from pii_trace.config import RunSettings
from pii_trace.errors import PiiTraceError


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(runners, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = RunSettings(runner="dask", dask_address=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(PiiTraceError, match="No Dask scheduler answers"):
            runners.with_cluster_size(settings)


@pytest.mark.parametrize(("hosts", "message"), [([], "no workers"), (["127.0.0.1", "node-2"], "prefect_api_url")])
def test_a_cluster_that_cannot_do_the_work_is_refused(monkeypatch, hosts, message):
    client = SimpleNamespace(scheduler_info=lambda n_workers: {"workers": {host: {"host": host} for host in hosts}})
    monkeypatch.setattr(runners, "_connect", lambda address: nullcontext(client))
    with pytest.raises(PiiTraceError, match=message):
        runners.with_cluster_size(RunSettings(runner="dask", dask_address="unused"))


def test_a_worker_needs_the_same_version_and_the_run_folder(tmp_path):
    assert "cannot read" in runners._problem_here(tmp_path, __version__)
    (tmp_path / "config.json").touch()
    assert runners._problem_here(tmp_path, __version__) is None
    assert "not 0.0.1" in runners._problem_here(tmp_path, "0.0.1")
