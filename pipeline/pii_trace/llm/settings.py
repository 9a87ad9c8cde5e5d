"""How to reach each language model, and how much to ask of it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_serializer,
    field_validator,
    model_validator,
)

from pii_trace.settings import Settings

PROVIDERS = ("openai", "anthropic", "transformers")


def is_llm(name: str) -> bool:
    """Whether an annotator's name stands for a language model, such as `openai:gpt-6-luna`."""
    provider, _, model = name.partition(":")
    return provider in PROVIDERS and bool(model.strip())


class ModelSettings(Settings):
    base_url: str | None = None
    """A compatible server to use instead of the vendor's, such as `http://localhost:11434/v1`."""
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")
    """The environment variable that holds the key. By default the vendor's, or PII_TRACE_API_KEY with `base_url`."""
    batch: bool = False
    """Use the vendor's batch API: half the price, with answers within a day."""
    concurrency: PositiveInt = 16
    """The most calls in flight."""
    requests_per_minute: PositiveInt | None = None
    """Calls are spaced to stay under this."""
    tokens_per_minute: PositiveInt | None = None
    """Calls are spaced to stay under this, by an estimate of their input and output."""
    timeout: PositiveFloat = 300
    """Seconds to wait for one reply."""
    retries: NonNegativeInt = 5
    """How often a call is repeated after a timeout, a lost connection or a server error."""
    attempts: PositiveInt = 3
    """How often a question is put when the reply is refused, cut short or unusable."""
    window_tokens: int = Field(default=8000, ge=200)
    """The most conversation text in one call. Longer conversations go in several."""
    max_output_tokens: PositiveInt | None = None
    """The most tokens in one reply, reasoning included. By default, twice the expected reply and 4,096 more."""
    input_price: NonNegativeFloat | None = None
    """US dollars for a million input tokens, where the bundled price list lacks the model or is wrong for you."""
    output_price: NonNegativeFloat | None = None
    """US dollars for a million output tokens."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """More fields for each request, such as `{ reasoning_effort = "low" }`."""

    @field_validator("base_url")
    @classmethod
    def _plain_http_url(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("must be a URL such as http://localhost:11434/v1")
            if parts.username or parts.password or parts.query:
                raise ValueError("must hold no password or query; put the key in PII_TRACE_API_KEY")
        return url

    @field_validator("api_key_env", mode="wrap")
    @classmethod
    def _a_variables_name(cls, name: object, validate: Callable[[object], str | None]) -> str | None:
        try:
            return validate(name)
        except ValidationError:
            raise ValueError("must name an environment variable, such as OPENAI_API_KEY; not the key itself") from None

    @model_validator(mode="after")
    def _both_prices(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("input_price and output_price go together")
        return self


class LLMSettings(ModelSettings):
    """Settings for every model, and under `models` the exceptions for single ones."""

    max_cost: NonNegativeFloat | None = None
    """Stop before the run has cost more than this many US dollars."""
    prompts: Path | None = None
    """A folder whose annotate.md, paraphrase.md or audit.md take the place of the bundled prompts."""
    models: dict[str, ModelSettings] = Field(default_factory=dict)
    """Settings for one model, by its full name."""

    def for_model(self, name: str) -> ModelSettings:
        shared = self.model_dump(include=set(ModelSettings.model_fields))
        own = self.models[name].model_dump(exclude_unset=True) if name in self.models else {}
        return ModelSettings.model_validate(shared | own)

    @field_validator("prompts")
    @classmethod
    def _absolute(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser().absolute()

    @field_validator("models")
    @classmethod
    def _named_in_full(cls, models: dict[str, ModelSettings]) -> dict[str, ModelSettings]:
        if not all(map(is_llm, models)):
            raise ValueError('each table needs a full name, such as [llm.models."openai:gpt-6-luna"]')
        return models

    @field_serializer("models")
    def _exceptions_only(self, models: dict[str, ModelSettings]) -> dict[str, dict[str, Any]]:
        """Written out in full, a model's defaults would hide the shared settings when read back."""
        return {name: own.model_dump(exclude_unset=True) for name, own in models.items()}
