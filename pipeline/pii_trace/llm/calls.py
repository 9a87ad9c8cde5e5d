"""What goes to a model and what comes back, whoever serves it."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pii_trace.llm.settings import ModelSettings

REASONING_TOKENS = 4096
MOST_OUTPUT_TOKENS = 16_000
MESSAGE_TOKENS = 12  # what a chat template adds around the messages


def count_tokens(text: str) -> int:
    """An estimate that needs no tokenizer: four bytes a token is close for most scripts."""
    return len(text.encode()) // 4 + 1


@dataclass(frozen=True, slots=True)
class Tokens:
    input: int = 0  # cached tokens included
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True, slots=True)
class Request:
    task: str  # the prompt's name
    system: str
    user: str = field(repr=False)
    schema: dict[str, Any]
    expected_output: int  # tokens in a usual reply
    attempt: int = 0

    @property
    def expected_input(self) -> int:
        return sum(map(count_tokens, (self.system, self.user, json.dumps(self.schema)))) + MESSAGE_TOKENS

    def output_limit(self, settings: ModelSettings) -> int:
        """Not simply a large number: rate limits and self-hosted servers count the limit against the request."""
        usual = 2 * self.expected_output + REASONING_TOKENS * 2**self.attempt
        return settings.max_output_tokens or min(usual, MOST_OUTPUT_TOKENS)


PROBE = Request(
    "probe",
    "You answer in JSON.",
    'Reply with {"ok": true}.',
    {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"], "additionalProperties": False},
    expected_output=8,
)

Failure = Literal["refusal", "truncated", "context overflow", "rejected", "no reply"]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = field(default="", repr=False)
    tokens: Tokens | None = None  # None when nothing was charged
    failure: Failure | None = None


FaultKind = Literal["busy", "timeout", "broken", "denied", "overflow", "rejected"]


@dataclass
class Fault(Exception):
    """A call that brought no reply. `said` is the server's own message, which may quote the request."""

    kind: FaultKind
    cause: str
    said: str = field(default="", repr=False)
    status: int | None = None
    retry_after: float | None = None

    def __str__(self) -> str:
        return self.cause


class NoAnswer(Exception):
    """One question got no usable answer. The message is a short cause that never quotes a conversation."""


class TooLong(NoAnswer):
    """The question or its answer does not fit the model; its halves may."""


class Unusable(Exception):
    """Raised by a reply's reader. The message goes back to the model, so that it can do better."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause)
        self.advice = advice


class Backend(Protocol):
    async def complete(self, request: Request) -> Reply:
        """Make one call, with no retry. Raises `Fault`."""
