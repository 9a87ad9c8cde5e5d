"""Run a transformers model on token sequences, in padded batches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, PretrainedConfig
from transformers.utils import logging

from pii_trace.detector.tagger import Network
from pii_trace.detector.tags import Integers
from pii_trace.detector.windows import similar_batches, whole_text
from pii_trace.errors import PiiTraceError, UsageError

BATCH_TOKENS = 4096
USUAL_POSITIONS = 512


class Frame(NamedTuple):
    """The special tokens that a model expects around a text, and the one that it is padded with."""

    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    padding: int = 0

    @property
    def size(self) -> int:
        return len(self.before) + len(self.after)

    def batch(self, sequences: Sequence[Integers]) -> tuple[Tensor, Tensor]:
        """Token ids and the attention mask."""
        framed = [torch.from_numpy(np.r_[self.before, ids, self.after].astype(np.int64)) for ids in sequences]
        ids = pad_sequence(framed, batch_first=True, padding_value=self.padding)
        return ids, torch.arange(ids.shape[1]) < torch.tensor([len(row) for row in framed])[:, None]


def frame_of(tokenizer: Tokenizer, config: PretrainedConfig) -> Frame:
    probe = tokenizer.encode("a")
    text = [index for index, sequence in enumerate(probe.sequence_ids) if sequence is not None]
    padding = getattr(config, "pad_token_id", None) or 0
    return Frame(tuple(probe.ids[: text[0]]), tuple(probe.ids[text[-1] + 1 :]), padding)


def padded_network(
    model: Callable[[Tensor, Tensor], Tensor], frame: Frame, device: torch.device, batch_tokens: int = BATCH_TOKENS
) -> Network:
    """`model` takes token ids and an attention mask, and gives a row for each."""

    def network(sequences: Sequence[Integers]) -> Tensor:
        rows: dict[int, Tensor] = {}
        for batch in similar_batches([len(ids) + frame.size for ids in sequences], batch_tokens):
            ids, mask = frame.batch([sequences[index] for index in batch])
            for index, output in zip(batch, model(ids.to(device), mask.to(device)).cpu(), strict=True):
                rows[index] = output.narrow(0, len(frame.before), len(sequences[index]))
        return torch.cat([rows[index] for index in range(len(sequences))])

    return network


def load_tokenizer(folder: Path, config: PretrainedConfig) -> Tokenizer:
    if (folder / "tokenizer.json").is_file():
        return whole_text(Tokenizer.from_file(str(folder / "tokenizer.json")))
    tokenizer = AutoTokenizer.from_pretrained(folder, config=config, trust_remote_code=False)
    return whole_text(tokenizer.backend_tokenizer)


def longest_input(config: PretrainedConfig) -> int:
    """In tokens, special ones included. RoBERTa and its like count 514 positions, of which 512 can be used."""
    positions: int = getattr(config, "max_position_embeddings", None) or 0
    return positions - positions % 8 if positions > 0 else USUAL_POSITIONS  # XLNet says -1, for no limit


@contextmanager
def quietly() -> Iterator[None]:
    """Keep transformers' progress bars and loading reports off the terminal."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def explaining_faults(model: str) -> Iterator[None]:
    """For loading only: no conversation is at hand then, so a library's message is safe to show."""
    try:
        yield
    except PiiTraceError, MemoryError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise UsageError(f"{model} cannot be loaded as a model ({type(error).__name__}: {cause}).") from None
