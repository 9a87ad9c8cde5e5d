"""PII-Tracer: a bidirectional backbone, a head for the 37 tags and one for whether a text is sensitive.

It is saved and loaded in the layout of the published checkpoint, `perplexity-ai/PII-Tracer`.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.initialization import no_init_weights

from pii_trace.detector.decode import LEGAL, decode
from pii_trace.detector.padded import Frame, frame_of, load_tokenizer, longest_input, padded_network, quietly
from pii_trace.detector.tagger import Tagger, as_detector
from pii_trace.detector.tags import BEGIN, END, OUTSIDE, TAGS, Scored
from pii_trace.detector.transcript import Transcript
from pii_trace.errors import UsageError
from pii_trace.files import write_bytes
from pii_trace.records import Detection, Detector

MODEL_TYPE = "pii_masking"
NO_LABEL = -100  # of a token or a row that adds no loss
PRIOR_LOGIT = 6.0  # a new head starts out knowing that most tokens are O


class Tracer(nn.Module):
    def __init__(
        self, backbone: PreTrainedModel, tokenizer: Tokenizer, window: int, framed: bool, judges_sensitivity: bool
    ) -> None:
        """`window` counts the special tokens, which only a `framed` model is given."""
        super().__init__()
        backbone.config.is_causal = False
        backbone.config.use_cache = False
        if hasattr(backbone, "pooler"):
            backbone.register_module("pooler", None)
        self.backbone, self.tokenizer, self.window = backbone, tokenizer, window
        self.frame = frame_of(tokenizer, backbone.config) if framed else Frame()
        self.judges_sensitivity = judges_sensitivity
        self.token_cls_head = nn.Linear(backbone.config.hidden_size, len(TAGS))
        self.sensitivity_head = nn.Linear(backbone.config.hidden_size, 1)
        self.b_bias = self.e_bias = np.zeros(1, np.float32)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """For each token, the logits of the tags and then of sensitivity.

        The heads are linear, so the mean of the last column is the head's view of the mean hidden state.
        """
        hidden = self.backbone(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        return torch.cat([self.token_cls_head(hidden), self.sensitivity_head(hidden)], dim=-1).float()

    def detector(self) -> Detector:
        size = self.window - self.frame.size
        network = padded_network(self, self.frame, self.backbone.device)
        tagger = Tagger(self.tokenizer, network, len(TAGS) + 1, lambda rows: rows[:, :-1], size, margin=size // 4)
        return as_detector(tagger, self._judge, hidden=True)

    def _judge(self, transcript: Transcript, scored: Scored) -> Detection:
        assert scored.hidden is not None
        logits = scored.logits.copy()
        logits[1:, 1 + BEGIN :: 4] += self.b_bias  # on entering B, and on leaving E
        logits[:-1, 1 + END :: 4] += self.e_bias
        # A long text is sensitive if any window's worth of it is.
        parts = np.array_split(scored.hidden[:, -1], len(logits) // (self.window + 1) + 1)
        sensitive = any(part.sum() > 0 for part in parts) if self.judges_sensitivity else None
        return Detection(tuple(transcript.spans(decode(replace(scored, logits=logits)))), sensitive)


def joint_loss(
    output: Tensor, tags: Tensor, sensitive: Tensor, class_weights: Tensor, tag_weight: float, sensitivity_weight: float
) -> Tensor:
    """`tags` is (row, token) and `sensitive` has 0, 1 or NO_LABEL for each row."""
    tag_loss = functional.cross_entropy(output[..., :-1].flatten(0, 1), tags.flatten(), class_weights)
    tokens, labelled = tags != NO_LABEL, sensitive != NO_LABEL
    means = (output[..., -1] * tokens).sum(dim=1) / tokens.sum(dim=1)
    losses = functional.binary_cross_entropy_with_logits(means[labelled], sensitive[labelled].float(), reduction="sum")
    return tag_weight * tag_loss + sensitivity_weight * losses / labelled.sum().clamp(min=1)


def new_tracer(folder: Path, window: int, judges_sensitivity: bool) -> Tracer:
    """Untrained heads on a pretrained encoder or decoder, or else a trained Tracer to go on from."""
    if is_tracer(folder):
        tracer = load_tracer(folder, torch.float32)
        tracer.window = min(window, longest_input(tracer.backbone.config))
        tracer.judges_sensitivity |= judges_sensitivity
        return tracer
    with quietly():
        backbone = AutoModel.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)
    tokenizer = load_tokenizer(folder, backbone.config)
    window = min(window, longest_input(backbone.config))
    tracer = Tracer(backbone, tokenizer, window, framed=True, judges_sensitivity=judges_sensitivity)
    if backbone.config.is_encoder_decoder or not _looks_ahead(tracer):
        raise UsageError(f"A {backbone.config.model_type} model cannot be made to read both ways. Choose another.")
    with torch.no_grad():
        tracer.token_cls_head.weight.zero_()
        tracer.token_cls_head.bias.zero_()[OUTSIDE] = PRIOR_LOGIT
    return tracer


@torch.no_grad()
def _looks_ahead(tracer: Tracer) -> bool:
    ids = torch.tensor([[5, 6, 7], [5, 6, 8]])
    first, second = tracer.eval()(ids, torch.ones_like(ids, dtype=torch.bool))[:, 0]
    return not torch.allclose(first, second, atol=1e-6)


def is_tracer(folder: Path) -> bool:
    return bool(_config(folder).get("model_type") == MODEL_TYPE)


def load_tracer(folder: Path, dtype: torch.dtype) -> Tracer:
    config, weights = _config(folder), load_file(folder / "model.safetensors")
    backbone_config = AutoConfig.for_model(**{"model_type": "qwen3", **config["backbone"]})
    with quietly(), no_init_weights():
        # Built in its number format and never cast, so that the rotary frequencies stay in fp32.
        backbone = AutoModel.from_config(backbone_config, dtype=dtype, trust_remote_code=False)
    tracer = Tracer(
        backbone,
        load_tokenizer(folder, backbone_config),
        config["max_seq_len"],
        framed=config.get("add_special_tokens", False),
        judges_sensitivity=config.get("judges_sensitivity", True),
    )
    tracer.b_bias = weights["viterbi.b_bias"].float().flatten().numpy()
    tracer.e_bias = weights["viterbi.e_bias"].float().flatten().numpy()
    tracer.load_state_dict({name: tensor for name, tensor in weights.items() if not name.startswith("viterbi.")})
    return tracer.eval()


def save_tracer(tracer: Tracer, folder: Path) -> None:
    viterbi = {"b_bias": tracer.b_bias, "e_bias": tracer.e_bias, "transition_mask": LEGAL}
    weights = {name: tensor.cpu().contiguous() for name, tensor in tracer.state_dict().items()}
    weights |= {f"viterbi.{name}": torch.tensor(array) for name, array in viterbi.items()}
    backbone = json.loads(tracer.backbone.config.to_json_string(use_diff=False))
    backbone.pop("_name_or_path", None)  # a path on this machine
    config = {
        "model_type": MODEL_TYPE,
        "backbone": backbone,
        "hidden_size": tracer.backbone.config.hidden_size,
        "num_token_labels": len(TAGS),
        "max_seq_len": tracer.window,
        "add_special_tokens": tracer.frame.size > 0,
        "judges_sensitivity": tracer.judges_sensitivity,
    }
    write_bytes(folder / "model.safetensors", save(weights, metadata={"format": "pt"}))
    write_bytes(folder / "tokenizer.json", tracer.tokenizer.to_str().encode())
    write_bytes(folder / "config.json", json.dumps(config, indent=2).encode())


def _config(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "config.json").read_bytes()))
