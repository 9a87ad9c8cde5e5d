"""Synthetic phones, dates, account numbers, secrets, addresses, IP addresses and other ids."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.respelled import group_respelled
from pii_trace.forms.respelled.codes import TAIL
from pii_trace.forms.respelled.dates import writes_day_first
from pii_trace.forms.respelled.networks import only_address
from pii_trace.records import Label
from pii_trace.values.kinds.addresses import draw_address
from pii_trace.values.kinds.codes import draw_code
from pii_trace.values.kinds.dates import draw_date
from pii_trace.values.kinds.day_shift import draw_day_shift
from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.networks import draw_network
from pii_trace.values.kinds.phones import draw_phone
from pii_trace.values.kinds.shapes import JSON_NUMBER, same_shape

__all__ = ["Draw", "draw_day_shift", "draw_kind", "same_shape", "writes_day_first"]

TRIES = 12
LISTED_PHONE = regex.compile(r"(?<=(?:\d[ ).-]{0,2}){6}\d)( ?(?:[,;/\n]| or | and ) ?)(?=\+?(?:[ ().-]{0,2}\d){7})")
LISTED_IP_ADDRESS = regex.compile(r"(?<![\d.])(\d{1,3}(?:\.\d{1,3}){3}(?:[:/]\d{1,5})?)(?!\.?\d)")
JOINER = regex.compile(r"\W*+(?:(?:or|and|to) )?")


def draw_kind(label: Label, forms: Sequence[str], draw: Draw) -> list[str]:
    """One entity's synthetic value in each of its unescaped forms. No form comes back as it was."""
    values: dict[str, str] = {}
    for group in group_respelled(label, list(dict.fromkeys(forms)), draw.language):
        values |= zip(group, _draw_group(label, group, draw), strict=True)
    return [values[form] for form in forms]


def _draw_group(label: Label, forms: list[str], draw: Draw) -> list[str]:
    for retry in range(TRIES):
        # A date has one value for each attempt. The other kinds are random, and their pools should widen slowly.
        attempt = draw.attempt + (retry if label == "private_date" else retry // 4)
        values = _draw(label, forms, replace(draw, attempt=attempt))
        replaced = [_replaces(value, form, label) for value, form in zip(values, forms, strict=True)]
        if all(replaced) and len(group_respelled(label, values, draw.language)) == 1:
            return values
    return [
        value if ok else same_shape(form, draw.rng) for value, form, ok in zip(values, forms, replaced, strict=True)
    ]


def _draw(label: Label, forms: list[str], draw: Draw) -> list[str]:
    if label == "private_date":
        return draw_date(forms, draw)
    if label == "private_address":
        return draw_address(forms, draw)
    if address := only_address(fold_word(forms[0]), label):
        return draw_network(address, forms, draw)
    # One mark may list several numbers, and each must be out of a stranger's reach.
    pieces = (LISTED_PHONE if label == "private_phone" else LISTED_IP_ADDRESS).split(forms[0])
    if len(forms) == 1 and len(pieces) > 1 and forms[0] not in pieces:
        return ["".join(piece if JOINER.fullmatch(piece) else draw_kind(label, [piece], draw)[0] for piece in pieces)]
    return draw_phone(forms, draw) if label == "private_phone" else draw_code(label, forms, draw)


def _replaces(value: str, form: str, label: Label) -> bool:
    """It differs, and a bare JSON number is still one. But the last digits of 555-0147 have to start with zero."""
    may_lead_with_zero = not JSON_NUMBER.fullmatch(form) or (label == "private_phone" and len(form) == TAIL)
    return fold_word(value) != fold_word(form) and (may_lead_with_zero or JSON_NUMBER.fullmatch(value) is not None)
