"""The steps between the matrix products of the int8 pass, each fused into one loop over a row.

An array of `Halves` holds bf16 as uint16, which numpy lacks a type for, or else fp32.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload
from numpy.typing import NDArray

from pii_trace.detector.jit import compiled
from pii_trace.detector.privacy_filter.checkpoint import SWIGLU_ALPHA, SWIGLU_LIMIT
from pii_trace.detector.privacy_filter.pack import BLOCK
from pii_trace.detector.tags import Floats, Integers

Halves = NDArray[Any]
Bytes = NDArray[np.int8]
Sums = NDArray[np.int32 | np.float32]  # whole numbers either way
f32: Any = np.float32  # an unwrapped constant would turn a loop into fp64
i32: Any = np.int32


def widen(value: Any) -> Any:
    """An element of `Halves` as fp32."""


def narrow(value: Any, like: Halves) -> Any:
    """An fp32 number as an element of `like`."""


@overload(widen)
def _widen(value):  # type: ignore[no-untyped-def]
    if value == types.uint16:
        return lambda value: i32(i32(value) << 16).view(f32)
    return lambda value: value


@overload(narrow)
def _narrow(value, like):  # type: ignore[no-untyped-def]
    if like.dtype == types.uint16:
        return lambda value, like: np.uint16(i32(f32(value).view(i32) + 0x8000) >> 16)
    return lambda value, like: value


@compiled
def exp(x: Any) -> Any:
    """Within 1e-5 of the true value. The C library's is called once a number; this one vectorises."""
    power = min(max(x, f32(-80)), f32(80)) * f32(1.442695041)
    whole = np.rint(power)
    r = power - whole
    fraction = f32(1) + r * (
        f32(0.693121034) + r * (f32(0.24022349) + r * (f32(0.0559219758) + r * f32(0.00966636852)))
    )
    return i32(f32(fraction).view(i32) + (i32(whole) << 23)).view(f32)


@compiled
def quantize_row(row: Floats, out: Bytes) -> Any:
    """Fill `out` with the row on a scale of -127 to 127, and return the size of a step."""
    bits = i32(0)  # magnitudes order as their bits do, and a maximum of integers vectorises
    for i in range(len(row)):
        bits = max(bits, i32(f32(row[i]).view(i32) & 0x7FFFFFFF))
    step = max(i32(bits).view(f32), f32(1e-20)) / f32(127)
    for i in range(len(row)):
        out[i] = i32(np.rint(row[i] / step))
    return step


@compiled
def quantize(x: Floats, out: Bytes, steps: Floats) -> None:
    for row in range(len(x)):
        steps[row] = quantize_row(x[row], out[row])


@compiled
def normalize(x: Floats, weight: Floats, epsilon: float, out: Halves) -> None:
    for row in range(len(x)):
        squares = f32(0)
        for i in range(len(weight)):
            squares += x[row, i] * x[row, i]
        scale = f32(1 / np.sqrt(squares / len(weight) + epsilon))
        for i in range(len(weight)):
            out[row, i] = narrow(x[row, i] * scale * weight[i], out)


@compiled
def rotate(source: Halves, rotation: Floats, out: Halves) -> None:
    for i in range(len(out) // 2):
        real, imaginary = widen(source[2 * i]), widen(source[2 * i + 1])
        cos, sin = rotation[2 * i], rotation[2 * i + 1]
        out[2 * i] = narrow(real * cos - imaginary * sin, out)
        out[2 * i + 1] = narrow(imaginary * cos + real * sin, out)


@compiled
def split_heads(
    projected: Halves,
    first_row: int,
    positions: Integers,
    rotations: Floats,
    queries: Halves,
    keys: Halves,
    values: Halves,
) -> None:
    """Rotate (row, head, size) by position, and sort it by group. Keys and values have a band of zeros each side."""
    groups, rows, members, size = queries.shape
    band = (keys.shape[1] - rows) // 2
    for index in range(len(projected)):
        row = first_row + index
        heads, rotation = projected[index], rotations[positions[row]]
        for group in range(groups):
            for member in range(members):
                rotate(heads[group * members + member], rotation, queries[group, row, member])
            rotate(heads[groups * members + group], rotation, keys[group, band + row])
            for i in range(size):
                values[group, band + row, i] = heads[groups * (members + 1) + group, i]


@compiled
def soften(
    scores: Halves, first_row: int, first_key: Integers, end_key: Integers, sinks: Floats, totals: Floats
) -> None:
    """Turn (row, head, key) into softmax's numerators, in place; `totals` gets the denominators, sink included."""
    rows, members, width = scores.shape
    for index in range(rows):
        row = first_row + index
        origin = row - row % BLOCK - (width - BLOCK) // 2
        first, end = i32(first_key[row] - origin), i32(end_key[row] - origin)
        for member in range(members):
            line = scores[index, member]
            bits = i32(-(2**31))
            for key in range(width):
                bits = max(bits, _ordered(f32(widen(line[key])).view(i32)) if first <= i32(key) < end else bits)
            top = max(sinks[member], i32(_ordered(bits)).view(f32)) if first < end else sinks[member]
            total = exp(sinks[member] - top)
            for key in range(width):
                weight = exp(widen(line[key]) - top) if first <= i32(key) < end else f32(0)
                line[key] = narrow(weight, line)
                total += weight
            totals[index, member] = total


@compiled
def _ordered(bits: Any) -> Any:
    """An fp32's bits as an integer that sorts like the number, and back."""
    return i32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@compiled
def join_heads(attended: Halves, totals: Floats, out: Bytes, steps: Floats) -> None:
    """From (group, row, head, size), finish the softmax and quantize each row."""
    groups, rows, members, size = attended.shape
    joined = np.empty((groups, members, size), f32)
    flat = joined.reshape(-1)
    for row in range(rows):
        for group in range(groups):
            for member in range(members):
                share = f32(1) / totals[group, row, member]
                for i in range(size):
                    joined[group, member, i] = widen(attended[group, row, member, i]) * share
        steps[row] = quantize_row(flat, out[row])


@compiled
def choose_experts(logits: Floats, chosen: Integers, shares: Floats) -> None:
    """Each row's best experts, and the softmax over those."""
    active = chosen.shape[1]
    for row in range(len(logits)):
        best, scores = chosen[row], shares[row]
        best[:], scores[:] = 0, -np.inf
        for expert in range(logits.shape[1]):
            score, place = logits[row, expert], active - 1
            if score > scores[place]:
                while place and score > scores[place - 1]:
                    best[place], scores[place] = best[place - 1], scores[place - 1]
                    place -= 1
                best[place], scores[place] = expert, score
        top, total = scores[0], f32(0)
        for place in range(active):
            scores[place] = exp(scores[place] - top)
            total += scores[place]
        for place in range(active):
            scores[place] /= total


@compiled
def activate(sums: Sums, scales: Floats, bias: Floats, steps: Floats) -> tuple[Bytes, Floats]:
    """An expert's clamped SwiGLU, quantized. Rows beyond `steps` are padding."""
    size, limit = len(bias) // 2, f32(SWIGLU_LIMIT)
    out, out_steps = np.zeros((len(sums), size), np.int8), np.empty_like(steps)
    activated = np.empty(size, f32)
    up_scales, up_bias = scales[size:], bias[size:]
    for row, step in enumerate(steps):
        gates, ups = sums[row, :size], sums[row, size:]
        for i in range(size):
            gate = min(f32(gates[i]) * step * scales[i] + bias[i], limit)
            up = min(max(f32(ups[i]) * step * up_scales[i] + up_bias[i], -limit), limit)
            activated[i] = (up + f32(1)) * gate / (f32(1) + exp(f32(-SWIGLU_ALPHA) * gate))
        out_steps[row] = quantize_row(activated, out[row])
    return out, out_steps


@compiled
def add_rows(
    sums: Sums, scales: Floats, bias: Floats, steps: Floats, rows: Integers, shares: Floats, x: Floats
) -> None:
    """Add a share of each row of a product to its row of `x`."""
    for index, row in enumerate(rows):
        step, share = steps[index], shares[index]
        for i in range(len(bias)):
            x[row, i] += share * (f32(sums[index, i]) * step * scales[i] + bias[i])
