"""The forward pass for x86 CPUs: torch does the matrix products, `kernels` everything between them.

Integer products are exact, and the others always have the same shape. So a sequence's scores are the same to the last
bit, whatever it is packed with.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pii_trace.detector.privacy_filter import kernels
from pii_trace.detector.privacy_filter.checkpoint import Checkpoint, Layer
from pii_trace.detector.privacy_filter.pack import BLOCK, Pack, by_expert, lay_out, round_up
from pii_trace.detector.privacy_filter.products import Product
from pii_trace.detector.privacy_filter.quantized import QuantizedLayer, quantized_layers
from pii_trace.detector.tags import Floats, Integers

ROWS = 256  # at a time, so that each step finds its input in the core's cache
EXPERT_ROWS = 512
EXPERT_ROW_STEP = 8  # oneDNN compiles a kernel for each shape, so there should be few


class Int8Network:
    def __init__(self, checkpoint: Checkpoint, dtype: torch.dtype, product: Product, longest: int) -> None:
        """`dtype` is that of attention, bf16 or fp32."""
        self.checkpoint, self.dtype = checkpoint, dtype
        self.rotations = checkpoint.rotations(longest).flatten(1).numpy()
        cpu = torch.device("cpu")
        self.layers = [
            layer._replace(
                query_key_value=layer.query_key_value.to(cpu, dtype), router=layer.router.to(cpu, torch.float32)
            )
            for layer in checkpoint.layers
        ]
        self.quantized = quantized_layers(checkpoint, product)

    def __call__(self, sequences: Sequence[Integers]) -> Tensor:
        """The last hidden state of each token."""
        model = self.checkpoint
        pack = lay_out(sequences, model.band, ROWS)
        x = model.embeddings[pack.ids].float().numpy()
        heads = (
            torch.empty(model.groups, len(x), model.heads // model.groups, model.head_size, dtype=self.dtype),
            *torch.zeros(2, model.groups, len(x) + 2 * model.band, model.head_size, dtype=self.dtype),
        )
        for layer, quantized in zip(self.layers, self.quantized, strict=True):
            self._project(x, pack, layer, heads)
            self._attend(x, pack, layer, quantized, heads)
            self._consult_experts(x, pack, layer, quantized)
        kernels.normalize(x, model.final_norm.numpy(), model.epsilon, x)
        return torch.from_numpy(x[pack.tokens])

    def _project(self, x: Floats, pack: Pack, layer: Layer, heads: Sequence[Tensor]) -> None:
        normal = torch.empty(ROWS, x.shape[1], dtype=self.dtype)
        for row in range(0, len(x), ROWS):
            kernels.normalize(x[row : row + ROWS], layer.attention_norm.numpy(), self.checkpoint.epsilon, _raw(normal))
            projected = layer.query_key_value(normal).view(ROWS, -1, self.checkpoint.head_size)
            kernels.split_heads(_raw(projected), row, pack.positions, self.rotations, *map(_raw, heads))

    def _attend(self, x: Floats, pack: Pack, layer: Layer, quantized: QuantizedLayer, heads: Sequence[Tensor]) -> None:
        queries, keys, values = heads
        groups, _, members, size = queries.shape
        width = BLOCK + 2 * self.checkpoint.band
        queries = queries.view(groups, -1, BLOCK * members, size)
        keys, values = keys.unfold(1, width, BLOCK), values.unfold(1, width, BLOCK).mT
        scores = torch.empty(ROWS // BLOCK, BLOCK * members, width, dtype=self.dtype)
        attended = torch.empty(groups, ROWS // BLOCK, BLOCK * members, size, dtype=self.dtype)
        totals = np.empty((groups, ROWS, members), np.float32)
        sinks = layer.sinks.view(groups, members).numpy()
        joined, steps = np.empty((ROWS, groups * members * size), np.int8), np.empty(ROWS, np.float32)
        whole, room = np.ones(ROWS, np.float32), np.empty(ROWS * x.shape[1], np.int32)
        for row in range(0, len(x), ROWS):
            blocks = slice(row // BLOCK, (row + ROWS) // BLOCK)
            for group in range(groups):
                torch.bmm(queries[group, blocks], keys[group, blocks], out=scores)
                lines = _raw(scores).reshape(ROWS, members, width)
                kernels.soften(lines, row, pack.first_key, pack.end_key, sinks[group], totals[group])
                torch.bmm(scores, values[group, blocks], out=attended[group])
            kernels.join_heads(_raw(attended).reshape(groups, ROWS, members, size), totals, joined, steps)
            kernels.add_rows(*quantized.attention_out.times(joined, room), steps, np.arange(row, row + ROWS), whole, x)

    def _consult_experts(self, x: Floats, pack: Pack, layer: Layer, quantized: QuantizedLayer) -> None:
        active = self.checkpoint.active_experts
        inputs, steps = np.empty(x.shape, np.int8), np.empty(len(x), np.float32)
        chosen, shares = np.empty((len(x), active), np.int64), np.empty((len(x), active), np.float32)
        normal = torch.empty(ROWS, x.shape[1])
        for row in range(0, len(x), ROWS):
            rows = slice(row, row + ROWS)
            kernels.normalize(x[rows], layer.expert_norm.numpy(), self.checkpoint.epsilon, normal.numpy())
            kernels.quantize(normal.numpy(), inputs[rows], steps[rows])
            kernels.choose_experts(layer.router(normal).numpy(), chosen[rows], shares[rows])

        first, second = quantized.expert_in, quantized.expert_out
        room = torch.empty(EXPERT_ROWS * max(first.bias.shape[1], x.shape[1]), dtype=torch.int32).numpy()
        for expert, served, share in by_expert(pack.tokens, chosen[pack.tokens], shares[pack.tokens], EXPERT_ROWS):
            batch = np.zeros((round_up(len(served), EXPERT_ROW_STEP), x.shape[1]), np.int8)
            inputs.take(served, axis=0, out=batch[: len(served)], mode="clip")
            activated, activated_steps = kernels.activate(*first.times(batch, room, expert), steps[served])
            kernels.add_rows(*second.times(activated, room, expert), activated_steps, served, share, x)


def _raw(tensor: Tensor) -> kernels.Halves:
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()
