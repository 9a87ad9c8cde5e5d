import pyarrow
import pyarrow.parquet
import pytest

from pii_trace.readers.output import record_line
from pii_trace.records import Conversation, Span, Turn
from tests.readers.support import Reading, jsonl

ANN = {"turn": 0, "start": 2, "end": 5, "label": "private_person"}
RECORD = {"id": "a", "turns": [{"role": "user", "text": "🙂 Ann"}], "spans": [ANN]}


def test_a_record_comes_back_exactly(reading):
    turns = (Turn("system", ""), Turn("tool", " Ann\r\n\u2028"), Turn("user", "Hi "))
    record = Conversation("007", turns, "pt-BR", (Span(1, 1, 4, "private_person", "p"),), True, "g")
    assert reading(record_line(record)).conversations == [record]


@pytest.mark.parametrize(
    "fault",
    [
        {"end": 6},
        {"start": -1},
        {"start": 5},
        {"turn": 1},
        {"turn": -1},
        {"start": 2.5},
        {"start": None},
        {"end": "n/a"},
        {"label": "PER"},
        {"text": "n"},
    ],
)
def test_a_record_with_a_bad_span_is_malformed(reading, fault):
    found = reading(jsonl(RECORD | {"spans": [ANN | fault]}, RECORD))
    assert [each.values()[0].text for each in found.conversations] == ["Ann"]
    assert "line 1: a span" in found.tally.positions[0]


def test_a_lone_surrogate_keeps_the_offsets(reading):
    [found] = reading([RECORD | {"turns": [{"role": "user", "text": "\ud83d Ann"}]}]).conversations
    assert (found.turns[0].text, found.values()[0].text) == ("\ufffd Ann", "Ann")


def test_the_public_layout_joins_on_the_turn_s_number(tmp_path):
    turns = [{"turn": 7, "user": "", "assistant": "Bye Ann"}, {"turn": 3, "user": "🙂 Ann", "assistant": "Hi"}]
    spans = [ANN | {"turn": 3, "source": "user"}, ANN | {"turn": 7, "source": "assistant", "start": 4, "end": 7}]
    table = pyarrow.Table.from_pylist([{"id": "a", "turns": turns, "spans": spans}])
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    found = Reading(tmp_path / "a.parquet")
    assert found.said == [["user: 🙂 Ann", "assistant: Hi", "assistant: Bye Ann"]]
    assert found.conversations[0].spans == (Span(0, 2, 5, "private_person"), Span(2, 4, 7, "private_person"))


def test_a_release_is_read_once_and_a_run_beside_its_input_not_at_all(tmp_path):
    run = tmp_path / "run"
    for folder in ("release/data", "release/pii-trace", "private"):
        (run / folder).mkdir(parents=True)
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist([RECORD]), run / folder / "test-00000.parquet")
    for name in ("release/manifest.json", "private/config.json"):
        (run / name).write_text("{}")
    (tmp_path / "input.jsonl").write_bytes(jsonl(RECORD | {"id": "input"}))
    for path, ids in ((run / "release", ["a"]), (run, ["a"]), (tmp_path, ["input"])):
        found = Reading(path)
        assert ([each.id for each in found.conversations], found.tally.notes()) == (ids, [])
