"""A run folder of each format version, as that version wrote it. Never regenerate one: add the next beside it."""

import shutil
from pathlib import Path

import pytest

from pii_trace.files import write_lines
from pii_trace.folder import claim
from pii_trace.intake import read_inputs
from pii_trace.refresh import rebuild
from pii_trace.release.verify import verify
from pii_trace.review.listing import Filter
from pii_trace.review.queue import open_queue
from pii_trace.stages import annotate_shard
from pii_trace.store import FORMAT_VERSION, open_run
from tests.runs import released_rows
from tests.support import chat


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    return shutil.copytree(Path(__file__).parent / "stored" / f"format-{request.param}", tmp_path / "stored")


def test_its_release_verifies(stored):
    assert not verify(stored / "run" / "release").problems


def test_its_review_goes_on(stored):
    before, queue = released_rows(stored / "run"), open_queue(stored / "run", who="tester")
    assert len(queue.list(Filter(status="decided")).rows) == 2
    (held,) = queue.list(Filter()).rows
    queue.decide_and_apply([held.id], "drop")
    assert (queue.run.summary().held, queue.run.summary().dropped) == (0, 2)
    assert released_rows(stored / "run") == before


def test_it_takes_more_inputs_and_keeps_its_rows(stored):
    before = released_rows(stored / "run")
    write_lines(stored / "more.jsonl", [chat("Then Zorblat Vint brought it back.")])
    with claim(stored / "run", [stored / "input.jsonl", stored / "more.jsonl"], open_run(stored / "run").config) as run:
        read_inputs(run)
        for shard in run.shards():
            annotate_shard(run, shard)
        summary = rebuild(run, {})
    after = released_rows(stored / "run")
    assert (summary.released, summary.held, summary.dropped, summary.audit.audited) == (3, 1, 1, 3)
    assert {key: after[key] for key in before} == before
    assert "Zorblat" not in str(after)
