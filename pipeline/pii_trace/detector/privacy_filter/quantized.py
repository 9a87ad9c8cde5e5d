"""int8 weights: made once from the checkpoint, kept beside the Hugging Face cache, and mapped by every process."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from filelock import FileLock
from huggingface_hub import constants
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from pii_trace.detector.privacy_filter.checkpoint import Checkpoint, Linear, read_checkpoint
from pii_trace.detector.privacy_filter.kernels import Bytes, Sums
from pii_trace.detector.privacy_filter.products import Product
from pii_trace.detector.tags import Floats
from pii_trace.files import write_bytes

FORMAT = 1


class Quantized(NamedTuple):
    """A stack of linear maps, each `x @ (weight * scales) + bias`."""

    weight: Callable[[int], Tensor]  # of one map, prepared on first use: a short text meets few of the experts
    scales: Tensor
    bias: Tensor
    product: Product

    def times(self, x: Bytes, room: Sums, index: int = 0) -> tuple[Sums, Floats, Floats]:
        """The integer product with one of the maps, perhaps in `room`, and the scales and bias still to apply."""
        return self.product.multiply(x, self.weight(index), room), self.scales.numpy()[index], self.bias.numpy()[index]


class QuantizedLayer(NamedTuple):
    """The projection to queries, keys and values is not here: its inputs have outliers that int8 would flatten."""

    attention_out: Quantized
    expert_in: Quantized
    expert_out: Quantized


def quantized_layers(checkpoint: Checkpoint, product: Product) -> list[QuantizedLayer]:
    source = (checkpoint.folder / "model.safetensors").resolve()  # in the Hub's cache, it is named by its hash
    key = hashlib.sha256(f"{FORMAT} {source} {source.stat().st_size}".encode()).hexdigest()[:16]
    folder = Path(constants.HF_ASSETS_CACHE) / "pii-trace" / f"{product.name}-{key}"
    return [
        _assembled(_stored(checkpoint, index, product, folder / f"{index}.safetensors"), product)
        for index in range(len(checkpoint.layers))
    ]


def _assembled(tensors: dict[str, Tensor], product: Product) -> QuantizedLayer:
    def stack(name: str) -> Quantized:
        weight = cache(lambda index: product.prepare(tensors[f"{name}.weight"][index]))
        return Quantized(weight, tensors[f"{name}.scales"], tensors[f"{name}.bias"], product)

    return QuantizedLayer(*map(stack, QuantizedLayer._fields))


def _stored(checkpoint: Checkpoint, index: int, product: Product, path: Path) -> dict[str, Tensor]:
    with suppress(OSError, SafetensorError):
        return load_file(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            with suppress(OSError, SafetensorError):  # another process may have made it meanwhile
                return load_file(path)
            write_bytes(path, save(_quantize_layer(checkpoint, index, product)))
        return load_file(path)
    except OSError:  # a read-only or full disk costs memory and start-up time, not the run
        return _quantize_layer(checkpoint, index, product)


def _quantize_layer(checkpoint: Checkpoint, index: int, product: Product) -> dict[str, Tensor]:
    layer = read_checkpoint(checkpoint.folder).layers[index]  # mapped anew, so that its pages are let go afterwards
    return {
        f"{name}.{part}": tensor
        for name in QuantizedLayer._fields
        for part, tensor in _quantize(getattr(layer, name), product).items()
    }


def _quantize(linear: Linear, product: Product) -> dict[str, Tensor]:
    weights = linear.weight.reshape(-1, *linear.weight.shape[-2:])
    bias = linear.bias.float().reshape(len(weights), -1)
    rounded, scales = torch.empty(weights.shape, dtype=torch.int8), torch.empty_like(bias)
    for weight, out, scale in zip(weights, rounded, scales, strict=True):
        scale[:] = weight.abs().amax(dim=0).float().clamp(min=1e-20) / product.largest_weight
        out[:] = weight.float().div_(scale).round_()
    return {"weight": rounded.mT.contiguous() if product.transposed else rounded, "scales": scales, "bias": bias}
