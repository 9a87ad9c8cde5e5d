"""Compile numeric loops with numba, which needs no compiler on the machine."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit

# Sums may be reordered, so that they vectorise. Infinities and NaN keep their meaning.
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def compiled[F: Callable[..., object]](function: F) -> F:
    try:
        return cast(F, njit(cache=True, **OPTIONS)(function))
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return cast(F, njit(**OPTIONS)(function))
