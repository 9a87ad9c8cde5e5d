import re
import uuid
from importlib import import_module
from ipaddress import ip_address, ip_network

import pytest
from faker.providers.lorem.en_US import Provider
from stdnum import iban, luhn

from pii_trace.values.kinds.ibans import NATIONAL_CHECKS
from tests.values.kinds.support import drawn, many, shape

# The examples of the IBAN registry.
IBANS = [
    "BE68 5390 0754 7034",
    "CZ65 0800 0000 1920 0014 5399",
    "DE89 3704 0044 0532 0130 00",
    "ES91 2100 0418 4502 0005 1332",
    "FI21 1234 5600 0007 85",
    "FR14 2004 1010 0505 0001 3M02 606",
    "GB29 NWBK 6016 1331 9268 19",
    "IT60 X054 2811 1010 0000 0123 456",
    "NL91 ABNA 0417 1643 00",
    "NO93 8601 1117 947",
    "PL61 1090 1014 0000 0712 1981 2874",
    "PT50 0002 0123 1234 5678 9015 4",
]


@pytest.mark.parametrize("source", IBANS)
def test_an_iban_keeps_its_country_grouping_and_checks(source):
    national_check = NATIONAL_CHECKS.get(source[:2], str)
    assert national_check(iban.compact(source)[4:]) == iban.compact(source)[4:]
    for value in many("account", source, count=8):
        assert value[:2] == source[:2] and shape(value) == shape(source) and value[-9:] != source[-9:]
        assert iban.is_valid(value, check_country=True)
        assert national_check(iban.compact(value)[4:]) == iban.compact(value)[4:]


@pytest.mark.parametrize(
    ("source", "brand"), [("4539 1488 0343 6467", "4"), ("378282246310005", "37"), ("6011-1111-1111-1117", "6011")]
)
def test_a_card_keeps_its_brand_and_checksum(source, brand):
    for value in many("account", source):
        assert value.startswith(brand) and shape(value) == shape(source) and luhn.is_valid(re.sub(r"\D", "", value))


def test_masks_and_last_digits_follow_the_card():
    card, masked, starred, tail = drawn("account", "4539 1488 0343 6467", "4539-XXXX-XXXX-6467", "****6467", "6467")
    assert (masked, starred, tail) == (f"{card[:4]}-XXXX-XXXX-{card[-4:]}", f"****{card[-4:]}", card[-4:])


# The examples of python-stdnum.
@pytest.mark.parametrize(
    ("module", "language", "source"),
    [
        ("be.nn", "nl", "85.07.30-033 28"),
        ("br.cpf", "pt", "390.533.447-05"),
        ("cn.ric", "zh", "360426199101010071"),
        ("cz.rc", "cs", "710319/2745"),
        ("de.idnr", "de", "36 574 261 809"),
        ("es.dni", "es", "54362315-K"),
        ("es.nie", "en", "X-2482300W"),
        ("fr.nir", "fr", "2 95 10 99 126 111 93"),
        ("gb.nhs", "en", "943 476 5919"),
        ("gr.amka", "el", "01013099997"),
        ("il.idnr", "he", "03933742-3"),
        ("in_.aadhaar", "hi", "2341 2341 2346"),
        ("it.codicefiscale", "it", "RCCMNL83S18D969H"),
        ("jp.in_", "ja", "6214 9832 0257"),
        ("kr.rrn", "ko", "971013-9019902"),
        ("nl.bsn", "nl", "1112.22.333"),
        ("pl.nip", "pl", "856-734-62-15"),
        ("pl.pesel", "pl", "44051401359"),
        ("ru.inn", "ru", "123456789047"),
        ("th.pin", "th", "3100600445635"),
        ("ua.rntrc", "uk", "1759013776"),
        ("us.ssn", "en", "536-90-4399"),
    ],
)
def test_a_national_id_stays_valid(module, language, source):
    is_valid = import_module(f"stdnum.{module}").is_valid
    assert is_valid(source)
    for value in many("other", source, count=8, language=language):
        assert is_valid(value) and shape(value) == shape(source) and value != source


@pytest.mark.parametrize(
    ("module", "language", "source"),
    [
        ("cn.ric", "zh", "420502199203184420"),
        ("cz.rc", "cs", "905412/1234"),
        ("fr.nir", "fr", "2 85 07 75 123 456 00"),
        ("it.codicefiscale", "en", "RSSMRA85T10A562A"),
        ("pl.pesel", "pl", "90031512340"),
    ],
)
def test_an_id_that_fails_its_check_is_known_by_its_layout(module, language, source):
    is_valid = import_module(f"stdnum.{module}").is_valid
    assert not is_valid(source) and all(map(is_valid, many("other", source, count=8, language=language)))


def test_a_password_of_words_gets_words():
    for value in many("secret", "Marmalade!1947"):
        assert re.fullmatch(r"[A-Z][a-z]{8}!\d{4}", value) and value[:9].lower() in Provider.word_list


def test_the_birth_date_in_an_id_moves_with_the_dates():
    assert drawn("other", "44051401359", language="pl", day_shift=-371)[0].startswith("430509")
    assert drawn("date", "1944-05-14", language="pl", day_shift=-371) == ["1943-05-09"]


@pytest.mark.parametrize(
    ("kind", "source", "expected"),
    [
        ("account", "credit_card_5634230", r"credit_card_[1-9]\d{6}"),
        ("account", "CID-0060481", r"CID-00\d{5}"),
        ("account", "quillon_vey_2396", r"(?!quillon)[a-z]{7}_(?!vey)[a-z]{3}_\d{4}"),
        ("other", "KVB-4821", r"(?!KVB)[A-Z]{3}-\d{4}"),
        ("other", "97:F4:CA:2E:7A:1B", r"[\dA-F][26AE](:[\dA-F]{2}){5}"),
        ("other", "1HGCM82633A004352", r"1HG[A-HJ-NPR-Z\d]{14}"),
        ("secret", "sk-ant-api03-Zx8Kq2Lm9Pw4Rt7Y", r"sk-ant-api03-(?!Zx8)[A-Za-z\d]{16}"),
        ("secret", "AKIAQ4ZX8KQ2LM9PW4RT", r"AKIA(?!Q4ZX)[A-Z\d]{16}"),
        ("secret", "Bearer 9f86d081884c7d659a2f", r"Bearer [\da-f]{20}"),
        ("secret", "my-card-2020", r"(?!my)..-(?!card)....-\d{4}"),
        (
            "secret",
            "-----BEGIN PRIVATE KEY-----\nMIIEvQ+x\n-----END PRIVATE KEY-----",
            r"-+BEGIN PRIVATE KEY-+\n(?!MII).{8}\n-+END.*",
        ),
        ("other", "54.63.139.41, 54.63.139.42", r"(?:(?:192\.0\.2|198\.51\.100|203\.0\.113)\.\d+(?:, |$)){2}"),
        ("other", "Strengths", r"[A-Z](?:[aeiou][a-z]){4}"),
        ("other", "QQ 12 34 56 C", r"[^DFIQUV]{2} \d\d \d\d \d\d [A-D]"),
        ("account", "0583927710101022", r"0[^5]\d{14}"),
        ("secret", "$6$Zx8Kq2Lm", r"\$6\$\w{8}"),
        ("account", "5168 7554 1234 0001", r"51\d\d( \d{4}){3}"),
        ("account", "1Z999AA10123456784", r"1Z\d{3}[A-Z]{2}\d{11}"),
        ("secret", "!!!", r"[#%*+@~]{3}"),
    ],
)
def test_only_what_identifies_nobody_stays(kind, source, expected):
    assert all(re.fullmatch(expected, value) and value != source for value in many(kind, source))


def test_a_uuid_keeps_its_version():
    assert {uuid.UUID(value).version for value in many("other", "f47ac10b-58cc-4372-a567-0e02b2c3d479")} == {4}


@pytest.mark.parametrize(
    ("source", "attempt", "networks"),
    [
        ("54.63.139.41", 0, ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"]),
        ("54.63.139.41", 2, ["198.18.0.0/15"]),
        ("192.168.1.23", 0, ["192.168.0.0/16"]),
        ("2a02:810d::1f", 0, ["2001:db8::/32"]),
    ],
)
def test_ip_addresses_lead_nowhere(source, attempt, networks):
    for value in many("url", source, attempt=attempt):
        assert any(ip_address(value) in ip_network(network) for network in networks)


def test_ip_addresses_keep_their_spelling_and_can_be_realistic():
    plain, port, defanged = drawn("other", "54.63.139.41", "54.63.139.41:8080", "54[.]63[.]139[.]41", realistic=True)
    assert ip_address(plain).is_global and (port, defanged) == (f"{plain}:8080", plain.replace(".", "[.]"))
