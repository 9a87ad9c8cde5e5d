"""Score every token of any number of texts, of any length, with a model that reads windows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import starmap
from math import ceil
from threading import Lock

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from pii_trace.detector.decode import decode
from pii_trace.detector.tags import TAGS, Integers, Scored
from pii_trace.detector.transcript import Transcript, system_prompt_length, transcribe
from pii_trace.detector.windows import Tokens, Window, even_groups, tokenize, windows
from pii_trace.records import Conversation, Detection, Detector

Network = Callable[[Sequence[Integers]], Tensor]  # token sequences to one row for each token, end to end

CHARACTERS_AT_ONCE = 1_000_000
PACK_TOKENS = 16_384  # handed to the network at once, which bounds its memory
SMALLEST_PIECE = 32  # a shorter one is padded to about this
MOST_THREADS = 12  # each holds a pack

_one_at_a_time = Lock()  # one call uses every core, so a second would only add its memory


@dataclass(frozen=True)
class Tagger:
    tokenizer: Tokenizer
    network: Network
    width: int  # of the network's rows
    head: Callable[[Tensor], Tensor]  # from those rows to the logits of the 37 tags
    window: int
    margin: int
    system_prompt_apart: bool = False  # read a long system prompt by itself, so that its repeats cost nothing
    pack_per_thread: bool = False  # for a network made of many small steps

    def score(self, texts: Sequence[str], hidden: bool = False) -> list[Scored]:
        """Windows with the same tokens are read once. `hidden` keeps the network's rows beside the logits."""
        scored = []
        uses: defaultdict[bytes, list[tuple[Scored, Window]]] = defaultdict(list)
        for text in texts:
            tokens = tokenize(self.tokenizer, text)
            rows = np.empty((len(tokens.ids), self.width), np.float32) if hidden else None
            scored.append(Scored(text, tokens.offsets, np.empty((len(tokens.ids), len(TAGS)), np.float32), rows))
            for window in self._windows(text, tokens):
                uses[tokens.ids[window.start : window.end].tobytes()].append((scored[-1], window))

        pieces = [(np.frombuffer(ids, np.int64).copy(), places) for ids, places in uses.items()]
        sizes = [max(len(ids), SMALLEST_PIECE) for ids, _ in pieces]
        threads = min(torch.get_num_threads(), MOST_THREADS) if self.pack_per_thread else 1
        packs_per_thread = ceil(sum(sizes) / (threads * PACK_TOKENS))
        workers = _single_core_threads(threads) if self.pack_per_thread else nullcontext(map)
        with _one_at_a_time, workers as map_over:
            list(map_over(self._read, even_groups(pieces, sizes, threads * packs_per_thread)))
        return scored

    def _windows(self, text: str, tokens: Tokens) -> list[Window]:
        prompt = int(tokens.offsets[:, 0].searchsorted(system_prompt_length(text))) if self.system_prompt_apart else 0
        if prompt < 2 * self.margin:  # the saving would not pay for the overlap
            prompt = 0
        return windows(prompt, self.window, self.margin) + windows(len(tokens.ids), self.window, self.margin, prompt)

    @torch.inference_mode()
    def _read(self, pack: Sequence[tuple[Integers, list[tuple[Scored, Window]]]]) -> None:
        sequences = [ids for ids, _ in pack]
        results = self.network(sequences).float().cpu().split([len(ids) for ids in sequences])
        for (_, places), rows in zip(pack, results, strict=True):
            logits = self.head(rows).numpy()
            for scored, window in places:
                scored.logits[window.keep_start : window.keep_end] = logits[window.kept]
                if scored.hidden is not None:
                    scored.hidden[window.keep_start : window.keep_end] = rows[window.kept].numpy()


def score_conversations(
    tagger: Tagger, conversations: Sequence[Conversation], hidden: bool = False
) -> Iterator[tuple[Transcript, Scored]]:
    """In order, and a bounded number of characters at a time."""
    transcripts = [transcribe(conversation.turns) for conversation in conversations]
    sizes = [len(transcript.text) + 1 for transcript in transcripts]
    for group in even_groups(transcripts, sizes, ceil(sum(sizes) / CHARACTERS_AT_ONCE)):
        yield from zip(group, tagger.score([transcript.text for transcript in group], hidden), strict=True)


def _decoded(transcript: Transcript, scored: Scored) -> Detection:
    return Detection(tuple(transcript.spans(decode(scored))))


def as_detector(
    tagger: Tagger, judge: Callable[[Transcript, Scored], Detection] = _decoded, hidden: bool = False
) -> Detector:
    """`judge` says what a conversation's scores mean."""
    return lambda conversations: list(starmap(judge, score_conversations(tagger, conversations, hidden)))


@contextmanager
def _single_core_threads(threads: int) -> Iterator[Callable[..., Iterator[None]]]:
    """A `map` over threads. Torch's own would meet after each small product, and stall whenever one core is busy."""
    before = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(threads, initializer=_use_one_core) as pool:
            yield pool.map
    finally:
        torch.set_num_threads(before)  # the pool's setting is also the default of threads started later


def _use_one_core() -> None:
    torch.get_num_threads()  # torch applies its default on a thread's first use, which must not come after ours
    torch.set_num_threads(1)
