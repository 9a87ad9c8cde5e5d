"""The privacy filter's weights, mapped from their file so that all processes share one copy."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor

from pii_trace.detector.tags import IMPOSSIBLE, TAGS

SWIGLU_ALPHA = 1.702
SWIGLU_LIMIT = 7.0


class Linear(NamedTuple):
    """`x @ weight + bias`. The experts' have one more dimension in front."""

    weight: Tensor
    bias: Tensor

    def __call__(self, x: Tensor) -> Tensor:
        return torch.addmm(self.bias, x, self.weight)

    def to(self, device: torch.device, dtype: torch.dtype) -> Linear:
        return Linear(self.weight.to(device, dtype), self.bias.to(device, dtype))


class Layer(NamedTuple):
    attention_norm: Tensor
    query_key_value: Linear
    sinks: Tensor
    attention_out: Linear
    expert_norm: Tensor
    router: Linear
    expert_in: Linear
    expert_out: Linear


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    embeddings: Tensor
    layers: list[Layer]
    final_norm: Tensor
    head: Linear  # to the 37 tags
    heads: int
    groups: int  # of heads, which share their keys and values
    head_size: int
    band: int  # how many tokens each way a token attends to
    active_experts: int
    epsilon: float
    rope: dict[str, Any]

    def rotations(self, length: int) -> Tensor:
        """YaRN's cosine and sine as (position, pair, 2), with the attention scale shared between query and key."""
        pairs, theta, factor = self.head_size // 2, self.rope["rope_theta"], self.rope["factor"]
        turns = self.rope["original_max_position_embeddings"] / (2 * math.pi)
        low, high = (pairs * math.log(turns / self.rope[beta], theta) for beta in ("beta_fast", "beta_slow"))
        pair = torch.arange(pairs, dtype=torch.float64)
        stretched = ((pair - low) / (high - low)).clamp(0, 1)
        angles = torch.arange(length)[:, None] * theta ** (-pair / pairs) * (1 - stretched + stretched / factor)
        scale = (0.1 * math.log(factor) + 1) * self.head_size**-0.25
        return (torch.stack([angles.cos(), angles.sin()], dim=-1) * scale).float()  # type: ignore[no-any-return]


def read_checkpoint(folder: Path) -> Checkpoint:
    config = json.loads((folder / "config.json").read_bytes())
    weights = load_file(folder / "model.safetensors")
    columns = [TAGS.index(config["id2label"][str(index)]) for index in range(len(config["id2label"]))]
    head = Linear(torch.zeros(config["hidden_size"], len(TAGS)), torch.full((len(TAGS),), IMPOSSIBLE))
    head.weight[:, columns], head.bias[columns] = weights["score.weight"].T.float(), weights["score.bias"].float()
    return Checkpoint(
        folder,
        weights["model.embed_tokens.weight"],
        [_layer(weights, f"model.layers.{index}") for index in range(config["num_hidden_layers"])],
        weights["model.norm.weight"].float(),
        head,
        heads=config["num_attention_heads"],
        groups=config["num_key_value_heads"],
        head_size=config["head_dim"],
        band=config["sliding_window"],
        active_experts=config["num_experts_per_tok"],
        epsilon=config["rms_norm_eps"],
        rope=config["rope_parameters"],
    )


def _layer(weights: dict[str, Tensor], prefix: str) -> Layer:
    def linear(*names: str) -> Linear:
        weight, bias = (torch.cat([weights[f"{prefix}.{name}.{part}"] for name in names]) for part in Linear._fields)
        return Linear(weight.T, bias)

    def experts(name: str) -> Linear:
        return Linear(weights[f"{prefix}.mlp.experts.{name}"], weights[f"{prefix}.mlp.experts.{name}_bias"])

    return Layer(
        weights[f"{prefix}.input_layernorm.weight"].float(),
        linear("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
        weights[f"{prefix}.self_attn.sinks"].float(),
        linear("self_attn.o_proj"),
        weights[f"{prefix}.post_attention_layernorm.weight"].float(),
        linear("mlp.router"),
        experts("gate_up_proj"),
        experts("down_proj"),
    )
