"""A second reading of the embedded model's hidden states, trained on everyday chats (see training/).

The model's own head was trained mostly on tidy documents. Its hidden states know more than that head lets out.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from pii_trace.detector.tags import TAGS, Scored

WEIGHTS = Path(__file__).with_name("head.safetensors")
WIDTH, INNER = 640, 192
REACH = 2  # tokens on each side


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout(0.25), nn.Linear(WIDTH, INNER), nn.GELU(), nn.Dropout(0.1))
        self.neighbours = nn.Conv1d(INNER, INNER, 2 * REACH + 1, padding=REACH, groups=4)
        self.classify = nn.Sequential(nn.GELU(), nn.Dropout(0.1), nn.Linear(INNER, len(TAGS)))
        self.mean, self.scale = nn.Buffer(torch.zeros(WIDTH)), nn.Buffer(torch.ones(WIDTH))

    def forward(self, hidden: Tensor) -> Tensor:
        """The logits of each token of one sequence."""
        alone = self.project((hidden - self.mean) / self.scale)
        logits: Tensor = self.classify(alone + self.neighbours(alone.T).T)
        return logits


@cache
def load_head() -> Head:
    head = Head()
    head.load_state_dict(load_file(WEIGHTS))
    return head.eval()


@torch.inference_mode()
def reread(scored: Scored) -> Scored:
    """The same tokens, with this head's logits."""
    assert scored.hidden is not None
    if not len(scored.hidden):
        return scored
    return replace(scored, logits=load_head()(torch.from_numpy(scored.hidden)).numpy(), hidden=None)
