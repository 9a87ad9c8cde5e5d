"""Which other spellings of a value are found, and which look-alikes are left alone."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pii_trace.forms import fold
from pii_trace.forms.respelled import find_respelled
from pii_trace.records import Value
from training.chats import SHORT_LABELS

CARD = "4539 1488 0343 6467"
HOME = "42 Quince Street, Apt 310, Tarnwick, OH 44101"


def found(kind, value, text, language="en"):
    """The longest hits, as they are written."""
    folded = fold(text)
    hits = {
        folded.source(*hit[:2]) for hit in find_respelled([Value(value, SHORT_LABELS[kind])], folded.text, language)
    }
    outer = [hit for hit in hits if not any(other != hit and other[0] <= hit[0] < hit[1] <= other[1] for other in hits)]
    return [text[start:end] for start, end in sorted(outer)]


@pytest.mark.parametrize(
    ("kind", "value", "language", "text"),
    [
        ("phone", "202-555-0164", "en", "call me on «two oh two, five five five, oh one six four» today"),
        ("phone", "202-555-0164", "en", "it is «two zero two triple five 0164», or «555-0164» in town"),
        ("phone", "2025550164", "en", "ring «+1 (202) 555-0164» or «1-202-555-0164» (or «202.555.0164 x12»)"),
        ("phone", "+44 20 7946 0321", "en", "try «020 7946 0321», «+44 (0)20 7946 0321» or wa.me/«442079460321»"),
        ("phone", "442079460321", "en", "try «020 7946 0321»"),
        ("phone", "202-555-0164", "en", "the number ending in «0164», or ***-***-«0164»"),
        ("phone", "0171 3920042", "de", "unter «+49 171/392 00 42» oder «0049 171 3920042»"),
        ("phone", "06 39 98 12 75", "fr", "au «zéro six trente-neuf quatre-vingt-dix-huit douze soixante-quinze»"),
        ("phone", "+7 916 204-45-67", "ru", "номер «8 (916) 204 45 67» или «+7 916 ***-**-67»"),
        ("phone", "010-2345-6789", "ko", "번호는 «공일공 이삼사오 육칠팔구»입니다. «010-****-6789»로"),
        ("phone", "13812345678", "zh", "手机«幺三八一二三四五六七八»或«138****5678»，尾号«5678»的"),
        ("phone", "+966 50 123 4567", "ar", "رقمي «٠٥٠١٢٣٤٥٦٧» شكرا"),
        ("phone", "09012345678", "ja", "電話は«０９０－１２３４－５６７８»です"),
        ("account", "4111111111111111", "zh", "卡号是«4111 1111 1111 1111»谢谢"),
        ("account", CARD, "en", "the card ending in «6467», my Visa («6467»), ****«6467» and x«6467»"),
        ("account", CARD, "en", '{"last_four": "«6467»", "pan": "«4539 14** **** 6467»"}'),
        ("account", CARD, "de", "die Karte mit den Endziffern «6467»"),
        ("account", CARD, "ja", "«6467»で終わるカード"),
        ("account", "gift_card_5634230", "en", "gift card «5634230», which ends with «4230»"),
        ("account", "DE89 3704 0044 0532 0130 00", "de", "«de89370400440532013000», Konto «532013000»"),
        ("account", "K7QX2M", "en", "that is «K 7 Q X 2 M»"),
        ("other", "900101-1234567", "ko", "«900101-1******» 입니다"),
        ("other", "97:F4:CA:2E:7A:1B", "en", "mac «97-f4-ca-2e-7a-1b» or «97f4.ca2e.7a1b»"),
        ("other", "203.0.113.7", "en", "ip-«203-0-113-7».internal, «203.000.113.007» and «203[.]0[.]113[.]7»"),
        ("other", "203.0.113.71", "en", "it is «two oh three, zero, one one three, seven one»"),
        ("url", "2001:db8::1f", "en", "from «2001:0DB8:0:0:0:0:0:001F»."),
        ("secret", "7194", "en", "it is «seven one nine four». PIN: «7 1 9 4»"),
        ("secret", "sk-proj-Ab3dE9fGh1JkLmN0pQrStUv2", "en", "«sk-proj-Ab3d...tUv2», «Ab3dE9fGh1Jk\nLmN0pQrStUv2»"),
        ("date", "1990-04-12", "en", "«April 12, 1990», «12th of April 1990», «04/12/90», «12.04.1990», «19900412»"),
        ("date", "1990-04-12", "en", "on «Apr 12», «April twelfth», in «April 1990»"),
        ("date", "April 12", "en", "born «1990-04-12»"),
        ("date", "12.03.1990", "ru", "родилась «12 марта 1990» года, в «марте 1990»"),
        ("date", "5 maja 2001", "pl", "ur. «05.05.2001» («5 V 2001»)"),
        ("date", "1990-03-04", "ja", "«平成2年3月4日»生まれ、«3月4日»に"),
        ("date", "1990-03-05", "zh", "生于«一九九〇年三月五日»"),
        ("date", "1990-03-05", "th", "เกิด«5 มีนาคม 2533»ครับ"),
        ("date", "05/03/1990", "vi", "sinh ngày «5 tháng 3 năm 1990»"),
        ("date", "1990-03-05", "he", "נולדתי ב-«5 במרץ 1990»"),
        ("date", "1990-03-05", "ar", "في «٥ آذار ١٩٩٠»"),
        ("address", HOME, "en", "I live at «42 Quince St», on «Quince Street» in «Tarnwick, Ohio». ZIP «44101»"),
        ("address", HOME, "en", "leave it at «apartment 310»"),
        ("address", "Quittenstraße 5, 10115 Berlin", "de", "in der «Quittenstr. 5» in Berlin"),
        ("address", "ul. Pigwowa 6, 50-950 Tarniec", "pl", "przy «ulicy Pigwowej 6», kod «50-950»"),
        ("address", "Kweestraat 12, 1017 GC Amsterdam", "nl", "postcode «1017GC»"),
        ("address", "Kdoulová 12, 602 00 Brno", "cs", "PSČ «60200»"),
        ("address", "Via Giuseppe Cotogna 12", "it", "in «via Cotogna 12»"),
        ("address", "г. Тверь, ул. Айвовая, д. 5", "ru", "живу в «Твери» на «Айвовой улице»"),
        ("date", "15/07/1990", "en", '{"dob":«19900715»}'),
        ("address", "北京市朝阳区青榆路88号", "zh", "我住在«青榆路88号»附近"),
        ("address", "서울특별시 종로구 모과로 60", "ko", "«모과로 60»에 삽니다"),
    ],
)
def test_other_spellings_are_found(kind, value, language, text):
    expected = [part.partition("»")[0] for part in text.split("«")[1:]]
    assert found(kind, value, text.replace("«", "").replace("»", ""), language) == expected


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        ("secret", "1234", "order 51234, $12.34, 12 34 56, steps 1, 2, 3, 4, the card ending in 1234, 1 2 3 4"),
        ("account", CARD, "room 6467, in 6467 days, **6467** points, the card cost $6467 or 6467.50"),
        ("account", "742819", "total 7428.19, or 1742819, or 7428,19 and 74|28|19"),
        ("account", "NOTICE", "it is not ice"),
        ("phone", "202-555-0164", "303-555-0164 and 92025550164000"),
        ("other", "1.11.1.1", "11.1.1.1 and 1.11.1.10 and 1.11.1.1.5"),
        ("date", "1990-04-12", "in 1990, in April, on 12 April 1991, April 21, 1990, and 4/12 of them"),
        ("date", "03/04/2020", "04/03/2020"),
        ("address", HOME, "42 people eat quince in the street, at apt 4, for $44101"),
        ("address", "12 Main Street, Chicago", "the main reason for 12 flights to Chicago, the main road"),
    ],
)
def test_look_alikes_are_left(kind, value, text):
    assert found(kind, value, text) == []


@given(st.sampled_from(["phone", "account", "secret", "other", "date", "address", "url"]), st.text(), st.text())
def test_hits_lie_in_the_text_whatever_the_value(kind, value, around):
    text = fold(f"{around} {value} {around}").text
    for start, end, _ in find_respelled([Value(value, SHORT_LABELS[kind])], text, "en"):
        assert 0 <= start < end <= len(text)


@pytest.mark.parametrize("kind", ["secret", "address"])
def test_a_huge_value_is_safe_to_look_for(kind):
    blob = "".join(random.Random(0).choices("abcdefgh", k=150_000))
    wrapped = "\n".join(blob[start : start + 64] for start in range(0, len(blob), 64))
    assert found(kind, blob, f"key: {wrapped} end") == ([wrapped] if kind == "secret" else [])
