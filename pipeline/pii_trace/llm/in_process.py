"""A chat model from Hugging Face in this process. llguidance holds its output to the reply's schema."""

import asyncio
import json
import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import llguidance
import llguidance.hf
import torch
import transformers
from jinja2 import TemplateError

from pii_trace.detector.download import fetch
from pii_trace.detector.hardware import best_device, best_dtype
from pii_trace.errors import UsageError
from pii_trace.llm.calls import Reply, Request, Tokens
from pii_trace.llm.settings import ModelSettings

RETRY_TEMPERATURE = 0.7  # the first try is greedy; a second greedy one would mostly repeat it
PREFILL_TOKENS = 256  # at a time, so that a stop is noticed soon
JSON_STYLE: Any = {
    "whitespace_flexible": False,
    "item_separator": ", ",
    "key_separator": ": ",
}

_generating = threading.Lock()  # one reply already keeps every core busy


class InProcessBackend:
    def __init__(self, model: str, settings: ModelSettings) -> None:
        self.model, self.settings = model, settings
        self.tokenizer = _tokenizer(model)
        self._turn = asyncio.Lock()

    async def complete(self, request: Request) -> Reply:
        abandoned = threading.Event()
        try:
            async with self._turn:
                return await asyncio.to_thread(self._generate, request, abandoned)
        finally:
            abandoned.set()

    def _generate(self, request: Request, abandoned: threading.Event) -> Reply:
        with _generating, torch.inference_mode():
            loaded = _load(self.model)
            prompt = self._prompt(request)
            # With no reasoning to make room for, a reply far beyond the usual length is a model going in circles.
            wanted = min(self.settings.max_output_tokens, 3 * request.expected_output + 256)
            room = min(wanted, loaded.context - len(prompt))
            if room < min(wanted, request.expected_output):
                return Reply(failure="context overflow")

            grammar = llguidance.LLMatcher.grammar_from_json_schema(json.dumps(request.schema), overrides=JSON_STYLE)
            matcher = llguidance.LLMatcher(loaded.vocabulary, grammar, log_level=0)
            sampler = torch.Generator().manual_seed(request.attempt)
            past = transformers.DynamicCache(config=loaded.model.config)
            unread, written = prompt, list[int]()
            while len(written) < room and not matcher.is_stopped() and not abandoned.is_set():
                chunk, unread = unread[:PREFILL_TOKENS], unread[PREFILL_TOKENS:]
                ids = torch.tensor([chunk], device=loaded.model.device)
                logits = loaded.model(ids, past_key_values=past, use_cache=True).logits[0, -1]
                if not unread:
                    unread = [_choose(logits.float().cpu(), matcher, sampler if request.attempt else None)]
                    matcher.consume_tokens(unread)
                    written += unread
            complete = matcher.is_accepting() and not matcher.is_error()
            text = loaded.vocabulary.decode_str([token for token in written if token != loaded.vocabulary.eos_token])
            return Reply(text, Tokens(len(prompt), len(written)), None if complete else "truncated")

    def _prompt(self, request: Request) -> list[int]:
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
        options = {"add_generation_prompt": True, "return_dict": False, "enable_thinking": False}
        try:
            return list(self.tokenizer.apply_chat_template(messages, **options))
        except TemplateError:  # some templates have no system role
            joined = [{"role": "user", "content": f"{request.system}\n\n{request.user}"}]
            return list(self.tokenizer.apply_chat_template(joined, **options))


def _choose(logits: torch.Tensor, matcher: llguidance.LLMatcher, sampler: torch.Generator | None) -> int:
    allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)[: len(logits)]
    logits = logits.masked_fill(allowed == 0, -torch.inf)
    if sampler is None:
        return int(logits.argmax())
    return int(torch.multinomial((logits / RETRY_TEMPERATURE).softmax(-1), 1, generator=sampler))


@dataclass(frozen=True)
class Loaded:
    model: Any
    vocabulary: llguidance.LLTokenizer
    context: int


@cache
def _tokenizer(model: str) -> Any:
    folder = fetch(model)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    except (OSError, ValueError):
        raise UsageError(f"transformers:{model} has no tokenizer that transformers can load.") from None
    if not tokenizer.chat_template:
        raise UsageError(f"transformers:{model} has no chat template. Name an instruction-tuned model.")
    return tokenizer


@cache
def _load(name: str) -> Loaded:
    transformers.logging.disable_progress_bar()
    device = best_device()
    model = transformers.AutoModelForCausalLM.from_pretrained(fetch(name), dtype=best_dtype(device)).to(device).eval()
    config, tokenizer = model.config.get_text_config(), _tokenizer(name)
    vocabulary = llguidance.hf.from_tokenizer(tokenizer, n_vocab=max(config.vocab_size, len(tokenizer)))
    return Loaded(model, vocabulary, getattr(config, "max_position_embeddings", tokenizer.model_max_length))
