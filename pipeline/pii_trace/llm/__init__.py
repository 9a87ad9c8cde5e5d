"""The language-model seam. Importing it loads no SDK: that waits until a model is opened."""

from pii_trace.llm.settings import LLMSettings, is_llm

__all__ = ["LLMSettings", "is_llm"]
