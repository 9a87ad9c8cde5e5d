import shutil

import pytest

from pii_trace.review.queue import Queue
from pii_trace.store import Run
from tests.review.runs import held_run, keys_of


@pytest.fixture(scope="package")
def built(tmp_path_factory):
    return held_run(tmp_path_factory.mktemp("review"))


@pytest.fixture
def run(built, tmp_path):
    return Run(shutil.copytree(built.root, tmp_path / "run"))


@pytest.fixture(scope="package")
def key(built):
    return keys_of(built)


@pytest.fixture
def queue(run):
    return Queue(run, "ann")
