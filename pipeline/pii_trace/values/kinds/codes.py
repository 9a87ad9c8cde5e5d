"""Draw account numbers, secrets and other ids."""

import random
from collections.abc import Sequence

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled.codes import HIDDEN, completeness, read_code
from pii_trace.records import Label
from pii_trace.values.kinds.checksums import draw_checked
from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.ibans import draw_iban
from pii_trace.values.kinds.passwords import LONGEST_PASSWORD, with_words
from pii_trace.values.kinds.shapes import JSON_NUMBER, same_shape
from pii_trace.values.kinds.spelling import respell

HEX = regex.compile(r"(?=.*\d)(?=.*[a-f])(?:0x)?[\da-f]{8,}+")
MAC = regex.compile(r"[\da-f]{2}([:-])[\da-f]{2}(?:\1[\da-f]{2}){4}|[\da-f]{4}(?:\.[\da-f]{4}){2}")
UUID = regex.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
# The start of "CID-960481" or of a UPS tracking number names a series, not a person.
SERIES = regex.compile(r"[a-z]{1,4}(?=[_-]\d[\d-]{4,}$)|1z(?=[a-z\d ]{16})")
NINO = regex.compile(r"[a-z]{2}\d{6}[a-d]")  # a British national insurance number
VIN = regex.compile(r"(?=.*[a-z])[a-hj-npr-z\d]{8}[\dx][a-hj-npr-z\d]{4}\d{4}")
VIN_VALUES = str.maketrans("abcdefghjklmnprstuvwxyz", "12345678123457923456789")
NOT_IN_VIN = str.maketrans("ioq", "aaa")
VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)


def draw_code(label: Label, forms: Sequence[str], draw: Draw) -> list[str]:
    codes = [read_code(form, label, draw.language) for form in forms]
    key = max((code.key for code in codes), key=completeness)
    if not key.strip(HIDDEN):
        return [same_shape(forms[0], draw.rng)] * len(forms)
    fullest = [form for form, code in zip(forms, codes, strict=True) if code.key == key]
    new_key = _draw_key(key, fullest, label, draw)
    if label == "secret" and len(key) <= LONGEST_PASSWORD:
        code = codes[forms.index(fullest[0])]
        new_key = with_words(new_key, "".join(fullest[0][symbol.start] for symbol in code.symbols(code.tail)), draw)
    seed = draw.rng.random()
    return [respell(form, code, new_key, draw.language, seed) for form, code in zip(forms, codes, strict=True)]


def _draw_key(key: str, written: list[str], label: Label, draw: Draw) -> str:
    forms = [fold_word(form) for form in written]
    if any(map(MAC.fullmatch, forms)) and len(key) == 12:
        # No maker assigns a locally administered address.
        return draw.rng.choice("0123456789abcdef") + draw.rng.choice("26ae") + _hex(key[2:], draw.rng)
    if any(map(UUID.fullmatch, forms)) and len(key) == 32:
        drawn = _hex(key, draw.rng)
        return drawn[:12] + key[12] + drawn[13:16] + key[16] + drawn[17:]  # the version and the variant
    if label != "secret" and key.isascii() and (checked := draw_iban(key, draw.rng) or draw_checked(key, draw)):
        return checked
    if any(map(JSON_NUMBER.fullmatch, forms)):
        return same_shape(key, draw.rng)  # which leaves an exponent's "e"
    if HEX.fullmatch(key):
        return _hex(key, draw.rng)
    if label != "secret" and VIN.fullmatch(key):
        return _vin(key, draw.rng)
    if label != "secret" and NINO.fullmatch(key):
        return "".join(draw.rng.choices("acehjlmprswy", k=2)) + same_shape(key[2:8], draw.rng) + draw.rng.choice("abcd")
    series = SERIES.match(forms[0]) if label != "secret" else None
    kept = series[0] if series and key.startswith(series[0]) else ""
    is_words = key.isalpha() and not written[0].isupper()
    return kept + same_shape(key if is_words else key[len(kept) :].upper(), draw.rng).lower()


def _hex(key: str, rng: random.Random) -> str:
    prefix = "0x" * key.startswith("0x")
    return prefix + "".join(rng.choice("0123456789" if old.isdecimal() else "abcdef") for old in key[len(prefix) :])


def _vin(key: str, rng: random.Random) -> str:
    """Keeps the maker, and has a valid check digit."""
    drawn = key[:3] + same_shape(key[3:].upper(), rng).lower().translate(NOT_IN_VIN)
    total = sum(int(value) * weight for value, weight in zip(drawn.translate(VIN_VALUES), VIN_WEIGHTS, strict=True))
    return f"{drawn[:8]}{total % 11}{drawn[9:]}" if total % 11 < 10 else _vin(key, rng)
