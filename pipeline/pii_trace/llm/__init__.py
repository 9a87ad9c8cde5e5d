"""The language-model seam. Importing it loads no SDK: that waits until a model is opened."""

from pii_trace.llm.dry_run import estimate
from pii_trace.llm.ledger import usage
from pii_trace.llm.model import LLM, open_llm, stop
from pii_trace.llm.prompts import prompt_hashes
from pii_trace.llm.readiness import hosts, preflight
from pii_trace.llm.settings import LLMSettings, is_llm

__all__ = [
    "LLM",
    "LLMSettings",
    "estimate",
    "hosts",
    "is_llm",
    "open_llm",
    "preflight",
    "prompt_hashes",
    "stop",
    "usage",
]
