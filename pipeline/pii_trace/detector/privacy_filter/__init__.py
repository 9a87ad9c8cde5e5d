"""The embedded model, `openai/privacy-filter`: a mixture of experts with banded attention."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from tokenizers import Tokenizer

from pii_trace.console import err
from pii_trace.detector.download import fetch
from pii_trace.detector.hardware import best_device, best_dtype
from pii_trace.detector.privacy_filter.checkpoint import Checkpoint, read_checkpoint
from pii_trace.detector.privacy_filter.int8 import Int8Network
from pii_trace.detector.privacy_filter.portable import PortableNetwork
from pii_trace.detector.privacy_filter.products import Product, fast_product
from pii_trace.detector.tagger import PACK_TOKENS, Network, Tagger
from pii_trace.detector.windows import whole_text

MODEL = "openai/privacy-filter"
WINDOW = 8192
STOCK_WINDOW = 2048  # transformers' attention is dense, and slows with the square of this
MARGIN = 256  # two layers' reach
CPU = torch.device("cpu")

_loading = Lock()


def load(stock: bool = False) -> Tagger:
    """The fastest pass for this machine, loaded once a process. `stock` is transformers' own, to compare with."""
    with _loading:
        return _load(stock)


@cache
def _load(stock: bool) -> Tagger:
    folder, device = fetch(MODEL), best_device()
    tagger_on = stock_tagger if stock else _fastest_tagger
    if device != CPU:
        try:
            return _tried_out(tagger_on(folder, device))
        except RuntimeError as error:  # a local LLM or other workers have filled it, or it is too old for this torch
            cause = re.split(r"\.\s|\n", str(error))[0]
        torch.cuda.empty_cache()
        err.print(f"{MODEL} cannot use the GPU ({cause}), so it runs on the CPU.")
    return tagger_on(folder, CPU)


def _fastest_tagger(folder: Path, device: torch.device) -> Tagger:
    return fast_tagger(folder, device, best_dtype(device), int8=fast_product() if device == CPU else None)


@torch.inference_mode()
def _tried_out(tagger: Tagger) -> Tagger:
    """Read the largest pack there can be. Torch keeps the memory, so no other process can take it meanwhile."""
    window = np.arange(tagger.window) % tagger.tokenizer.get_vocab_size()
    tagger.network([window] * (PACK_TOKENS // tagger.window + 1)).cpu()
    return tagger


def fast_tagger(folder: Path, device: torch.device, dtype: torch.dtype, int8: Product | None) -> Tagger:
    """A pass chosen by hand. `dtype` is that of the products that are not int8."""
    checkpoint = read_checkpoint(folder)
    network = (
        Int8Network(checkpoint, dtype, int8, WINDOW) if int8 else PortableNetwork(checkpoint, device, dtype, WINDOW)
    )
    return replace(_tagger(checkpoint, network, WINDOW), system_prompt_apart=True, pack_per_thread=device.type == "cpu")


def stock_tagger(folder: Path, device: torch.device, experts: str = "eager", batch_tokens: int = 4096) -> Tagger:
    from transformers import AutoModel  # takes seconds to import, and the fast passes do without it

    from pii_trace.detector.padded import Frame, padded_network, quietly

    with quietly():
        model = AutoModel.from_pretrained(folder, dtype=best_dtype(device), experts_implementation=experts).to(device)
    network = padded_network(lambda ids, mask: model(ids, mask).last_hidden_state, Frame(), device, batch_tokens)
    return _tagger(read_checkpoint(folder), network, STOCK_WINDOW)


def _tagger(checkpoint: Checkpoint, network: Network, window: int) -> Tagger:
    tokenizer = whole_text(Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json")))
    return Tagger(tokenizer, network, len(checkpoint.final_norm), checkpoint.head.__call__, window, MARGIN)
