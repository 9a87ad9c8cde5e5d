"""Synthetic phones, dates, account numbers, secrets, addresses and other ids."""

import random
from collections.abc import Sequence

from pii_trace.records import Label
from pii_trace.values.kinds.draw import Draw
from pii_trace.values.kinds.shapes import same_shape, styled

__all__ = ["Draw", "draw_day_shift", "draw_kind", "same_shape"]


def draw_kind(label: Label, forms: Sequence[str], draw: Draw) -> list[str]:
    """One entity's synthetic value, in each of its forms."""
    drawn = [c.lower() for c in same_shape(max(forms, key=len), draw.rng) if c.isalnum()]
    values = []
    for form in forms:
        rest = iter(drawn * len(form))
        value = "".join(styled(next(rest), c) if c.isalnum() and drawn else c for c in form)
        values.append(value if value != form else same_shape(form, draw.rng))
    return values


def draw_day_shift(dates: Sequence[str], language: str, rng: random.Random) -> int:
    return -7 * rng.randint(53, 208)
