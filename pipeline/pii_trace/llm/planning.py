"""Before a run: who will receive its text, whether they answer, and what it will cost."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pii_trace.llm.calls import Request, Tokens
from pii_trace.llm.cost import cost_of, ledger_in, total
from pii_trace.llm.endpoints import endpoint_of
from pii_trace.llm.model import open_llm
from pii_trace.llm.prompts import load_prompts
from pii_trace.llm.settings import LLMSettings, is_llm
from pii_trace.llm.windows import windows_of
from pii_trace.records import Conversation
from pii_trace.summary import Usage

if TYPE_CHECKING:
    from pii_trace.config import Config


def hosts(names: Iterable[str], settings: LLMSettings) -> dict[str, str]:
    """The host that each model's text goes to. It makes no call, and leaves out whatever runs in this process."""
    return {
        name: endpoint_of(name, settings.for_model(name)).host
        for name in names
        if is_llm(name) and not name.startswith("transformers:")
    }


def preflight(names: Iterable[str], settings: LLMSettings, folder: Path | None = None) -> None:
    """Check each model's key, name and settings with one cheap call that holds no source text."""
    # Every model is opened before any is called, so that a wrong setting is reported first.
    for llm in [open_llm(name, settings, folder) for name in dict.fromkeys(names) if is_llm(name)]:
        llm.check()


def usage(folder: Path | None) -> dict[str, Usage]:
    """The calls, tokens and cost of a run so far, by model, over all its processes and restarts."""
    return ledger_in(folder).totals()


def estimate(conversations: Iterable[Conversation], config: "Config") -> dict[str, Usage]:
    """What a build would use, from the requests it would send. Retries and reasoning tokens come on top."""
    prompts = load_prompts(config.llm)
    whole: defaultdict[str, Usage] = defaultdict(Usage)
    audit = Usage()
    count = 0
    for conversation in conversations:
        count += 1
        for name, request in first_requests(conversation, config, prompts):
            settings = config.llm.for_model(name)
            tokens = Tokens(request.expected_input, request.expected_output)
            cost = cost_of(name, settings, tokens, settings.batch)
            call = Usage(calls=1, input_tokens=tokens.input, output_tokens=tokens.output, cost=cost)
            if request.task == "audit":
                audit = total([audit, call])
            else:
                whole[name] = total([whole[name], call])
    if audit.calls:
        share = min(1, max(config.audit.share, config.audit.minimum / count))
        sample = Usage(
            calls=math.ceil(audit.calls * share),
            input_tokens=round(audit.input_tokens * share),
            output_tokens=round(audit.output_tokens * share),
            cost=audit.cost and audit.cost * share,
        )
        whole[config.audited_by] = total([whole[config.audited_by], sample])
    return dict(whole)


def first_requests(
    conversation: Conversation, config: "Config", prompts: dict[str, str]
) -> Iterator[tuple[str, Request]]:
    """Each model's requests about a conversation, if no reply needs a second try."""
    # The stages are built on this package, so they can only be imported once it is.
    from pii_trace.annotate.llm import annotation_request
    from pii_trace.audit import audit_request
    from pii_trace.paraphrase.masking import mask
    from pii_trace.paraphrase.passages import groups_of, paraphrase_request, passages_of

    def window_tokens(name: str) -> int:
        return config.llm.for_model(name).window_tokens

    for name in filter(is_llm, config.annotators):
        for window in windows_of(conversation.turns, window_tokens(name)):
            yield name, annotation_request(prompts["annotate"], window)
    if name := config.paraphraser or "":
        passages = passages_of(mask(replace(conversation, spans=())), window_tokens(name))
        for group in groups_of(passages, window_tokens(name)):
            yield name, paraphrase_request(prompts["paraphrase"], group, passages, "und", {})
    if is_llm(name := config.audited_by):
        for window in windows_of(conversation.turns, window_tokens(name)):
            yield name, audit_request(prompts["audit"], window)
