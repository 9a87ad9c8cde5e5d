import csv
import json
from datetime import datetime

import pyarrow
import pyarrow.parquet
import pytest

from pii_trace.errors import UsageError
from tests.readers.support import SAMPLES, Reading, jsonl, openai

CHAT = ["user: A", "assistant: B", "user: C", "assistant: D"]


def call(minute, texts, output, name="chat"):
    fields = {"type": "GENERATION", "traceId": f"t{minute}", "sessionId": "s", "name": name}
    return fields | {"startTime": f"2026-01-01T10:{minute:02}:00.000Z", "input": openai(*texts), "output": output}


@pytest.mark.parametrize("history", ["ABC", "C"])
def test_calls_are_joined_in_time_order_across_files(tmp_path, history):
    (tmp_path / "1.jsonl").write_bytes(jsonl(call(2, history, "D")))
    (tmp_path / "2.json").write_text(json.dumps({"data": [call(1, "A", "B")], "meta": {}}))
    assert Reading(tmp_path / "1.jsonl", tmp_path / "2.json").said == [CHAT]


def test_side_calls_are_left_out_by_the_words_of_their_name(reading):
    calls = [call(1, "A", "B"), call(2, "X", "Y", "generateTitle"), call(3, "ABC", "D", "entitlement-bot")]
    found = reading(calls)
    assert (found.said, found.tally.left_out) == ([CHAT], {"side_call": 1})
    assert reading(calls, side_calls=["entitlement bot"]).said == [[*CHAT[:2], "user: X", "assistant: Y"]]


def test_steps_that_are_no_model_calls_are_counted(reading):
    run = {"run_type": " LLM", "trace_id": "t", "inputs": openai("C"), "outputs": "D"}
    found = reading([call(1, "A", "B"), call(2, "X", "Y") | {"type": "SPAN"}, run, run | {"run_type": "chain"}])
    assert (found.said, found.tally.left_out) == ([CHAT[:2], CHAT[2:]], {"other_step": 2})


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ({"choices": [{"message": {"role": "assistant", "content": "B"}}, {"message": {"content": "X"}}]}, "B"),
        ([{"type": "reasoning"}, {"type": "message", "role": "assistant", "content": "Bee"}], "Bee"),
        ([{"type": "text", "text": "B"}, {"type": "text", "text": "B2"}], "B\n\nB2"),
        ('"B"', "B"),
        ("[1] is the source", "[1] is the source"),
        ("007", "007"),
        ('{"name": "Ola"}', '{"name": "Ola"}'),
        ('{"role": "assistant", "content": "cut \\ud83d"}', "cut \ufffd"),
    ],
)
def test_shapes_of_output(reading, output, text):
    assert reading([call(1, "A", output)]).said == [["user: A", f"assistant: {text}"]]


def test_messages_that_the_tracer_cut_short_are_not_taken_for_text(reading):
    found = reading([call(1, "A", "B"), call(2, "", "D") | {"input": '[{"role": "user", "content": "A'}])
    assert (found.said, found.tally.skipped) == ([CHAT[:2]], {"malformed": 1})


def test_langfuse_as_csv(tmp_path):
    rows = [row | {"input": json.dumps(row["input"])} for row in (call(2, "ABC", "D"), call(1, "A", "B"))]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    assert Reading(tmp_path / "a.csv").said == [CHAT]


def test_all_roles_keeps_each_system_and_tool_turn_once():
    assert [turn.split(":")[0] for turn in Reading(SAMPLES / "otel.jsonl", all_roles=True).said[0]] == [
        *("system", "user", "tool", "tool", "assistant", "user", "assistant")
    ]
    assert str(Reading(SAMPLES / "langfuse.jsonl", all_roles=True).said).count("system") == 1


def any_value(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(any_value, value))}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": any_value(inner)} for key, inner in value.items()]}}
    return {"stringValue": value}


def otel(attributes):
    span = {"traceId": "t", "spanId": "1", "attributes": any_value(attributes)["kvlistValue"]["values"]}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def test_otel_with_structured_messages_or_none(reading):
    messages = [{"role": "user", "parts": [{"type": "text", "content": "A"}]}]
    assert reading(otel({"gen_ai.input.messages": messages})).said == [["user: A"]]
    with pytest.raises(UsageError, match="content capture"):
        reading(otel({"gen_ai.operation.name": "chat"}))


def test_langsmith_is_keyed_by_thread_not_by_project(tmp_path):
    def serialized(index, text):
        return {"lc": 1, "id": ["langchain", ("HumanMessage", "AIMessage")[index % 2]], "kwargs": {"content": text}}

    def run(minute, thread, texts, answer):
        return {
            "run_type": "llm",
            "session_id": "project",
            "start_time": datetime(2026, 1, 1, 10, minute),
            "extra": json.dumps({"metadata": {"thread_id": thread}}),
            "inputs": json.dumps({"messages": [[serialized(*pair) for pair in enumerate(texts)]]}),
            "outputs": json.dumps({"generations": [[{"text": answer, "message": serialized(1, answer)}]]}),
        }

    runs = [run(2, "one", "ABC", "D"), run(1, "one", "A", "B"), run(3, "two", "A", "B")]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(runs), tmp_path / "runs.parquet")
    assert Reading(tmp_path / "runs.parquet").said == [CHAT, CHAT[:2]]
