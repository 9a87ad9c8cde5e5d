"""A second reading of the embedded model's hidden states, trained on everyday chats (see training/).

The model's own head was trained mostly on tidy documents, and judges one token at a time. This one is also given
`clues`, and sees a token's neighbours, the other uses of its word, and the gist of its turn and passage.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu, pad

from pii_trace.annotate.local.clues import CLUES, GROUPS, Clues
from pii_trace.detector.tags import TAGS, Scored
from pii_trace.detector.windows import windows

WEIGHTS = Path(__file__).with_name("head.safetensors")
WIDTH, INNER = 640, 128
MEMBERS = 3
CLUE_WEIGHT = 3.0  # lest the few clues drown among the hidden state's many numbers
WINDOW, MARGIN = 4096, 8  # tokens


class Member(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.BatchNorm1d(WIDTH, affine=False), nn.Dropout(0.3), nn.Linear(WIDTH, INNER))
        self.clues = nn.Linear(CLUES, INNER)
        self.dropout = nn.Dropout(0.1)
        self.before, self.after = nn.Linear(3 * INNER, INNER), nn.Linear(3 * INNER, INNER)
        self.context = nn.Linear((1 + GROUPS) * INNER, INNER)
        self.classify = nn.Linear(INNER, len(TAGS))

    def forward(self, hidden: Tensor, clues: Tensor, groups: Tensor) -> Tensor:
        """The logits of each token of one sequence."""
        x = self.dropout(gelu(self.hidden(hidden) + self.clues(CLUE_WEIGHT * clues)))
        x = x + gelu(self.before(_with_neighbours(x)))
        x = x + gelu(self.context(torch.cat([x, *(_group_means(x, group) for group in groups.T)], dim=1)))
        x = x + gelu(self.after(_with_neighbours(x)))
        logits: Tensor = self.classify(x)
        return logits


class Head(nn.Module):
    """The mean of networks that were trained apart. One alone is too sure of its mistakes."""

    def __init__(self) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member() for _ in range(MEMBERS))

    @torch.inference_mode()
    def reread(self, scored: Scored, clues: Clues) -> Scored:
        """The same tokens, with this head's logits."""
        assert scored.hidden is not None
        logits = np.empty_like(scored.logits)
        for window in windows(len(logits), WINDOW, MARGIN):
            inputs = [torch.from_numpy(rows[window.start : window.end]) for rows in (scored.hidden, *clues)]
            mean = torch.stack([member(*inputs) for member in self.members]).mean(dim=0)
            logits[window.keep_start : window.keep_end] = mean[window.kept]
        return replace(scored, logits=logits, hidden=None)


@cache
def load_head() -> Head:
    head = Head()
    head.load_state_dict(load_file(WEIGHTS))
    return head.eval()


def _with_neighbours(x: Tensor) -> Tensor:
    padded = pad(x, (0, 0, 1, 1))
    return torch.cat([padded[:-2], x, padded[2:]], dim=1)


def _group_means(x: Tensor, groups: Tensor) -> Tensor:
    """For each row, the mean of the rows in its group."""
    _, index, sizes = groups.unique(return_inverse=True, return_counts=True)
    sums = torch.zeros(len(sizes), x.shape[1]).index_add(0, index, x.float())
    means: Tensor = sums / sizes[:, None]
    return means.index_select(0, index).to(x.dtype)
