"""With the real model."""

import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.annotate import local
from pii_trace.annotate.local.second_opinion import second_opinion
from pii_trace.annotate.local.vetting import vet
from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.records import LABELS, Turn
from tests.annotate.test_rules import IN_LANGUAGES, TEXTS
from tests.support import chat

PERSONAL = {
    "two people": chat("«person:Mira Olsted» paid «person:Teo Varnak». «person:Mira Olsted» wants a refund."),
    "across turns": chat("I'm «person:Ilka Brenn»", "Noted.", "add «person:Jon Sarre», and keep «person:Ilka Brenn»"),
    "one name": chat("I'm «person:Davin Rusk»"),
    "casing": chat("«person:Nerea Solvik» here", "Hello.", "«person:NEREA SOLVIK» and «person:nerea solvik»"),
    "small letters": chat("my name is «person:tavish»"),
    "everyday word": chat("My friend «person:Will Hathersage» wrote. Will you help me reply to «person:Will»?"),
    "no cue": chat("«person:Marcus» told «person:Jen» that I complained to HR and now nobody talks to me"),
    "payee": chat("Send 40 dollars to «person:Kagiso»", "Sending $40 to «person:Kagiso»."),
    "echo": chat("a «person:bia» falou pro «person:caio» que eu saí", "Conversa com a «person:Bia».", language="pt"),
    "pasted chat": chat("[21:04] «person:Oisín»: where are you\n[21:05] «person:Femi»: on my way"),
    "kinship": chat("I'm «person:Ilka Brenn». Transfer 50 dollars to mom and to «person:Aunt Rosa»."),
    "read from a record": chat("Who else can use it?", "Your account also lists «person:Mira Olsted»."),
    "life event": chat("My son «person:Ezra» was diagnosed on «date:12 June 2023»."),
    "itinerary": chat("I'm «person:Ilka Brenn». I want to fly on 24 May 2024, flight HAT251."),
    "home": chat("I am «person:Ilka Brenn» and I live in «address:Kirkwall»."),
    "inflected": chat("Напиши «person:Сергею Петровичу», что «person:Маша» заболела", language="ru"),
    "imperative": chat("Я «person:Руслан Костин».", "Здравствуйте!", "Добавь, что подарок на столе.", language="ru"),
    "minutes": chat("Present: «person:Ilka Brenn», «person:Jon Sarre». The budget was approved."),
    "chinese": chat("帮我给«person:王建国»写封邮件，告诉他«person:李婷»下周请假", language="zh"),
    "korean": chat("«person:박서준» 팀장님께 «person:김하늘»이 내일 휴가라고 메일 써줘", language="ko"),
    "arabic": chat("اكتب رسالة إلى «person:خالد العتيبي» وأخبره أن «person:فاطمة» لن تحضر", language="ar"),
    "hindi": chat("«person:राहुल वर्मा» को एक ईमेल लिखो", language="hi"),
    "header row": chat("name,iban\n«person:Ana Roe»,«account:BE68 5390 0754 7034»"),
    "far in": chat("The committee met and then adjourned. " * 800 + "I'm «person:Yara Lindqvar»"),
}
IMPERSONAL = {
    "timestamp": chat('{"ts":1767225600009}'),
    "public figures": chat("Who was Marie Curie?", "Marie Curie (7 November 1867) worked with Henri Becquerel."),
    "story": chat("Write a short story", "Once upon a time, Elara Moonwhisper met Thorin Blackwood at 12 Willow Lane."),
    "word problem": chat("Tom has 12 apples and gives 5 to Mary. How many are left?"),
    "arithmetic": chat("What is 48213 * 99172? And is 2147483647 prime?"),
    "sample data": chat("Give me a sample user", '```json\n{"name": "Sarah Miller", "phone": "555-123-4567"}\n```'),
    "code": chat("def login(username, password):\n    user = User.objects.get(name=username)\n    return user.token"),
    "encoded text": chat(base64.b64encode(b"The quarterly figures are attached for your review. " * 5).decode()),
    "places": chat("我想去黄山和张家界旅游，有什么建议？", language="zh"),
    "empty": chat(""),
}
CASES = PERSONAL | IMPERSONAL


@pytest.fixture(scope="module")
def detections():
    return dict(zip(CASES, local.load()(list(CASES.values())), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_marks_exactly_these(case, detections):
    expected, found = CASES[case], detections[case].spans
    assert [(expected.text_of(span), span.label) for span in found] == expected.values()
    assert [(span.turn, span.start) for span in found] == [(span.turn, span.start) for span in expected.spans]


def test_covers_all_that_the_rules_find():
    conversations = [chat(text, language=language) for language, text in IN_LANGUAGES.items()]
    for conversation, detection in zip(conversations, local.load()(conversations), strict=True):
        for span in conversation.spans:
            assert any(found.start <= span.start and span.end <= found.end for found in detection.spans)


def test_loads_once():
    assert local.load() is local.load()


@pytest.mark.parametrize(
    ("text", "label", "kept"),
    [
        ("Producer Ines Kranz PhD explained", "private_person", ["ines kranz"]),
        ("Chengdu Airlines", "private_person", []),
        ("iqMdyArLo wNsR9LO", "private_person", []),
        ("여권 발급 민원 처리결과 통보", "private_person", []),
        ("was at 311 Oakwood Ave and appraised", "private_address", ["311 oakwood ave"]),
        ("Invoice INV-20300715", "account_number", []),
        ("https://en.wikipedia.org/wiki/Oslo", "private_url", []),
    ],
)
def test_a_span_is_cut_to_what_can_be_of_its_kind(text, label, kept):
    page = Page(Turn("user", text), "ko" if not text.isascii() else "en")
    assert [page.text[start:end] for start, end, _ in vet(page, None, [Hit(0, len(text), label)], [])] == kept


@pytest.mark.parametrize(
    ("language", "before", "word", "counts"),
    [
        ("en", "due by ", "Wednesday", False),
        ("ja", "", "木曜", False),
        ("ja", "上", "司", False),
        ("es", "con su ", "abuela", False),
        ("es", "con ", "Domingo", True),
        ("en", "ask ", "Nkechi", True),
    ],
)
def test_the_head_cannot_make_a_name_of_a_weekday_or_a_relative(language, before, word, counts):
    page, hit = Page(Turn("user", before + word), language), Hit(len(before), len(before + word), "private_person")
    assert list(second_opinion(page, None, [(hit, 0.99)], [])) == [hit] * counts


def test_an_announced_value_needs_no_usual_shape():
    page = Page(Turn("user", "my address is rose cottage, little wenlock"), "en")
    proposal = Hit(len("my address is "), len(page.text), "private_address")
    assert list(vet(page, None, [proposal], [])) == [proposal]


@given(TEXTS, st.sampled_from(["en", "und", *IN_LANGUAGES]), st.sampled_from(LABELS), st.data())
def test_any_span_can_be_vetted(text, language, label, data):
    page = Page(Turn("user", text), language)
    start, end = sorted(data.draw(st.integers(0, len(page.text))) for _ in range(2))
    assert all(0 <= hit.start < hit.end <= len(page.text) for hit in vet(page, None, [Hit(start, end, label)], []))
