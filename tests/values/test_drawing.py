import ast
import csv
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from datetime import date
from random import Random

import pytest
from faker import Faker
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.annotate.spread import spread
from pii_trace.entities import forms_agree, link
from pii_trace.forms import find_forms
from pii_trace.forms.han import simplified, traditional
from pii_trace.forms.inflection import inflect_name
from pii_trace.forms.lexicon import gender_of, is_popular
from pii_trace.forms.scripts import script_of
from pii_trace.records import LABELS, Conversation, Span, Turn
from pii_trace.template import fill, make_template
from pii_trace.values import draw_values, drawing
from pii_trace.values.cast import Cast
from tests.forms.marks import drawn, linked, rewritten
from tests.support import chat

WOMEN = {
    "en": "Laura Olsted", "de": "Sabine Krüger", "fr": "Hélène Lefèvre", "it": "Giulia Ferrari", "es": "Lucía Ortega",
    "pt": "Beatriz Almeida", "nl": "Sanne de Vries", "pl": "Anna Zalewska", "cs": "Lenka Hájková", "vi": "Lê Thị Hương",
    "ru": "Анна Цуканова", "uk": "Олена Гнатюк", "el": "Μαρία Παπαδάκη", "he": "רחל כהן", "ar": "فاطمة الخطيب",
    "hi": "नेहा शर्मा", "bn": "নাসরিন চৌধুরী", "th": "ศิริพร ใจดี", "zh": "王 秀英", "ja": "田中 花子", "ko": "김 서연",
}  # fmt: skip
SEEDS = range(5)


def assert_sound(conversation, values):
    """What must hold of any draw."""
    entities = defaultdict(list)
    for span, value in zip(conversation.spans, values, strict=True):
        entities[span.label, span.entity_id].append(value)
    assert all(forms_agree(label, texts, conversation.language) for (label, _), texts in entities.items())
    assert sum(len(set(texts)) for texts in entities.values()) == len(set(values))
    assert {value.text for value in conversation.values()}.isdisjoint(values)
    assert not find_forms(conversation.values(), [Turn("user", value) for value in values], conversation.language)


def test_each_entity_keeps_its_value_across_turns():
    ilka, jon, again = drawn("I'm «person:Ilka Brenn»", "Hello", "add «person:Jon Sarre», and keep Ilka Brenn")
    assert ilka == again and set(ilka.split()).isdisjoint(jon.split())


def test_each_mention_keeps_its_form():
    name, *others = drawn("«person:Nerea Solvik»: NEREA SOLVIK, nerea solvik, Ms Solvik, N. Solvik, Nerea%20Solvik")
    first, last = name.split()
    assert others == [name.upper(), name.lower(), last, f"{first[0]}. {last}", f"{first}%20{last}"]
    assert re.fullmatch("[Ａ-Ｚ][ａ-ｚ]+", *drawn("«person:Ｚｏｅ»"))
    assert re.fullmatch("[a-z]+", *drawn("my name is «person:tavish»"))


@pytest.mark.parametrize("seed", SEEDS)
def test_email_handle_and_id_follow_the_name(seed):
    text = "«person:Petra Quandel», «email:petra.quandel@post.test», «person:@pquandel», «account:petra_quandel_3668»"
    name, email, handle, account = drawn(text, seed=seed)
    first, last = name.lower().split()
    assert re.fullmatch(rf"{first}\.{last}@(\w+\.)?example\.(com|org|net)", email)
    assert handle == f"@{first[0]}{last}"
    assert re.fullmatch(rf"{first}_{last}_(?!3668)\d{{4}}", account)


def test_relatives_still_share_a_surname_and_colleagues_a_domain():
    anna, jon, first, second = drawn("«person:Anna Berg», «person:Jon Berg», «email:a@acme.test», «email:bo@acme.test»")
    assert anna.split()[1] == jon.split()[1] and anna != jon
    assert first.split("@")[1] == second.split("@")[1]
    husband, wife = drawn("«person:Иван Цуканов» и «person:Анна Цуканова»", language="ru")
    assert wife.split()[1] == husband.split()[1] + "а"


@pytest.mark.parametrize("language", WOMEN)
def test_script_and_gender_hold(language):
    for seed in SEEDS:
        (name,) = drawn(f"«person:{WOMEN[language]}»", language=language, seed=seed)
        given_name = name.split()[-1 if language in ("vi", "zh", "ja", "ko") else 0]
        assert script_of(name) == script_of(WOMEN[language])
        assert gender_of(given_name, language) == "f"
        assert set(name.split()) & set(WOMEN[language].split()) <= {"Thị"}


@pytest.mark.parametrize(("language", "name"), [("ka", "ნინო ბერიძე"), ("am", "አበበ በቀለ"), ("sw", "Juma Mwangi")])
def test_other_languages_keep_their_script(language, name):
    (value,) = drawn(f"«person:{name}»", language=language)
    assert {script_of(word) for word in value.split()} == {script_of(name)}
    assert set(value.split()).isdisjoint(name.split())


@pytest.mark.parametrize(
    ("language", "text", "case"),
    [
        ("ru", "«person:Анна Цуканова», с Анной Цукановой", "ins"),
        ("ru", "«person:Олег Цуканов», к Олегу Цуканову", "dat"),
        ("uk", "«person:Олена Гнатюк», для Олени Гнатюк", "gen"),
        ("pl", "«person:Marek Zalewski», z Markiem Zalewskim", "ins"),
        ("cs", "«person:Petr Hájek», pane Petře Hájku", "voc"),
        ("el", "«person:Νίκος Δημόπουλος», του Νίκου Δημοπούλου", "gen"),
    ],
)
def test_case_holds(language, text, case):
    for seed in SEEDS:
        name, inflected = drawn(text, language=language, seed=seed)
        assert name != inflected == inflect_name(name, case, language)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_words_around_a_name_still_fit(seed):
    vowel, consonant = drawn("«person:김민수»가 «person:박지은»을", language="ko", seed=seed)
    assert (ord(vowel[-1]) - ord("가")) % 28 == 0 != (ord(consonant[-1]) - ord("가")) % 28
    assert re.match("d'[AÉEHIOU]", rewritten("d'«person:Anne»", "fr", seed))


def test_a_title_or_a_pronoun_gives_the_gender_of_an_unknown_name():
    for seed in SEEDS:
        names = drawn("Mr «person:Zorv Quandel»", "«person:Yevl Olsted» lost her card", seed=seed)
        assert [gender_of(name.split()[0], "en") for name in names] == ["m", "f"]


def test_a_greeting_marked_with_a_name_stays():
    name, greeting = drawn("«person:Femke de Vries»", "«person:Dag Femke»", language="nl")
    assert greeting == f"Dag {name.split()[0]}"


@pytest.mark.parametrize("language", WOMEN)
def test_names_in_separate_fields_stay_two_words(language):
    words = WOMEN[language].split()[:: -1 if language in ("vi", "zh", "ja", "ko") else 1]
    conversation = linked(
        f'"first_name": "«person:{words[0]}»", "last_name": "«person:{words[-1]}»"', language=language
    )
    values = draw_values(conversation, Random(0))
    assert len(set(values)) == 2
    assert_sound(conversation, values)


@pytest.mark.parametrize(
    ("language", "text", "pattern"),
    [
        ("en", "«person:JP» is out", r"[A-Z]{2} is out"),
        ("en", "«person:kvarnak», «email:kervens.varnak@post.test»", r"(\w)(\w+), \1\w+\.\2@.*"),
        ("en", "«url:linkedin.com/in/ilka-brenn»", r"linkedin\.example\.com/in/\w+-\w+"),
        (
            "en",
            '«phone:(415) 867-5309», ending in 5309. {"tel":4158675309}',
            r'\(\d+\) 555-(\d+), ending in \1. \{"tel":\d+\}',
        ),
        ("sv", "«person:Tuva Ekström», «person:Tuvas»", r"(\w+) \w+, \1s"),
        ("ko", "«person:지훈이»가, «person:지훈아»", r"(..)이가, \1아"),
    ],
)
def test_odd_forms(language, text, pattern):
    assert re.fullmatch(pattern, rewritten(text, language))


def test_a_lone_name_is_a_given_name_unless_something_says_otherwise():
    names = drawn("my wife «person:Hope», «person:Amari», maiden name «person:Pemberton», «person:Gonzalez»")
    assert [is_popular(name, "en") for name in names] == [True, True, False, False]
    assert all(is_popular(name, "en") for name in drawn("«person:priyanka», «person:pri»"))


def test_a_romanised_email_follows_the_name():
    for language, text in [
        ("ko", "«person:김민수» «email:minsu.kim@post.test»"),
        ("ar", "«person:أحمد الخطيب» «email:ahmad.khatib@post.test»"),
        ("ru", "«person:Юлия Цуканова» «email:yulia.tsukanova@post.test»"),
    ]:
        name, email = drawn(text, language=language)
        assert forms_agree("private_person", [name, email.split("@")[0]], language)


def test_no_piece_of_a_url_or_an_email_survives():
    text = "«url:https://ib:pw9@brenn.test:8080/users/ilka/tax-notes/a1b2c3d.pdf?token=Zx81kq» "
    text += "«email:sunny88@brennlaw.test»"
    url, email = drawn(text)
    assert re.fullmatch(r"https://\S+@\w+\.example\.\w+:8080/users/\w+/\w+-\w+/\w{7}\.pdf\?token=\w{6}", url)
    assert not re.search("brenn|ilka|tax|notes|a1b2c3d|Zx81kq|pw9|sunny|88", url + email)


def test_realistic_domains_are_not_reserved():
    email, url = drawn("«email:ilka@gmail.com» «url:https://github.com/ilka»", realistic=True)
    assert "example" not in email and "gmail" not in email
    assert url == f"https://github.com/{email.split('@')[0]}"


def test_dates_move_together():
    first, second = map(date.fromisoformat, drawn("«date:1990-03-01» and «date:1990-03-11»"))
    assert (second - first).days == 10 and first != date(1990, 3, 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_structure_still_parses(seed):
    record = '{"name": "«person:Jos\\u00e9 O\'Brien»", "id": «account:2915412», "to": "«address:12 Elm Road\\nLeeds»"}'
    assert list(json.loads(rewritten(record, "de", seed))) == ["name", "id", "to"]
    row = '"«person:Berg, Anna»",«email:anna@post.test»,«address:12 Elm Road»'
    assert len(next(csv.reader([rewritten(row, seed=seed)]))) == 3
    assert rewritten("| «person:Anna | Berg» | «secret:a!b#9» |", seed=seed).count("|") == 4
    ast.parse(rewritten("anna_berg = login('«person:Anna Berg»', «secret:4821»)", "fr", seed))


def test_text_like_a_placeholder_is_left_alone():
    placeholders = " {{person_1}} [PERSON_1] <private_person>"
    assert rewritten("«person:Ilka»" + placeholders).partition(" ")[2] == placeholders[1:]


def test_more_people_than_the_pool_holds():
    conversation = link(
        spread(
            chat(
                ", ".join(f"«person:{chr(0x4E00 + n)}{chr(0x5E00 + n)} {chr(0x6E00 + n)}子»" for n in range(150)),
                language="ja",
            )
        )
    )
    assert_sound(conversation, draw_values(conversation, Random(0)))


def test_a_list_that_uses_every_chinese_syllable():
    fake = Faker("zh_CN")
    fake.seed_instance(0)
    conversation = linked("、".join(f"«person:{fake.unique.name()}»" for _ in range(400)), language="zh")
    values = draw_values(conversation, Random(0))
    assert_sound(conversation, values)
    assert max(map(len, values)) < 6


def test_values_settle_where_few_are_free():
    conversation = linked(", ".join(f"«secret:{pin}»" for pin in Random(0).sample(range(100, 1000), 400)))
    assert_sound(conversation, draw_values(conversation, Random(0)))


def test_the_last_resort_reaches_no_stranger(monkeypatch):
    monkeypatch.setattr(drawing, "ATTEMPTS_IN_FORMAT", 0)
    email, url = drawn("«email:ilka@post.com» «url:https://brenn.com:80/ilka»")
    assert re.fullmatch(r"\w+@\w+\.\w+\.example", email) and re.fullmatch(r"\S+\.example:\d+/\w+", url)


def test_the_birth_date_in_an_id_cannot_be_worked_back():
    assert len({drawn("«other:44051401359»", language="pl", seed=seed)[0][:6] for seed in SEEDS}) > 1


def test_a_name_keeps_the_shape_of_its_characters():
    for seed in SEEDS:
        modern, older = drawn("«person:张国华»，張國華", language="zh", seed=seed)
        assert (modern, older) == (simplified(older), traditional(modern))
    assert traditional("余伟范") == "余偉范"


def test_no_name_comes_near_a_source_name():
    cast = Cast("en", Random(0), ["Kristen", "Katerina"], (), {})
    assert [cast.is_free(name) for name in ("Kristin", "Kate", "Laura")] == [False, False, True]


def test_only_the_generator_decides():
    text = "«person:Анна Цуканова», anna.tsukanova@post.test, «person:Jon Sarre», «url:site.test/jon/notes»"
    script = f"from tests.forms.marks import drawn; print(ascii(drawn({text!a}, language='ru')))"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    output = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert ast.literal_eval(output.stdout) == drawn(text, language="ru") != drawn(text, language="ru", seed=1)


def test_unlinked_spans_are_refused():
    with pytest.raises(ValueError, match="not linked"):
        draw_values(chat("«person:Ann»"), Random(0))
    assert draw_values(linked("nothing"), Random(0)) == []


PIECES = [
    *" ".join(WOMEN.values()).split(),
    *" .,@_-/\n\"'",
    "%20",
    "\\u00e9",
    "\\n",
    "e\u0301",
    "\u200b",
    "A.",
    "Mr ",
    "42",
    "x.test",
]
TEXTS = (
    st.lists(st.one_of(st.text(max_size=5), st.sampled_from(PIECES)), min_size=1, max_size=12).map("".join).filter(bool)
)


@st.composite
def conversations(draw):
    turns = draw(st.lists(TEXTS, min_size=1, max_size=3))
    spans = []
    for _ in range(draw(st.integers(1, 4))):
        turn = draw(st.integers(0, len(turns) - 1))
        start = draw(st.integers(0, len(turns[turn]) - 1))
        end = draw(st.integers(start + 1, len(turns[turn])))
        spans.append(Span(turn, start, end, draw(st.sampled_from([*LABELS, *LABELS[:2] * 4]))))
    language = draw(st.sampled_from([*WOMEN, "und"]))
    return Conversation("c", tuple(Turn("user", text) for text in turns), language, tuple(spans))


@given(conversations())
def test_any_marks_on_any_text(source):
    conversation = link(spread(source))
    covered = {(span.turn, index) for span in conversation.spans for index in range(span.start, span.end)}
    for span in source.spans:
        text = source.turns[span.turn].text
        if not re.search(r"[%\\]", text):  # the letters and digits of an escape are not the value's
            assert all((span.turn, at) in covered for at in range(span.start, span.end) if text[at].isalnum())
    template = make_template(conversation)
    assert fill(template, lambda slot: conversation.values()[slot.mention].text) == (source.turns, conversation.spans)
    values = draw_values(conversation, Random(0))
    turns, spans = fill(template, lambda slot: values[slot.mention])
    assert [turns[span.turn].text[span.start : span.end] for span in spans] == values
    assert_sound(conversation, values)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("language", "text", "pattern"),
    [
        ("en", "«person:Senthilkumar Raman», Senthil Kumar, Senthil", r"(\w+) \w+, \1, \1"),
        ("en", "«person:Kim Min-jun», Mr Kim", r"(\w+) \w+, Mr \1"),
        ("en", "«email:tobias.renner@post.test», Renner", r"(?i)\w+\.(\w+)@\S+, \1"),
        ("en", "«url:https://x.com/ilka_b88», @ilka_b88", r"\S+/(\w+), @\1"),
        ("en", "«url:https://s.test/?to=ib.renn%40post.test» «email:ib.renn@post.test»", r"\S+=(\S+)%40(\S+) \1@\2"),
        ("en", "«phone:+44 7911 123456», «account:07911123456»", r"\+44 (\d+) (\d+), 0\1\2"),
        ("en", "«url:https://ib:Quill2x9@s.test/u/100012345678» Quill2x9 100012345678", r"\S+:(\w+)@\S+/(\d+) \1 \2"),
        ("en", "«url:https://zoom.us/j/91234567890» 912 3456 7890", r"\S+/(\d{3})(\d{4})(\d{4}) \1 \2 \3"),
        ("en", "«secret:postgres://admin:Quill2x9@db.test/prod» Quill2x9", r"\S+:(\w+)@\S+ \1"),
        ("en", "«email:ib88@gmail», «email:bo@post,com» bo@post.com", r"\w+@(?!\w+example)\w+, (\S+),(\w+) \S+\.\2"),
        ("en", "«person:Dagny Thorsrud», «person:THORSRUD/DAGNY MRS»", r"(?i)(\w+) (\w+), \2/\1 MRS"),
        ("en", "«person:MR OKAFOR/EIRIK», Mr Okafor, «person:Jon Okafor»", r"(?i)MR (\w+)/\w+, Mr \1, \w+ \1"),
        ("en", "«url:http://54.63.139.41/a» 54.63.139.41", r"http://([\d.]+)/\w \1"),
        ("ru", "«person:Дмитрий», Димка, Дим", r"(\w+), \1, \1"),
        ("fi", "«person:Jussi», «person:Jussille»", r"(\w+), \1lle"),
        ("bn", "«person:রোকেয়া বেগম», «person:বেগমের»", r"\S+ (\S+), \1ের"),
    ],
)
def test_one_value_in_two_spellings(language, text, pattern, seed):
    assert re.fullmatch(pattern, rewritten(text, language, seed))


def test_a_name_that_was_spelled_out_still_is():
    name, spelled = drawn("«person:Ilka Mazurek», that is M-A-Z-U-R-E-K")
    assert spelled == "-".join(name.split()[1].upper())


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ja", "«person:鳥居美咲»（トリイ ミサキ）"),
        ("ko", "«person:박서준»(Park Seo-joon)"),
        ("ar", "«person:خالد المنصوري» (Khalid Al Mansouri)"),
    ],
)
def test_a_reading_in_brackets_follows_the_name(language, text):
    name, reading = drawn(text, language=language)
    assert script_of(name) != script_of(reading)
    assert forms_agree("private_person", [name, reading], language)


@pytest.mark.parametrize(
    ("language", "text", "gender"),
    [
        ("en", "«person:Anna Berg», «person:Jon Berg», Mr Berg", "f"),
        ("en", "«person:Rajesh Olsted»", "m"),
        ("pl", "«person:Bożena Kruk-Sowa», z Bożeną Kruk-Sową", "f"),
        ("pl", "«person:Marzena Kozieł»", "f"),
    ],
)
def test_gender_holds_against_misleading_signs(language, text, gender):
    assert {gender_of(drawn(text, language=language, seed=seed)[0].split()[0], language) for seed in SEEDS} == {gender}


def test_persian_names_have_persian_letters():
    assert not any(re.search("[يك]", *drawn("«person:زهرا کریمی»", language="fa", seed=seed)) for seed in range(20))


def test_a_domain_inside_a_url_is_reserved_too():
    (url,) = drawn("«url:https://s.test/u/ilka?next=https://www.brennlaw.com/ilka»")
    assert re.fullmatch(r"\S+\?next=https://\w+\.example\.(com|org|net)/\w+", url)
