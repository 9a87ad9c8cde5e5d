import gzip
import io
import json
import tarfile
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pii_trace.errors import UsageError
from pii_trace.files import to_json
from tests.readers.support import SAMPLES, Reading, jsonl, zipped

EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())
TEXT_SAMPLES = [name for name in EXPECTED if not name.endswith((".zip", ".parquet"))]


def assert_as_expected(reading, name):
    found = [
        {
            "id": None if conversation.id.startswith("conversation-") else conversation.id,
            "turns": [{"role": turn.role, "text": turn.text} for turn in conversation.turns],
        }
        for conversation in reading.conversations
    ]
    assert sorted(found, key=str) == sorted(EXPECTED[name]["conversations"], key=str)
    assert reading.tally.skipped == Counter(EXPECTED[name]["skipped"])
    assert list(reading.tally.formats) == [EXPECTED[name]["format"]]


def tarred(name, content):
    buffer, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


PACKINGS = {
    "as it is": lambda name, content: content,
    "gzip": lambda name, content: gzip.compress(content),
    "zip": lambda name, content: zipped({f"x/{name}": content, f"__MACOSX/x/._{name}": b"\0\5\26\7"}),
    "zip in a zip": lambda name, content: zipped({"User Online Activity/a.zip": zipped({name: content})}),
    "tar": tarred,
}
SAVINGS = {
    "BOM": lambda content: b"\xef\xbb\xbf" + content,
    "CRLF": lambda content: content.replace(b"\n", b"\r\n"),
    "CR": lambda content: content.replace(b"\n", b"\r"),
    "blank lines": lambda content: b"\n \n" + content + b"\n\n",
    "no final newline": bytes.rstrip,
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("name", EXPECTED)
def test_sample_is_known_by_its_content(reading, name, packing):
    assert_as_expected(reading(PACKINGS[packing](name, (SAMPLES / name).read_bytes())), name)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXT_SAMPLES)
def test_sample_reads_the_same_however_it_is_saved(reading, name, saving):
    clean = (SAMPLES / name).read_text("utf-8-sig").encode()
    assert_as_expected(reading(SAVINGS[saving](clean)), name)


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".json")])
def test_an_array_may_come_as_lines_or_in_an_envelope(reading, name):
    records = json.loads((SAMPLES / name).read_bytes())
    assert_as_expected(reading(jsonl(*records)), name)
    assert_as_expected(reading(json.dumps({"data": records}, indent=2)), name)
    assert_as_expected(reading("\n".join(json.dumps(record, indent=0) for record in records)), name)


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith((".json", ".zip", ".parquet"))])
@pytest.mark.parametrize("share", [0.3, 0.6, 0.99])
def test_a_truncated_file_is_refused(reading, name, share):
    content = (SAMPLES / name).read_bytes()
    with pytest.raises(UsageError, match=r"cut.short"):
        reading(content[: int(len(content) * share)])


def test_a_folder_is_the_sum_of_its_files():
    reading = Reading(SAMPLES)
    assert len(reading.said) == sum(len(sample["conversations"]) for sample in EXPECTED.values())
    assert [name.endswith("expected.json") for name in reading.tally.unread_names] == [True]


def places(value):
    for key, inner in enumerate(value) if isinstance(value, list) else value.items() if isinstance(value, dict) else ():
        yield value, key
        yield from places(inner)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.data())
def test_a_wrong_value_anywhere_never_crashes(reading, data):
    name = data.draw(st.sampled_from([name for name in TEXT_SAMPLES if name not in ("messages.csv", "openai.jsonl")]))
    text = (SAMPLES / name).read_text("utf-8")
    records = json.loads(text) if name.endswith(".json") else [json.loads(line) for line in text.split("\n") if line]
    spots = list(places(records))
    holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    holder[key] = data.draw(st.sampled_from([None, 7, True, "", "x\ud83d", [], [None], [[1]], {}, {"type": []}]))
    try:
        conversations = reading(records, all_roles=data.draw(st.booleans())).conversations
    except UsageError:
        return
    assert all(json.loads(to_json(conversation))["turns"] for conversation in conversations)
