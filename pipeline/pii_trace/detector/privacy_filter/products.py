"""Exact products of int8 matrices, in the way that is fast on this CPU."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pii_trace.detector.hardware import cpu_has
from pii_trace.detector.privacy_filter.kernels import Bytes, Sums

LARGEST_INPUT = 127


class Product(NamedTuple):
    name: str
    largest_weight: int
    transposed: bool  # whether it takes weights as (output, input)
    prepare: Callable[[Tensor], Tensor]  # once for each matrix of weights
    multiply: Callable[[Bytes, Tensor, Sums], Sums]  # inputs, prepared weights, and room that it may use for the result


def _with_vnni(x: Bytes, weight: Tensor, room: Sums) -> Sums:
    sums = room[: len(x) * weight.shape[1]].reshape(len(x), -1)
    torch._int_mm(torch.from_numpy(x), weight, out=torch.from_numpy(sums))
    return sums


def _packed(weight: Tensor) -> Tensor:
    """A copy in oneDNN's own layout, made without regard to strides."""
    return torch.ops.onednn.qlinear_prepack(weight.contiguous(), None)  # type: ignore[no-any-return]


def _with_avx2(x: Bytes, packed: Tensor, _room: Sums) -> Sums:
    unsigned = torch.from_numpy(x.view(np.uint8) ^ 128)  # oneDNN is up to three times as slow on signed inputs
    scale, zero = torch.ones(1), torch.zeros(1, dtype=torch.int64)
    sums: Tensor = torch.ops.onednn.qlinear_pointwise(
        unsigned, 1.0, 128, packed, scale, zero, None, 1.0, 0, torch.float32, "none", [], ""
    )
    return sums.numpy()


# Without AVX-512 VNNI, torch runs this one in a plain loop.
VNNI = Product("int8", largest_weight=127, transposed=False, prepare=lambda weight: weight, multiply=_with_vnni)
# AVX2 adds pairs of products in 16 bits, which 2 * 255 * 64 just fits.
AVX2 = Product("int7", largest_weight=64, transposed=True, prepare=_packed, multiply=_with_avx2)


def fast_product() -> Product | None:
    if not torch.backends.mkldnn.is_available():
        return None
    features = {"avx512_vnni": VNNI, "avx2": AVX2}
    return next((product for feature, product in features.items() if cpu_has(feature) and _is_exact(product)), None)


def _is_exact(product: Product, size: int = 64) -> bool:
    """These are torch's inner functions. They may go, and they overflow without a word if oneDNN is kept from VNNI."""
    x = np.full((size, size), LARGEST_INPUT, np.int8)
    weight = torch.full((size, size), product.largest_weight, dtype=torch.int8)
    try:
        sums = product.multiply(x, product.prepare(weight), np.empty(size * size, np.int32))
    except AttributeError, RuntimeError:
        return False
    return bool((sums == size * LARGEST_INPUT * product.largest_weight).all())
