import random
import re

import pytest

from pii_trace.values.kinds import Draw, draw_kind
from tests.values.kinds.support import drawn, many


@pytest.mark.parametrize(
    ("language", "source", "layout"),
    [
        (
            "en",
            "«42» «Quince» Street, Apt «4B», «San Tarno», «CA» «93401», USA",
            r"\d\d \w+ Street, Apt \d[A-Z], \w+, [A-Z]{2} \d{5}, USA",
        ),
        ("en", "«9» «Court» Street, «Largo», «Florida»", r"\d \w+ Street, \w+, [\w ]+"),
        ("en", "«350» «5th» Ave, «New York», «NY»", r"\d{3} (1st|2nd|3rd|[46-9]th) Ave, \w+, [A-Z]{2}"),
        ("en", "«41.6856», -«122.9105»", r"4[02]\.\d{4}, -12[13]\.\d{4}"),
        ("en", "«Poland»", r"[A-Z][a-z]+"),
        ("en", "«70» Viale «Flora»", r"\d\d Viale \w+[aiorou]"),
        ("ro", "«Gutuilor» nr. «9», ap. «14»", r"\w+ nr\. \d, ap\. \d\d"),
        ("de", "«Quitten»straße «5», «10115» «Berlin»", r"[A-Z]\w+straße \d, \d{5} \w+"),
        ("fr", "«12» rue de la «Paix», «75002» «Paris»", r"\d\d rue [A-Z]\w+, \d{5} \w+"),
        ("pl", "ul. «Pigwowa» «6», «50-950» «Wrocław»", r"ul\. \w+ \d, \d\d-\d{3} \w+"),
        ("vi", "«12» đường «Lê Lợi», quận «1»", r"\d\d đường \w+ \w+, quận \d"),
        ("ru", "г. «Москва», ул. «Айвовая», д. «5»", r"г\. [А-Я][а-яё]+, ул\. [А-Я][а-яё]+, д\. \d"),
        ("ar", "«١٥» شارع «السفرجل»", r"[٠-٩]{2} شارع [ء-ي]+"),
        ("th", "«99» ถนน«สุขุมวิท» แขวง«พระโขนง»", r"\d\d ถนน[ก-๙]+ แขวง[ก-๙]+"),
        ("zh", "«北京»市«朝阳»区«青榆»路«88»号", r"..市..区..路\d\d号"),
        ("ja", "«東京»都«渋谷»区«神南»«2»丁目", r".{3,4}..区..\d丁目"),
        ("ko", "«서울»특별시 «종로»구 «모과»로 «60», «102»동", r"\w+시 ..구 \w+로 \d\d, \d{3}동"),
        ("id", "Jl. «Melati» No. «12», RT «03»/RW «05», «Bandung»", r"Jl\. \w+ No\. \d\d, RT \d\d/RW \d\d, \w+"),
        ("hu", "«Nádor» utca «12», «Üllői» út «4»", r"\w+ utca \d\d, \w+ út \d"),
        ("tr", "«Gül» Sok. No: «5», «Kadıköy»", r"\w+ Sok\. No: \d, \w+"),
        ("sv", "«Kvitten»vägen «7», lgh «1102»", r"\w+vägen \d, lgh \d{4}"),
        ("fi", "«Kvitteni»tie «7»", r"\w+tie \d"),
        ("fa", "خیابان «ولیعصر»، پلاک «۱۲»", r"خیابان \w+، پلاک [۰-۹]{2}"),
        ("en", "«7» «Christie» Street, Provo «UT»", r"\d \w+(?<!tie) Street, \w+ [A-Z]{2}"),
        ("ka", "«რუსთაველის» «12»", r"[ა-ჰ]{10} \d\d"),
    ],
)
def test_the_layout_stays_and_every_identifying_part_changes(language, source, layout):
    for value in many("address", re.sub("[«»]", "", source), language=language):
        assert re.fullmatch(layout, value)
        for part in re.findall("«(.*?)»", source):
            assert not re.search(rf"(?<![\dA-Za-z]){re.escape(part)}(?![\dA-Za-z])", value)


def test_parts_follow_the_full_address():
    parts = "42 QUINCE ST", "93401", "san tarno", "California"
    full, street, postcode, town, state = drawn("address", "42 Quince Street, San Tarno, California 93401", *parts)
    assert full == f"{street.title()}reet, {town.title()}, {state} {postcode}"
    assert street.isupper() and town.islower()


def test_two_addresses_in_one_town_stay_in_one_town():
    draw = Draw(random.Random(0), "en", day_shift=-371)
    sources = "42 Quince Street, San Tarno", "7 Medlar Road, San Tarno", "7 Medlar Road, San Verro"
    towns = [draw_kind("private_address", [source], draw)[0].split(", ")[1] for source in sources]
    assert towns[0] == towns[1] != towns[2]


def test_a_zip_code_lies_in_its_state():
    starts = {"MT": "59", "IL": "61", "TX": "76", "NY": "12"}
    places = [value.split()[-2:] for value in many("address", "Tarnwick, OH 44101", count=100)]
    assert {code.startswith(starts[state]) for state, code in places if state in starts} == {True}
