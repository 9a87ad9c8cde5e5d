"""Numbers whose shape and check digits give them away: cards, IBANs, national ids, plates, devices and phones."""

import importlib
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from ahocorasick import Automaton

from pii_trace.annotate.rules.page import Hit, Page
from pii_trace.annotate.rules.phones import find_phones
from pii_trace.annotate.rules.vocabulary import FOLDER
from pii_trace.forms.respelled.words import stretches
from pii_trace.records import Label

# Everything here has five digits close together, so prose is passed over at the speed of one search.
DIGITS = re.compile(r"[0-9](?:[a-z ./:()가-힣-]{0,4}+[0-9]){4,}+")
MARGIN = 16
EDGES = " ./-?"  # what stands beside a number in a shape, where "?" is any other character
TO_SHAPE = "".join(
    "9" if character.isdigit() else "a" if character.isalpha() else character if character in EDGES else "?"
    for character in map(chr, range(128))
)
CARD = re.compile(r"4|5[0-8]|2[2-7]|3[04-8]|6")
IBAN = re.compile(r"(?<![a-z0-9])(?=([a-z]{2} ?\d\d(?:[ -]?[a-z0-9]){11,30}))")
# Grouped like this it is an IBAN even if a slip has spoiled its check digits.
PRINTED_IBAN = re.compile(r"[A-Z]{2}\d\d [A-Z\d]{4}(?: \d{4}){2,6}(?: \d{1,3})?")
CHARACTER = re.compile(r"[a-z0-9]")
PLATE = re.compile(
    r"""(?<![A-Za-z0-9])
    (?: \d{2,3}[가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주바사아자배하허호][ ]?\d{4}
      | [京津沪渝冀豫云辽黑湘皖鲁苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼][A-Z][· ]?[A-Z\d]{5,6}
      | [АВЕКМНОРСТУХ]\d{3}[АВЕКМНОРСТУХ]{2}[ ]?\d{2,3}
      | [A-Z]{2}\d\d(?:[ ]?[A-Z]{1,2}[ ]?\d{4}|[ ](?!AND|THE|FOR)[A-Z]{3}) ) (?![A-Za-z0-9])""",
    re.VERBOSE,
)
PLATE_DIGIT = re.compile(r"[0-9](?<=[A-ZА-Я·가-힣 ].)(?<![a-z.,:] .)")  # quicker to search for
MASKED = re.compile(r"(?:\*{4}|x{4}|•{4})[ -]?(\d{4})(?!\d)")
VIN = re.compile(r"(?<![a-z0-9])(?=\d{0,9}[a-z]\d{0,9}[a-z])[a-hj-npr-z0-9]{12}\d{5}(?![a-z0-9])")
JOINT = re.compile(r"[.-]\d|-[\da-f]{12}")  # after a number, or reversed before it: it is part of a longer one


class Format(NamedTuple):
    check: str  # a module of python-stdnum, "card", or "" for a shape that is telling enough
    label: Label
    languages: list[str]  # shapes of bare digits count only where the number is at home


def find_formats(page: Page) -> Iterator[Hit]:
    if PLATE_DIGIT.search(page.cased):
        yield from (Hit(*plate.span(), "other_pii") for plate in PLATE.finditer(page.cased))
    if "****" in page.text or "xxxx" in page.text or "••••" in page.text:
        yield from (Hit(*masked.span(1), "account_number") for masked in MASKED.finditer(page.text))
    for first, last in stretches((digits.span() for digits in DIGITS.finditer(page.text)), MARGIN):
        start, end = max(0, first - MARGIN), last + MARGIN
        yield from _ibans(page, start, end)
        yield from _shapes(page, start, end)
        yield from find_phones(page, max(0, first - 3), end)
        for vin in VIN.finditer(page.text, start, end):
            if page.cased[vin.start() : vin.end()].isupper():
                yield Hit(*vin.span(), "other_pii")


def _shapes(page: Page, start: int, end: int) -> Iterator[Hit]:
    text = page.text
    shape = f"?{text[start:end]}?".encode("ascii", "replace").decode().translate(TO_SHAPE)
    for edge, (length, formats) in _automaton().iter(shape):
        right = start + edge - 1
        left = right - length
        if JOINT.match(text, right) or JOINT.match(text[max(0, left - 2) : left][::-1]):
            continue
        for check, label, languages in formats:
            if (not languages or page.language in languages) and _passes(check, text[left:right]):
                yield Hit(left, right, label)
                break


def _ibans(page: Page, start: int, end: int) -> Iterator[Hit]:
    """Words may follow an IBAN as closely as its own groups do, so its country's length says where it ends."""
    from stdnum import iban

    for match in IBAN.finditer(page.text, start, end):
        length = _iban_lengths().get(match[1][:2])
        ends = [found.end() for found in CHARACTER.finditer(page.text, *match.span(1))] if length else []
        if length and len(ends) >= length:
            number = page.cased[match.start() : ends[length - 1]]
            if PRINTED_IBAN.fullmatch(number) or iban.is_valid(number, check_country=False):
                yield Hit(match.start(), ends[length - 1], "account_number")


def _passes(check: str, number: str) -> bool:
    if check == "card":
        digits = re.sub(r"\D", "", number)
        return bool(CARD.match(digits)) and _passes("luhn", digits)
    return not check or bool(importlib.import_module(f"stdnum.{check}").is_valid(number))


@cache
def _iban_lengths() -> dict[str, int]:
    from stdnum import numdb

    countries = numdb.get("iban").prefixes
    return {low.lower(): 4 + sum(map(int, re.findall(r"\d+", info["bban"]))) for _, low, _, info, _ in countries}


@cache
def _automaton() -> Automaton:
    formats: dict[str, list[Format]] = {}
    for entry in tomllib.loads((FOLDER / "formats.toml").read_text(encoding="utf-8")).values():
        for shape in entry["shapes"]:
            languages = entry.get("home", []) if shape.replace(" ", "").isdigit() else []
            formats.setdefault(shape, []).append(
                Format(entry["check"], entry.get("label", "account_number"), languages)
            )
    automaton = Automaton()
    for shape, entries in formats.items():
        for before, after in product(EDGES, repeat=2):
            automaton.add_word(before + shape + after, (len(shape), entries))
    automaton.make_automaton()
    return automaton
