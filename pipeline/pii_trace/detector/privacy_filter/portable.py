"""The forward pass in plain torch, for GPUs and for CPUs without fast int8."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from pii_trace.detector.privacy_filter.checkpoint import SWIGLU_ALPHA, SWIGLU_LIMIT, Checkpoint, Layer, Linear
from pii_trace.detector.privacy_filter.pack import BLOCK, Pack, lay_out
from pii_trace.detector.tags import Integers

CPU_BLOCKS = 8  # attended at a time, to stay in the core's cache; a GPU takes them all


class PortableNetwork:
    def __init__(self, checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype, longest: int) -> None:
        self.checkpoint, self.device, self.dtype = checkpoint, device, dtype
        self.rotations = checkpoint.rotations(longest)
        # On a CPU the experts stay in the mapped file, and each is widened as it is used.
        stored = checkpoint.embeddings.dtype if device.type == "cpu" else dtype
        self.layers = [
            Layer(
                layer.attention_norm.to(device),
                layer.query_key_value.to(device, dtype),
                layer.sinks.to(device),
                layer.attention_out.to(device, dtype),
                layer.expert_norm.to(device),
                layer.router.to(device, torch.float32),
                layer.expert_in.to(device, stored),
                layer.expert_out.to(device, stored),
            )
            for layer in checkpoint.layers
        ]

    def __call__(self, sequences: Sequence[Integers]) -> Tensor:
        """The last hidden state of each token."""
        pack = lay_out(sequences, self.checkpoint.band)
        x = self.checkpoint.embeddings[pack.ids].to(self.device, torch.float32)
        rotations = self.rotations[pack.positions, None].to(self.device)
        mask, tokens = self._mask(pack), torch.from_numpy(pack.tokens).to(self.device)
        for layer in self.layers:
            x += self._attend(self._normalize(x, layer.attention_norm).to(self.dtype), layer, rotations, mask)
            x.index_add_(0, tokens, self._consult_experts(self._normalize(x[tokens], layer.expert_norm), layer))
        return self._normalize(x[tokens], self.checkpoint.final_norm.to(self.device))

    def _normalize(self, x: Tensor, weight: Tensor) -> Tensor:
        return functional.rms_norm(x, [len(weight)], weight, self.checkpoint.epsilon)

    def _mask(self, pack: Pack) -> Tensor:
        """(block, query, 1, key), to be added to the scores."""
        band = self.checkpoint.band
        keys = torch.arange(-band, len(pack.ids) + band).unfold(0, BLOCK + 2 * band, BLOCK)[:, None, None]
        first, end = (torch.from_numpy(bound).view(-1, BLOCK, 1, 1) for bound in (pack.first_key, pack.end_key))
        return torch.where((first <= keys) & (keys < end), 0.0, -torch.inf).to(self.device)

    def _attend(self, x: Tensor, layer: Layer, rotations: Tensor, mask: Tensor) -> Tensor:
        model = self.checkpoint
        heads = layer.query_key_value(x).view(len(x), -1, model.head_size)
        queries, keys, values = heads.split([model.heads, model.groups, model.groups], dim=1)
        queries = _rotate(queries, rotations).view(len(mask), BLOCK, model.groups, -1, model.head_size)
        keys, values = (
            functional.pad(part, (0, 0, 0, 0, model.band, model.band)).unfold(0, mask.shape[-1], BLOCK)
            for part in (_rotate(keys, rotations), values)
        )
        sinks = layer.sinks.view(model.groups, 1, -1, 1)
        attended = torch.empty_like(queries)
        step = CPU_BLOCKS if self.device.type == "cpu" else len(mask)
        for first in range(0, len(mask), step):
            blocks = slice(first, first + step)
            scores = torch.einsum("bqgmd,bgdk->bgqmk", queries[blocks], keys[blocks]) + mask[blocks, None]
            weights = torch.cat([scores, sinks.expand(*scores.shape[:-1], 1)], dim=-1).softmax(dim=-1)[..., :-1]
            attended[blocks] = torch.einsum("bgqmk,bgdk->bqgmd", weights.to(self.dtype), values[blocks])
        return layer.attention_out(attended.view(len(x), -1))

    def _consult_experts(self, x: Tensor, layer: Layer) -> Tensor:
        active = self.checkpoint.active_experts
        logits, chosen = layer.router(x).topk(active)
        order = chosen.flatten().argsort(stable=True)
        counts = chosen.flatten().bincount().tolist()
        rows, shares = (order // active).split(counts), logits.softmax(dim=1).flatten()[order, None].split(counts)
        result, x = torch.zeros_like(x), x.to(self.dtype)
        for expert, count in enumerate(counts):
            if not count:
                continue
            first, second = (
                Linear(stack.weight[expert], stack.bias[expert]).to(self.device, self.dtype)
                for stack in (layer.expert_in, layer.expert_out)
            )
            # Few distinct shapes, as each costs a kernel's compilation.
            gate, up = first(x[functional.pad(rows[expert], (0, -count % 8))]).chunk(2, dim=1)
            gate, up = gate.clamp(max=SWIGLU_LIMIT), up.clamp(-SWIGLU_LIMIT, SWIGLU_LIMIT)
            output = second((up + 1) * gate * torch.sigmoid(SWIGLU_ALPHA * gate))
            result.index_add_(0, rows[expert], output[:count] * shares[expert])
        return result


def _rotate(heads: Tensor, rotations: Tensor) -> Tensor:
    (real, imaginary), (cos, sin) = heads.unflatten(-1, (-1, 2)).unbind(-1), rotations.unbind(-1)
    return torch.stack([real * cos - imaginary * sin, imaginary * cos + real * sin], -1).flatten(-2).to(heads.dtype)
