import html
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.forms import fold
from pii_trace.forms.escapes import escaped_like, unescape

AWKWARD = [
    "%C3%A9",
    "%20",
    "\\u00e9",
    "\\n",
    "&amp;",
    "&#233;",
    "e\u0301",
    "\u200b",
    "ß",
    "İ",
    "ｶﾞ",
    "\u1112\u1161",
    "%",
    "\\",
]
TEXTS = st.lists(st.one_of(st.text(max_size=4), st.sampled_from(AWKWARD))).map("".join)


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("Ann BERG", "ann berg"),
        ("José Jose\u0301 Łukasz Straße İz", "jose jose lukasz strasse iz"),
        ("ａｎｎ＠ｘ．ｊｐ ４１ ٤١ ४१ ๔๑", "ann@x.jp 41 41 41 41"),
        ("A\u200bn\u00adn 1\u20132", "ann 1-2"),
        ("Jos%C3%A9%20B Jos\\u00e9 Jos&eacute; Jos&#xE9; a%2540b a\\_b", "jose b jose jose jose a@b a_b"),
        ("\u1112\u1161\u11ab ｶﾞ हिन्दी", "한 ガ हिन्दी"),
        ("100% &nothing; %FF \\x", "100% &nothing; %ff \\x"),
    ],
)
def test_folds(text, folded):
    assert fold(text).text == folded


def test_an_escape_and_an_accent_are_taken_whole():
    text = "to Jos%C3%A9 and Rene\u0301!"
    folded = fold(text)
    found = [folded.source(start := folded.text.index(word), start + len(word)) for word in ("jose", "rene")]
    assert [text[start:end] for start, end in found] == ["Jos%C3%A9", "Rene\u0301"]


@given(TEXTS)
def test_each_folded_character_comes_from_its_source(text):
    folded = fold(text)
    previous = (0, 0)
    for index, character in enumerate(folded.text):
        start, end = folded.source(index, index + 1)
        assert previous <= (start, end) and start < end <= len(text)
        assert character in fold(text[start:end]).text
        first, last = folded.covering(start, end)
        assert first <= index < last
        previous = start, end


@pytest.mark.parametrize(
    "escape",
    [quote, lambda text: json.dumps(text)[1:-1], lambda text: text.encode("ascii", "xmlcharrefreplace").decode()],
)
@given(name=st.text(st.characters(categories=["Lu", "Ll", "Lo"]), min_size=1))
def test_a_new_value_is_escaped_as_the_old_one_was(escape, name):
    escaped = escaped_like(escape("José Berg"), f"{name} X")
    assert escaped.isascii() and unescape(escaped) == f"{name} X"


def test_escapes_keep_their_places():
    assert escaped_like("a%40b@c", "x@y@z") == "x%40y@z"


def test_named_entities_stay_named():
    assert html.unescape(escaped := escaped_like("M&uuml;ller", "Böhm")) == "Böhm"
    assert escaped == "B&ouml;hm"
