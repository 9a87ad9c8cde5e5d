"""What holds for every kind, whatever a detector marked."""

import json
import os
import random
import subprocess
import sys
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled import group_respelled
from pii_trace.forms.scripts import script_of
from pii_trace.values.kinds import same_shape
from tests.values.kinds.support import drawn
from training.chats import SHORT_LABELS

KINDS = st.sampled_from(["phone", "date", "address", "account", "secret", "other", "url"])
LANGUAGES = st.sampled_from(["en", "fr", "pl", "ru", "th", "zh", "ja", "ko", "und"])
WORDS = """0 00 1 5 12 31 44 99 555 1990 2533 12345 2025550164 4111111111111111 1.2.3.4 ::1 ٣٤ １２ ² ½ ⑦
+ - . / : ( ) , ' " | \\ ** xx ... % _ # ° — \u0301 \u200b 🙂 ﬁ ß İ ℡
May Tue st th e ext two oh twelve double Street rue de Apt CA Georgia card sk- BE68 марта ул Ян
年 月 日 平成 元 一 三 十 市 路 東京 년 로 일 이 ถนน มีนาคม राम ሰላም"""
PIECES = [*WORDS.split(), *[" "] * 20, "\n"]
TEXTS = st.one_of(st.text(min_size=1), st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join))


@settings(max_examples=int(os.environ.get("EXAMPLES", 1500)))
@given(KINDS, TEXTS, LANGUAGES, st.integers(0, 5))
def test_any_mark_is_replaced_without_new_structure(kind, text, language, attempt):
    (value,) = drawn(kind, text, language=language, attempt=attempt)
    assert value != text and (fold_word(value) != fold_word(text) or not fold_word(text))
    assert not Counter(c for c in value if c in "\"',|\\\n") - Counter(text)


@settings(max_examples=int(os.environ.get("EXAMPLES", 500)))
@given(KINDS, st.lists(TEXTS, min_size=1, max_size=4, unique=True), LANGUAGES)
def test_grouping_is_a_partition_and_every_form_gets_a_value(kind, texts, language):
    groups = group_respelled(SHORT_LABELS[kind], texts, language)
    assert sorted(text for group in groups for text in group) == sorted(texts)
    assert all(drawn(kind, *texts, language=language))


@settings(max_examples=int(os.environ.get("EXAMPLES", 500)))
@given(KINDS, st.one_of(st.integers(), st.integers(0, 10**11), st.floats(allow_nan=False, allow_infinity=False)))
def test_a_bare_json_number_stays_one(kind, number):
    if kind != "phone" or len(str(number)) != 4:  # see `_replaces`
        assert isinstance(json.loads(drawn(kind, json.dumps(number))[0]), int | float)


@given(st.text(st.characters(categories=["Lo", "Ll"], max_codepoint=0x17FF), min_size=1), st.integers())
def test_same_shape_changes_every_letter(text, seed):
    value = same_shape(text, random.Random(seed))
    assert len(value) == len(text) and all(new != old for new, old in zip(value, text, strict=True))


def test_same_shape_stays_in_the_script():
    for word in ("Ян", "Νίκος", "Արամ", "ნინო", "ሰላም", "முருகன்", "ສົມ", "សុខ", "山田", "たろう", "민준"):
        assert set(map(script_of, same_shape(word, random.Random(0)))) == {script_of(word)}


def test_values_do_not_depend_on_the_hash_seed():
    program = (
        "from tests.values.kinds.support import drawn;"
        "print(drawn('address', '42 Quince Street, San Tarno, CA 93401', 'San Tarno', '42 Quince St'),"
        "drawn('phone', '415-867-5309 x12', '5309'), drawn('date', 'May 5', 'Anna 5 May 1990'),"
        "drawn('account', 'BE68 5390 0754 7034', '7034'))"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1
