from dataclasses import replace

import pytest

from pii_trace.language import is_structured, language_of
from tests.support import chat


@pytest.mark.parametrize(
    ("text", "stated", "language"),
    [
        ("Warum geht das nicht?\n```python\nfor item in items:\n    print(item)\n```", None, "de"),
        ("会員番号は4820-1937です。退会の方法を教えてください。", None, "ja"),
        ("Hi, I'm Davin Rusk", None, "en"),
        ("ok", "pt-BR", "pt"),
        ("Where is the nearest station, please?", "English", "en"),
        ("1234 5678", None, "und"),
    ],
)
def test_language(text, stated, language):
    assert language_of(replace(chat(text), language=stated)) == language


@pytest.mark.parametrize(
    ("text", "structured"),
    [
        ("```sh\nls\n```", True),
        ('{"a": 1}', True),
        ("| a | b |\n|---|---|", True),
        ("name,age,city\nAnn,4,Oslo", True),
        ("Well, yes, I think so.\nThen again, no, perhaps not.", False),
    ],
)
def test_structure(text, structured):
    assert is_structured(chat(text).turns) == structured
