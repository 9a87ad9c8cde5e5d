from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from multiprocessing import get_context

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.errors import PiiTraceError
from pii_trace.outcomes import Draft, Edits
from pii_trace.records import Value
from pii_trace.review.decisions import ConflictError, Decision, load_decisions
from pii_trace.store import Run
from tests.support import chat

FLAG = (("audit_flag", "Berg"),)


def empty_run(folder):
    (folder / "private").mkdir()
    return Run(folder)


@pytest.fixture
def run(tmp_path):
    return empty_run(tmp_path)


def add(run, key, action, text="", label=None, settles=FLAG):
    decisions = load_decisions(run)
    decisions.add(Decision(key, action, "ann", text, label, settles), decisions.version_of(key))
    return load_decisions(run)


def test_no_decisions(run):
    decisions = load_decisions(run)
    assert (decisions.version, decisions.edits_for("a")) == (0, Edits())


def test_a_decision_is_saved_with_who_and_when(run):
    [entry] = add(run, "a", "drop").entries
    assert (entry.who, entry.version) == ("ann", 1)
    assert datetime.fromisoformat(entry.when).tzinfo == UTC


def test_the_later_word_on_a_text_counts(run):
    add(run, "a", "mark", "Berg", "private_address")
    assert add(run, "a", "mark", "Berg", "private_person").edits_for("a").marked == (Value("Berg", "private_person"),)
    assert add(run, "a", "harmless", "Berg").edits_for("a") == Edits(harmless=("Berg",))
    assert add(run, "a", "mark", "Berg", "secret").edits_for("a") == Edits(marked=(Value("Berg", "secret"),))


@pytest.mark.parametrize("marked", ["Berg", "ANN BERG"])
def test_harmless_everywhere_reaches_all_records_but_those_that_marked_the_text(run, marked):
    add(run, "marked", "mark", marked, "private_person")
    decisions = add(run, "a", "harmless-everywhere", "Berg")
    assert decisions.edits_on(Draft("other", chat("Berg"))).harmless == ("Berg",)
    assert decisions.edits_on(Draft("marked", chat("Berg"))).harmless == ()
    assert add(run, "a", "undo").edits_on(Draft("other", chat("Berg"))) == Edits()


@pytest.mark.parametrize("action", ["mark", "harmless", "harmless-everywhere", "regenerate", "pull-back", "drop"])
def test_an_approval_lapses_with_any_later_edit_and_returns_with_its_undo(run, action):
    assert add(run, "a", "approve").edits_for("a").approved
    assert not add(run, "a", action, "x", "secret").edits_for("a").approved
    assert add(run, "a", "undo").edits_for("a") == Edits(approved=FLAG)


def test_approvals_add_up(run):
    add(run, "a", "approve", settles=(("annotation_failed", ""),))
    assert add(run, "a", "approve").edits_for("a").approved == (("annotation_failed", ""), *FLAG)


def test_the_slower_of_two_reviewers_is_refused(run):
    first, second = load_decisions(run), load_decisions(run)
    first.add(Decision("a", "drop", "ann"), 0)
    with pytest.raises(ConflictError):
        second.add(Decision("a", "approve", "bo"), 0)
    second.add(Decision("b", "approve", "bo"), 0)
    assert [(entry.key, entry.action) for entry in load_decisions(run).entries] == [("a", "drop"), ("b", "approve")]


def test_processes_that_write_at_once_lose_nothing(run):
    keys = [str(number) for number in range(40)]
    with ProcessPoolExecutor(4, get_context("fork")) as pool:
        saves = [pool.submit(load_decisions(run).add, Decision(key, "drop", "ann"), 0) for key in keys * 2]
        conflicts = sum(isinstance(save.exception(), ConflictError) for save in saves)
    assert conflicts == len(keys)
    assert sorted(entry.key for entry in load_decisions(run).entries) == sorted(keys)


def test_a_line_torn_by_a_crash_is_ignored_and_written_over(run):
    path = add(run, "a", "drop").path
    path.write_bytes(path.read_bytes() + b'{"key":"b","act')
    assert load_decisions(run).version == 1
    assert [entry.key for entry in add(run, "c", "drop").entries] == ["a", "c"]


def test_a_damaged_line_stops_the_reader_without_quoting_it(run):
    (run.private / "decisions.jsonl").write_text('{"text": "Ann Berg"}\n')
    with pytest.raises(PiiTraceError, match="Line 1 ") as caught:
        load_decisions(run)
    assert "Berg" not in str(caught.value)


ACTIONS = st.sampled_from(["mark", "harmless", "harmless-everywhere", "regenerate", "approve", "pull-back", "drop"])


@given(st.lists(st.tuples(st.sampled_from("ab"), ACTIONS, st.sampled_from(["x", "y\n\u2028"])), min_size=1, max_size=4))
def test_undo_restores_every_record(tmp_path_factory, steps):
    run = empty_run(tmp_path_factory.mktemp("run"))
    for key, action, text in steps:
        before = load_decisions(run)
        add(run, key, action, text, "secret")
    after = add(run, key, "undo")
    drafts = [Draft(key, chat("x")) for key in "abc"]
    assert list(map(after.edits_on, drafts)) == list(map(before.edits_on, drafts))
