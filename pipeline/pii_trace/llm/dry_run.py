"""What a build would cost, from the requests that it would send."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from pii_trace.llm.calls import Request, Tokens
from pii_trace.llm.cost import cost_of, total
from pii_trace.llm.prompts import load_prompts
from pii_trace.llm.settings import ModelSettings, is_llm
from pii_trace.llm.windows import windows_of
from pii_trace.records import Conversation
from pii_trace.summary import Usage

if TYPE_CHECKING:
    from pii_trace.config import Config


def estimate(conversations: Iterable[Conversation], config: Config) -> dict[str, Usage]:
    """By model. Retries and reasoning tokens come on top."""
    prompts = load_prompts(config.llm)
    settings = {name: config.llm.for_model(name) for name in config.models if is_llm(name)}
    sums: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    count = 0
    for conversation in conversations:
        count += 1
        for name, request in _first_requests(conversation, config, settings, prompts):
            sums[name, request.task].update(calls=1, input=request.expected_input, output=request.expected_output)

    by_model = defaultdict(list)
    for (name, task), whole in sums.items():
        share = min(1, max(config.audit.share, config.audit.minimum / count)) if task == "audit" else 1
        by_model[name].append(_priced(name, settings[name], whole, share))
    return {name: total(usages) for name, usages in by_model.items()}


def _priced(name: str, settings: ModelSettings, whole: Mapping[str, int], share: float) -> Usage:
    """The mean call is priced, not the sum: very long prompts have a higher rate."""
    calls = whole["calls"]
    mean = Tokens(math.ceil(whole["input"] / calls), math.ceil(whole["output"] / calls))
    price = cost_of(name, settings, mean, settings.batch)
    return Usage(
        calls=math.ceil(calls * share),
        input_tokens=round(whole["input"] * share),
        output_tokens=round(whole["output"] * share),
        cost=price and price * calls * share,
    )


def _first_requests(
    conversation: Conversation, config: Config, settings: Mapping[str, ModelSettings], prompts: Mapping[str, str]
) -> Iterator[tuple[str, Request]]:
    """Each model's requests about a conversation, if no reply needs a second try."""
    # The stages are built on this package, so they can only be imported once it is.
    from pii_trace.annotate.llm import annotation_request
    from pii_trace.audit import audit_request
    from pii_trace.paraphrase.masking import mask
    from pii_trace.paraphrase.passages import groups_of, paraphrase_request, passages_of

    for name in filter(is_llm, config.annotators):
        for window in windows_of(conversation.turns, settings[name].window_tokens):
            yield name, annotation_request(prompts["annotate"], window)
    if name := config.paraphraser or "":
        passages = passages_of(mask(replace(conversation, spans=())), settings[name].window_tokens)
        for group in groups_of(passages, settings[name].window_tokens):
            yield name, paraphrase_request(prompts["paraphrase"], group, passages, "und", {})
    if is_llm(name := config.audited_by):
        for window in windows_of(conversation.turns, settings[name].window_tokens):
            yield name, audit_request(prompts["audit"], window)
