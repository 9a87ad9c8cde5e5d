import shutil

from pii_trace.files import stamp
from pii_trace.refresh import refresh
from pii_trace.review.decisions import Decision, load_decisions
from pii_trace.store import Run
from tests.runs import outcomes_by_id, quick_run, release_bytes, text_of
from tests.support import chat


def three_shards(folder):
    chats = [chat("Ask Zorblat Vint.", id="a"), chat("Zorblat Vint left.", id="b"), chat("Nice weather.", id="c")]
    return quick_run(folder, chats, run={"shard_size": 1, "workers": 2})


def test_a_decision_rebuilds_only_the_shards_that_it_touches(tmp_path):
    run = three_shards(tmp_path)
    before = [stamp(run.path(shard, "tally")) for shard in run.shards()]
    load_decisions(run).add(Decision(outcomes_by_id(run)["b"].key, "drop", "tester"), 0)
    assert refresh(run).dropped == 1
    assert [stamp(run.path(shard, "tally")) == before[shard] for shard in run.shards()] == [True, False, True]


def test_workers_give_the_same_release(tmp_path, monkeypatch):
    run = three_shards(tmp_path)
    mark = Decision(outcomes_by_id(run)["a"].key, "mark", "tester", "Zorblat Vint", "private_person")
    load_decisions(run).add(mark, 0)
    copy = Run(shutil.copytree(run.root, tmp_path / "copy"))
    refresh(run)
    monkeypatch.setattr("pii_trace.refresh.RECORDS_WORTH_WORKERS", 0)
    refresh(copy)
    assert "Zorblat" not in text_of(outcomes_by_id(copy)["b"])
    assert release_bytes(copy.root) == release_bytes(run.root)
