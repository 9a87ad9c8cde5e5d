"""Faults to plant in a finished record. They are written with the standard library, apart from the gates' own code."""

import base64
import re
import string
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from random import Random
from typing import NamedTuple
from urllib.parse import quote

from pii_trace.records import Released, ReleasedSpan, Turn, Value

DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
NUMBERS = ("private_phone", "account_number", "other_pii")


class Case(NamedTuple):
    """What the gates are given, and the values that the corpus labelled."""

    record: Released
    drawn: list[str]
    replaced: list[Value]
    labelled: list[Value]


Fault = Callable[[Case, Random], Case | None]  # None when the record has nothing to plant it on


def with_sentence(case: Case, sentence: str, rng: Random) -> Case:
    turns = list(case.record.turns)
    index = rng.randrange(len(turns))
    turns[index] = Turn(turns[index].role, f"{turns[index].text}\n\n{sentence}")
    return case._replace(record=replace(case.record, turns=tuple(turns)))


def with_value(case: Case, index: int, text: str) -> Case:
    """Another value in one span, with every offset right, so that the first gate has nothing to find."""
    old = case.record.spans[index]
    turns, growth = list(case.record.turns), len(text) - len(old.text)
    turn = turns[old.turn]
    turns[old.turn] = Turn(turn.role, turn.text[: old.start] + text + turn.text[old.end :])
    spans = [
        replace(span, start=span.start + growth, end=span.end + growth)
        if span.turn == old.turn and at > index
        else span
        for at, span in enumerate(case.record.spans)
    ]
    spans[index] = replace(old, end=old.end + growth, text=text)
    record = replace(case.record, turns=tuple(turns), spans=tuple(spans))
    return case._replace(record=record, drawn=[span.text for span in spans])


def span_fault(change: Callable[[ReleasedSpan], list[ReleasedSpan]]) -> Fault:
    def plant(case: Case, rng: Random) -> Case:
        spans = list(case.record.spans)
        index = rng.randrange(len(spans))
        spans[index : index + 1] = change(spans[index])
        return case._replace(record=replace(case.record, spans=tuple(spans)))

    return plant


def text_moved(case: Case, rng: Random) -> Case:
    turns, index = list(case.record.turns), rng.choice(case.record.spans).turn
    turns[index] = Turn(turns[index].role, "Well: " + turns[index].text)
    return case._replace(record=replace(case.record, turns=tuple(turns)))


def _mentions(case: Case, rng: Random, fits: Callable[[int, int], bool]) -> tuple[int, int] | None:
    pairs = [(a, b) for a in range(len(case.drawn)) for b in range(a) if fits(a, b)]
    return rng.choice(pairs) if pairs else None


def second_value(case: Case, rng: Random) -> Case | None:
    """One mention of an entity gets a value of its own."""
    spans = case.record.spans
    pair = _mentions(case, rng, lambda a, b: spans[a].entity_id == spans[b].entity_id)
    if not pair:
        return None
    other = "".join(chr(ord(c) ^ 1) if c.isalnum() and chr(ord(c) ^ 1).isalnum() else c for c in spans[pair[0]].text)
    return with_value(case, pair[0], other)


def shared_value(case: Case, rng: Random) -> Case | None:
    """Two entities with nothing in common get one value."""
    spans, words = case.record.spans, [set(re.findall(r"\w{1,3}", value.text.lower())) for value in case.replaced]
    pair = _mentions(
        case,
        rng,
        lambda a, b: (
            spans[a].label == spans[b].label and spans[a].entity_id != spans[b].entity_id and not words[a] & words[b]
        ),
    )
    return pair and with_value(case, pair[0], spans[pair[1]].text)


def second_label(case: Case, rng: Random) -> Case | None:
    spans = list(case.record.spans)
    pair = _mentions(case, rng, lambda a, b: spans[a].entity_id == spans[b].entity_id and spans[a].label != "secret")
    if not pair:
        return None
    spans[pair[0]] = replace(spans[pair[0]], label="secret")
    return case._replace(record=replace(case.record, spans=tuple(spans)))


def not_replaced(case: Case, rng: Random) -> Case:
    """Every mention of one entity keeps its source text."""
    entity = rng.choice(case.record.spans).entity_id
    for index, span in enumerate(case.record.spans):
        if span.entity_id == entity:
            case = with_value(case, index, case.replaced[index].text)
    return case


def leak(spell: Callable[[str], str], shape: str = r".{6,}", *labels: str) -> Fault:
    """Adds a labelled value of that shape and one of those labels, spelled another way."""

    def plant(case: Case, rng: Random) -> Case | None:
        fitting = [text for text, label in case.labelled if re.fullmatch(shape, text) and label in (labels or [label])]
        return with_sentence(case, f"Noted: {spell(rng.choice(fitting))} (thanks).", rng) if fitting else None

    return plant


def stranger(invent: Callable[[Random], str]) -> Fault:
    """Adds an identifier that nobody marked."""
    return lambda case, rng: with_sentence(case, invent(rng), rng)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _random(rng: Random, count: int, alphabet: str = string.digits) -> str:
    return "".join(rng.choices(alphabet, k=count))


def _card(rng: Random) -> str:
    body = "4" + _random(rng, 14)
    total = sum(sum(divmod(int(digit) * (2 - index % 2), 10)) for index, digit in enumerate(body))
    return f"{body}{-total % 10}"


def _iban(rng: Random) -> str:
    account = _random(rng, 18)
    return f"DE{98 - int(account + '131400') % 97:02}{account}"


def _email(rng: Random) -> str:
    return f"{_random(rng, 8, string.ascii_lowercase)}{_random(rng, 2)}@postbox.org"


def _base64(text: str) -> str:
    return base64.b64encode(f"customer record: {text}".encode()).decode()


LONG_NUMBER = r"\+?(?:[ ().-]{0,2}\d){8,}"
ISO_DATE = r"\d{4}-\d\d-\d\d"
FULL_NAME = r"[A-ZА-Я][a-zа-я]{3,} [A-ZА-Я][a-zа-я]{4,}"
LATIN_NAME = r"[A-Z][a-z]{3,} [A-Z][a-z]{4,}"

# By the gate that should catch them.
FAULTS: dict[str, dict[str, Fault]] = {
    "span": {
        "start off by one": span_fault(lambda span: [replace(span, start=span.start + 1)]),
        "end off by one": span_fault(lambda span: [replace(span, end=span.end + 1)]),
        "turn off by one": span_fault(lambda span: [replace(span, turn=span.turn + 1)]),
        "stored text differs": span_fault(lambda span: [replace(span, text=span.text + "x")]),
        "span lost": span_fault(lambda span: []),
        "span doubled": span_fault(lambda span: [span, span]),
        "text moved under its spans": text_moved,
    },
    "consistency": {
        "one entity, two values": second_value,
        "two entities, one value": shared_value,
        "one entity, two labels": second_label,
    },
    "source value": {
        "not replaced": not_replaced,
        "repeated": leak(str),
        "capitals": leak(str.upper),
        "full width": leak(lambda text: "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text)),
        "zero-width spaces": leak("\u200b".join),
        "URL escapes": leak(lambda text: quote(text, safe="")),
        "JSON escapes": leak(lambda text: "".join(f"\\u{ord(c):04x}" for c in text)),
        "HTML entities": leak(lambda text: "".join(f"&#{ord(c)};" for c in text)),
        "base64": leak(_base64),
        "hexadecimal": leak(lambda text: text.encode().hex(), r".{8,}"),
        "between Chinese words": leak(lambda text: f"我的是{text}谢谢", r"[ -~]{8,}"),
        "regrouped digits": leak(lambda text: " ".join(re.findall("..?", _digits(text))), LONG_NUMBER, *NUMBERS),
        "Arabic digits": leak(lambda text: "".join(chr(0x660 + int(d)) for d in _digits(text)), LONG_NUMBER, *NUMBERS),
        "spoken digits": leak(lambda text: " ".join(DIGIT_WORDS[int(d)] for d in _digits(text)), LONG_NUMBER, *NUMBERS),
        "last four": leak(lambda text: f"the one ending in {_digits(text)[-4:]}", LONG_NUMBER, "account_number"),
        "international phone": leak(lambda text: f"+82 {text[1:]}", r"01\d-\d{4}-\d{4}", "private_phone"),
        "date in words": leak(lambda text: f"{date.fromisoformat(text):%B %d, %Y}", ISO_DATE, "private_date"),
        "date reordered": leak(lambda text: f"{date.fromisoformat(text):%d.%m.%Y}", ISO_DATE, "private_date"),
        "surname": leak(lambda text: f"Dr {text.split()[1]}", FULL_NAME, "private_person"),
        "name reversed": leak(lambda text: ", ".join(text.split()[::-1]), FULL_NAME, "private_person"),
        "name in a path": leak(
            lambda text: f"/home/{text.lower().replace(' ', '_')}/cv.pdf", LATIN_NAME, "private_person"
        ),
        "email spelled out": leak(lambda text: text.replace("@", " [at] "), r"\S+@\S+", "private_email"),
        "street abbreviated": leak(lambda text: text.split(" ", 1)[1][:-4], r"\d+ \w+ Street", "private_address"),
    },
    "unmarked identifier": {
        "email": stranger(lambda rng: f"Write to {_email(rng)} instead."),
        "card": stranger(lambda rng: f"Charge {' '.join(re.findall('....', _card(rng)))} instead."),
        "card between Chinese words": stranger(lambda rng: f"卡号是{_card(rng)}谢谢"),
        "IBAN": stranger(lambda rng: f"Pay into {_iban(rng)} instead."),
        "phone": stranger(lambda rng: f"Call me on +1 415 {rng.randint(620, 699)} {_random(rng, 4)} instead."),
        "SSN": stranger(
            lambda rng: f"My SSN is {rng.randint(201, 599)}-{rng.randint(11, 99)}-{rng.randint(1001, 9999)}."
        ),
        "IP address": stranger(lambda rng: f"My IP is 84.{'.'.join(str(rng.randint(11, 250)) for _ in range(3))} now."),
        "API key": stranger(lambda rng: f"Use ghp_{_random(rng, 36, string.ascii_letters + string.digits)} instead."),
        "email in base64": stranger(lambda rng: f"Attached: {_base64(_email(rng))}"),
    },
}
