import json
from collections import Counter

import pytest

from pii_trace.readers import Tally, read
from tests.readers.support import SAMPLES

EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_reads_as_expected(name):
    tally, expected = Tally(), EXPECTED[name]
    found = [
        {
            "id": None if conversation.id.startswith("conversation-") else conversation.id,
            "turns": [{"role": turn.role, "text": turn.text} for turn in conversation.turns],
        }
        for conversation in read([SAMPLES / name], tally=tally)
    ]
    assert sorted(found, key=str) == sorted(expected["conversations"], key=str)
    assert tally.skipped == Counter(expected["skipped"])
    assert list(tally.formats) == [expected["format"]]
