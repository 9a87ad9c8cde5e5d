"""int8 weights: made once from the checkpoint, kept beside the Hugging Face cache, and mapped by every process."""

import hashlib
from contextlib import suppress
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
from pii_trace.detector.tags import Floats
from pii_trace.files import write_bytes

FORMAT = 1


class Quantized(NamedTuple):
    """A stack of linear maps, each `x @ (weight * scales) + bias`."""

    weight: Tensor
    scales: Tensor
    bias: Tensor

    def times(self, x: Bytes, room: Sums, index: int = 0) -> tuple[Sums, Floats, Floats]:
        """The integer product with one of the maps, written into `room`, and the scales and bias still to apply."""
        width = self.weight.shape[2]
        sums = room[: len(x) * width].reshape(len(x), width)
        torch._int_mm(torch.from_numpy(x), self.weight[index], out=torch.from_numpy(sums))
        return sums, self.scales.numpy()[index], self.bias.numpy()[index]


class QuantizedLayer(NamedTuple):
    """The projection to queries, keys and values is not here: its inputs have outliers that int8 would flatten."""

    attention_out: Quantized
    expert_in: Quantized
    expert_out: Quantized


def quantized_layers(checkpoint: Checkpoint) -> list[QuantizedLayer]:
    source = (checkpoint.folder / "model.safetensors").resolve()  # in the Hub's cache, it is named by its hash
    key = hashlib.sha256(f"{FORMAT} {source} {source.stat().st_size}".encode()).hexdigest()[:16]
    folder = Path(constants.HF_ASSETS_CACHE) / "pii-trace" / f"int8-{key}"
    return [
        _assembled(_stored(checkpoint, index, folder / f"{index}.safetensors"))
        for index in range(len(checkpoint.layers))
    ]


def _assembled(tensors: dict[str, Tensor]) -> QuantizedLayer:
    def stack(name: str) -> Quantized:
        return Quantized(tensors[f"{name}.weight"], tensors[f"{name}.scales"], tensors[f"{name}.bias"])

    return QuantizedLayer(*map(stack, QuantizedLayer._fields))


def _stored(checkpoint: Checkpoint, index: int, path: Path) -> dict[str, Tensor]:
    with suppress(OSError, SafetensorError):
        return load_file(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            with suppress(OSError, SafetensorError):  # another process may have made it meanwhile
                return load_file(path)
            write_bytes(path, save(_quantize_layer(checkpoint, index)))
        return load_file(path)
    except OSError:  # a read-only or full disk costs memory and start-up time, not the run
        return _quantize_layer(checkpoint, index)


def _quantize_layer(checkpoint: Checkpoint, index: int) -> dict[str, Tensor]:
    layer = read_checkpoint(checkpoint.folder).layers[index]  # mapped anew, so that its pages are let go afterwards
    return {
        f"{name}.{part}": tensor
        for name in QuantizedLayer._fields
        for part, tensor in _quantize(getattr(layer, name))._asdict().items()
    }


def _quantize(linear: Linear) -> Quantized:
    weights = linear.weight.reshape(-1, *linear.weight.shape[-2:])
    bias = linear.bias.float().reshape(len(weights), -1)
    result = Quantized(torch.empty(weights.shape, dtype=torch.int8), torch.empty_like(bias), bias)
    for weight, out, scales in zip(weights, result.weight, result.scales, strict=True):
        scales[:] = weight.abs().amax(dim=0).float().clamp(min=1e-20) / 127
        out[:] = weight.float().div_(scales).round_()
    return result
