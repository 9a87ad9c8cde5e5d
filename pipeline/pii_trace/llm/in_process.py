"""A chat model from Hugging Face in this process. llguidance holds its output to the reply's schema."""

import asyncio
import json
import threading
from dataclasses import dataclass, field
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
JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}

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
        with _generating:
            loaded = _load(self.model)
            loaded.abandoned = abandoned
            prompt = self._prompt(request)
            # With no reasoning to make room for, a reply far beyond the usual length is a model going in circles.
            wanted = self.settings.max_output_tokens or (2 * request.expected_output + 64) * 2**request.attempt
            room = min(wanted, loaded.context - len(prompt))
            if room < min(wanted, request.expected_output):
                return Reply(failure="context overflow")

            ids = torch.tensor([prompt], device=loaded.model.device)
            end = loaded.vocabulary.eos_token
            written = loaded.model.generate(
                ids,
                attention_mask=torch.ones_like(ids),
                logits_processor=transformers.LogitsProcessorList([_Chooser(loaded.vocabulary, request)]),
                max_new_tokens=room,
                eos_token_id=end,
                pad_token_id=end,
            )[0, len(prompt) :].tolist()
        text = loaded.vocabulary.decode_str([token for token in written if token != end])
        return Reply(text, Tokens(len(prompt), len(written)), None if written[-1] == end else "truncated")

    def _prompt(self, request: Request) -> list[int]:
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
        options = {"add_generation_prompt": True, "return_dict": False, "enable_thinking": False}
        try:
            return list(self.tokenizer.apply_chat_template(messages, **options))
        except TemplateError:  # some templates have no system role
            joined = [{"role": "user", "content": f"{request.system}\n\n{request.user}"}]
            return list(self.tokenizer.apply_chat_template(joined, **options))


class _Chooser(transformers.LogitsProcessor):
    """Picks each token among those that the schema allows, with its own seed, so that runs repeat."""

    def __init__(self, vocabulary: llguidance.LLTokenizer, request: Request) -> None:
        grammar = llguidance.LLMatcher.grammar_from_json_schema(json.dumps(request.schema), overrides=JSON_STYLE)
        self.matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
        self.sampler = torch.Generator().manual_seed(request.attempt) if request.attempt else None

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> Any:
        allowed = torch.frombuffer(bytearray(self.matcher.compute_logit_bias()), dtype=torch.uint8)
        logits = scores[0].float().cpu().masked_fill(allowed[: scores.shape[1]] == 0, -torch.inf)
        if self.sampler is None:
            token = int(logits.argmax())
        else:
            token = int(torch.multinomial((logits / RETRY_TEMPERATURE).softmax(-1), 1, generator=self.sampler))
        self.matcher.consume_token(token)
        chosen = torch.full_like(scores, -torch.inf)
        chosen[0, token] = 0
        return chosen


@dataclass
class _Loaded:
    model: Any
    vocabulary: llguidance.LLTokenizer
    context: int
    abandoned: threading.Event = field(default_factory=threading.Event)  # by whoever waits for the current reply

    def leave_if_abandoned(self, *_: object) -> None:
        if self.abandoned.is_set():
            raise InterruptedError


@cache
def _tokenizer(model: str) -> Any:
    folder = fetch(model)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except OSError, ValueError:
        raise UsageError(f"transformers:{model} has no tokenizer that transformers can load.") from None
    if not tokenizer.chat_template:
        raise UsageError(f"transformers:{model} has no chat template. Name an instruction-tuned model.")
    return tokenizer


@cache
def _load(name: str) -> _Loaded:
    transformers.logging.disable_progress_bar()
    device, tokenizer = best_device(), _tokenizer(name)
    try:
        model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            fetch(name), dtype=best_dtype(device), trust_remote_code=False
        )
    except OSError, ValueError:
        raise UsageError(f"transformers:{name} is no text-generation model that transformers can load.") from None
    config = model.config.get_text_config()
    vocabulary = llguidance.hf.from_tokenizer(tokenizer, n_vocab=max(config.vocab_size, len(tokenizer)))
    context = getattr(config, "max_position_embeddings", tokenizer.model_max_length)
    loaded = _Loaded(model.to(device), vocabulary, context)
    # Reading a long prompt can take minutes, and Ctrl-C should not wait for it.
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_pre_hook(loaded.leave_if_abandoned)
    return loaded
