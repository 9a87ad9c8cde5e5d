import gzip
import io
import json
import lzma
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.errors import UsageError
from pii_trace.readers import check, input_files, limits
from pii_trace.readers.json_text import Feed, loads
from tests.readers.support import SAMPLES, Reading, jsonl, openai, zipped

GOOD = jsonl(openai("Hi"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n", "is empty"),
        (b"[]", "is empty"),
        (b"Dear Ola Brek,\nhello", "no known format.*ChatGPT.*ShareGPT"),
        (b'[{"name": "Ola Brek"}]', "no known format.*ChatGPT.*ShareGPT"),
        (b'{"messages": [{"role": "user", "content": "Ola Brek', "line 1.*cut short"),
        (b'[{"messages": Ola Brek}]', "not valid JSON in record 1"),
        (b'{"messages": [{"role": "user", "content": "Ola Br\xe9k"}]}', "not UTF-8"),
        (b'[{"messages": []}]', "holds no conversation"),
        (b"%PDF-1.7\n%\xe2\xe3", "not UTF-8.*ChatGPT"),
        (b"[" * 1_000_000, "nests JSON over"),
        (gzip.compress(GOOD)[:-6], "cut short"),
        (lzma.compress(GOOD), "xz.*Unpack it first"),
        (zipped({"[Content_Types].xml": ""}), "Office file"),
        (zipped({"a.csv": "role,text\nuser,Ola Brek\n"}), "a.csv: no conversation column"),
        (zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped({})})})})}), "nests archives"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_is_one_line_with_the_cause_and_no_text(tmp_path, content, cause):
    (tmp_path / "export").write_bytes(content)
    with pytest.raises(UsageError, match=cause) as caught:
        check([SAMPLES / "claude.json", tmp_path / "export"])
    assert "Ola" not in str(caught.value) and "\n" not in str(caught.value)


def test_paths_that_are_no_input(tmp_path):
    with pytest.raises(UsageError, match="holds no conversation"):
        check([tmp_path])
    with pytest.raises(UsageError, match="does not exist"):
        check([tmp_path / "gone"])
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="is a pipe"):
        check([tmp_path / "pipe"])


def test_a_folder_s_files_come_in_order_and_a_broken_one_stops_the_reading(tmp_path):
    (tmp_path / "a").mkdir()
    for name in ("b.jsonl", "a/z.jsonl", ".hidden.jsonl", "photo.png"):
        (tmp_path / name).write_bytes(GOOD)
    assert input_files([tmp_path]) == [tmp_path / "a/z.jsonl", tmp_path / "b.jsonl"]
    assert [each.id for each in Reading(tmp_path).conversations] == ["conversation-1", "conversation-2"]
    (tmp_path / "c.json").write_bytes(b"[" + GOOD)
    with pytest.raises(UsageError, match=r"c\.json is cut short"):
        Reading(tmp_path)


def test_bad_lines_are_counted_wherever_they_stand(reading):
    bad = b'{"messages": [\n7\n{"messages": [7]}\n' + b'{"a":' * 5000 + b"\n"
    found = reading(bad + GOOD + bad + b'{"role": "user", "content": "stray"}\n' + GOOD.rstrip() + b",\n")
    assert (len(found.said), found.tally.skipped) == (2, {"malformed": 9})


def test_millions_of_characters_are_within_the_limits(reading):
    text = 'é"\\[' * 1_000_000
    assert reading([openai(text)]).conversations[0].turns[0].text == text


def test_a_long_string_reaches_the_parser_in_few_chunks():
    feed = Feed("a", io.StringIO(json.dumps(["x" * 1_000_000])))
    assert len(list(iter(lambda: feed.read(100), b""))) < 100


def test_what_is_past_a_limit(reading, monkeypatch):
    monkeypatch.setattr(limits, "CONVERSATION_CHARACTERS", 10)
    for content in (jsonl(openai("x" * 11)) + GOOD, "chat_id,role,text\n" + "1,user,x\n" * 50 + "2,user,Hi\n"):
        found = reading(content)
        assert (found.said, found.tally.skipped) == ([["user: Hi"]], {"too_long": 1})

    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 200_000)
    assert len(reading([openai("Hi")] * 10_000).said) == 10_000
    for content in (jsonl(openai("x" * 300_000)), [openai("x" * 300_000)]):
        with pytest.raises(UsageError, match="record of over 200,000 characters"):
            reading(content)

    monkeypatch.setattr(limits, "UNPACKED_ALLOWANCE", 1000)
    for pack in (gzip.compress, lambda content: zipped({"a.jsonl": content})):
        with pytest.raises(UsageError, match="unpacks to over"):
            reading(pack(GOOD + b"\n" * 5_000_000))


@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "🙂", "\\", "\\ud83d", '"', "[", "a" * 13])), st.integers(1, 40))
def test_only_lone_surrogates_change_wherever_a_chunk_ends(pieces, size):
    document = json.dumps(["".join(pieces)])
    expected = json.loads(document)[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    feed = Feed("a", io.StringIO(document))
    assert json.loads(b"".join(iter(lambda: feed.read(size), b""))) == loads(document) == [expected]
    assert (feed.depth, feed.in_string) == (0, False)
