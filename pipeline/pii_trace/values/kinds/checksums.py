"""Draw card numbers and national ids that pass the checks that the source passed."""

from datetime import date, timedelta
from importlib import import_module
from itertools import product
from typing import NamedTuple

import regex

from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.shapes import same_shape

DIGITS = "0123456789"
LETTERS = "abcdefghijklmnopqrstuvwxyz"
TRIES = 200


class Scheme(NamedTuple):
    """In `layout`, the group `keep` stays, `born` is a date as YYMMDD, and `check` is searched for.

    `module` is in python-stdnum. A scheme applies in its `languages`, and in English, which is spoken everywhere.
    """

    module: str
    languages: str
    layout: str
    telling: bool = False  # in its languages the layout is enough: invented and mistyped ids fail their checks


BORN = r"(?P<born>\d\d(?:[0257][1-9]|[1368][0-2])(?:0[1-9]|[12]\d|3[01]))"
SCHEMES = (
    Scheme("kr.rrn", "ko", rf"{BORN}(?P<keep>\d)\d{{5}}(?P<check>\d)", telling=True),
    Scheme(
        "cn.ric",
        "*",
        rf"(?P<keep>\d\d)(?P<county>\d{{4}})(?P<keep>19|20){BORN}\d\d(?P<keep>\d)(?P<check>[\dx])",
        telling=True,
    ),
    Scheme("fr.nir", "fr", r"(?P<keep>[12])(?P<born>\d\d(?:0[1-9]|1[0-2]))\d{8}(?P<check>\d\d)", telling=True),
    Scheme("ch.ssn", "*", r"(?P<keep>756)\d{9}(?P<check>\d)", telling=True),
    Scheme("th.pin", "th", r"(?P<keep>\d)\d{11}(?P<check>\d)"),
    # Cards keep the digits that tell the brand. IMEIs have the same check.
    Scheme("luhn", "*", r"(?=\d{13,19}$)(?P<keep>6011|2[2-7]|3[04-8]|5[1-5]|6[245]|\d)\d+(?P<check>\d)"),
    Scheme("luhn", "*", r"(?=\d{16}$)(?P<keep>4|5[1-5])\d+(?P<check>\d)", telling=True),
    Scheme("pl.pesel", "pl", rf"{BORN}\d{{3}}(?P<keep>\d)(?P<check>\d)", telling=True),
    Scheme("pl.nip", "pl", r"(?P<keep>pl)?\d{9}(?P<check>\d)"),
    Scheme("pl.regon", "pl", r"\d{8}(?P<check>\d)"),
    Scheme("gb.nhs", "en", r"\d{9}(?P<check>\d)"),
    Scheme("us.rtn", "en", r"(?P<keep>[0-3]\d)\d{6}(?P<check>\d)"),
    Scheme("ca.sin", "fr", r"\d{8}(?P<check>\d)"),
    Scheme("cz.rc", "cs sk", rf"{BORN}\d{{3}}(?P<check>\d)", telling=True),
    Scheme("de.idnr", "de", r"\d{10}(?P<check>\d)"),
    Scheme("de.vat", "*", r"(?P<keep>de)\d{8}(?P<check>\d)"),
    Scheme("nl.bsn", "nl", r"\d{8}(?P<check>\d)"),
    Scheme("be.nn", "nl fr", rf"{BORN}\d{{3}}(?P<check>\d\d)"),
    Scheme("br.cpf", "pt", r"\d{9}(?P<check>\d\d)"),
    Scheme("br.cnpj", "pt", r"\d{8}(?P<keep>\d{4})(?P<check>\d\d)"),
    Scheme("pt.nif", "pt", r"(?P<keep>\d)\d{7}(?P<check>\d)"),
    Scheme("es.dni", "es", r"\d{8}(?P<check>[a-z])", telling=True),
    Scheme("es.nie", "*", r"(?P<keep>[xyz])\d{7}(?P<check>[a-z])", telling=True),
    Scheme("cl.rut", "es", r"\d{7,8}(?P<check>[\dk])"),
    Scheme("ar.cuit", "es", r"(?P<keep>\d\d)\d{8}(?P<check>\d)"),
    Scheme("it.codicefiscale", "*", r"[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}(?P<check>[a-z])", telling=True),
    Scheme("it.iva", "it", r"(?P<keep>it)?\d{10}(?P<check>\d)"),
    Scheme("ru.inn", "ru", r"\d{9}(?P<check>\d)|\d{10}(?P<check>\d\d)"),
    Scheme("ua.rntrc", "uk ru", r"(?P<keep>\d)\d{8}(?P<check>\d)"),
    Scheme("gr.amka", "el", r"\d{10}(?P<check>\d)"),
    Scheme("gr.vat", "el", r"\d{8}(?P<check>\d)"),
    Scheme("il.idnr", "he", r"\d{8}(?P<check>\d)"),
    Scheme("luhn", "ar", r"(?P<keep>[12])\d{8}(?P<check>\d)", telling=True),  # Saudi Arabia
    Scheme("in_.aadhaar", "hi bn", r"\d{11}(?P<check>\d)"),
    Scheme("in_.pan", "*", r"[a-z]{3}(?P<keep>[a-z])[a-z]\d{4}[a-z]"),
    Scheme("jp.in_", "ja", r"\d{11}(?P<check>\d)"),
    Scheme("kr.brn", "ko", r"\d{9}(?P<check>\d)"),
    Scheme("vn.mst", "vi", r"\d{9}(?P<check>\d)"),
    Scheme("se.personnummer", "sv", rf"(?P<keep>19|20)?{BORN}\d{{3}}(?P<check>\d)", telling=True),
    Scheme("tr.tckimlik", "tr", r"\d{9}(?P<check>\d\d)"),
    Scheme("us.ssn", "en es", r"\d{9}"),
)
LAYOUTS = {scheme: regex.compile(scheme.layout) for scheme in SCHEMES}


def draw_checked(key: str, draw: Draw) -> str | None:
    """Another number that is valid wherever the key is. Some of those checks will have passed by chance."""
    layouts = {
        scheme.module: layout
        for scheme in SCHEMES
        if draw.language in (*scheme.languages.split(), "en") or scheme.languages == "*"
        if (layout := LAYOUTS[scheme].fullmatch(key))
        if _is_valid(key, [scheme.module]) or (scheme.telling and {draw.language, "*"} & {*scheme.languages.split()})
    }
    if not layouts:
        return None
    modules = list(layouts)
    return _search(layouts[modules[0]], modules, draw) or _search(layouts[modules[0]], modules[:1], draw)


def _is_valid(key: str, modules: list[str]) -> bool:
    try:
        return all(import_module(f"stdnum.{module}").is_valid(key.upper()) for module in modules)
    except KeyError:  # python-stdnum's answer to a Chinese id whose county does not exist
        return False


def _search(layout: regex.Match[str], modules: list[str], draw: Draw) -> str | None:
    groups = layout.capturesdict()
    check = layout["check"] if "check" in groups else ""
    endings = ["".join(ending) for ending in product(LETTERS if check.isalpha() else DIGITS, repeat=len(check))]
    for _ in range(TRIES):
        characters = list(same_shape(layout[0], draw.rng))
        for start, end in layout.spans("keep") if "keep" in groups else ():
            characters[start:end] = layout[0][start:end]
        if "born" in groups:
            characters[slice(*layout.span("born"))] = _shifted(layout["born"], draw)
        if "county" in groups:  # random ones hardly ever exist
            characters[slice(*layout.span("county"))] = f"0{draw.rng.randint(1, 9)}0{draw.rng.randint(1, 9)}"
        body = "".join(characters[: len(characters) - len(check)])
        for ending in endings:
            if _is_valid(body + ending, modules):
                return body + ending
    return None


def _shifted(born: str, draw: Draw) -> str:
    """The birth date inside an id moves with the conversation's other dates."""
    year, month, day = int(born[:2]), int(born[2:4]), int(born[4:] or 15)
    # Poland adds 20 to the month after 1999, and Czechia 50 for a woman.
    flag = max(offset for offset in (0, 20, 50, 70) if offset < month)
    try:
        moved = date(2000 + year, month - flag, day) + timedelta(draw.day_shift)
    except ValueError:
        moved = date(2000 + year, 1, 1) + timedelta(draw.day_shift + draw.rng.randrange(365))
    flag = 0 if flag == 20 and moved.year < 2000 else flag
    return f"{moved:%y}{moved.month + flag:02}{moved:%d}"[: len(born)]
