"""What calls cost."""

from collections.abc import Iterable
from contextlib import suppress

from pii_trace.llm.calls import Tokens
from pii_trace.llm.settings import ModelSettings
from pii_trace.summary import Usage

BATCH_DISCOUNT = 0.5  # at both vendors


def cost_of(name: str, settings: ModelSettings, tokens: Tokens, batch: bool) -> float | None:
    """US dollars, or None when the price is unknown. The price list is the installed one; nothing is fetched."""
    provider, _, model = name.partition(":")
    if provider == "transformers":
        return 0.0
    discount = BATCH_DISCOUNT if batch else 1
    if settings.input_price is not None and settings.output_price is not None:
        return discount * (tokens.input * settings.input_price + tokens.output * settings.output_price) / 1e6

    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=max(tokens.input, tokens.cache_read + tokens.cache_write),
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    # A reseller's own price comes first. Any other server that uses a vendor's model name is taken for a gateway.
    if settings.base_url:
        with suppress(LookupError):
            price = genai_prices.calc_price(counts, model, provider_api_url=settings.base_url)
            return discount * float(price.total_price)
    with suppress(LookupError):
        return discount * float(genai_prices.calc_price(counts, model, provider_id=provider).total_price)
    return None


def total(usages: Iterable[Usage]) -> Usage:
    parts = list(usages)
    costs = [part.cost for part in parts if part.cost is not None]
    return Usage(
        calls=sum(part.calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost=sum(costs) if len(costs) == len(parts) else None,
    )
