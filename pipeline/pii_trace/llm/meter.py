"""One model's side of the accounts: what its calls are likely to cost, and what they did."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from pathlib import Path

from pii_trace.errors import UsageError
from pii_trace.llm.budget import budget_of
from pii_trace.llm.calls import PROBE, Reply, Request, Tokens
from pii_trace.llm.cost import cost_of, total
from pii_trace.llm.ledger import ledger_in
from pii_trace.llm.settings import LLMSettings
from pii_trace.summary import Usage


class Meter:
    def __init__(self, name: str, settings: LLMSettings, folder: Path | None, share: int) -> None:
        self.name, self.settings = name, settings.for_model(name)
        self.ledger = ledger_in(folder)
        price = cost_of(name, self.settings, Tokens(1, 1), batch=False)
        if price is None and settings.max_cost is not None:
            raise UsageError(
                f"--max-cost needs the price of {name}, which is unknown: "
                f'set input_price and output_price under [llm.models."{name}"] in the config.'
            )
        self.budget = (
            budget_of(self.ledger, settings.max_cost, share) if price and settings.max_cost is not None else None
        )
        self._estimated = self._charged = 0.0
        self._first_call = asyncio.Lock()

    @asynccontextmanager
    async def reserve(self, request: Request, batch: bool, committed: bool = False) -> AsyncIterator[None]:
        """Hold room under the cap for one call."""
        if self.budget and not batch:
            # Reasoning can cost many times the estimate, so the first call goes alone to show how much.
            async with self._first_call:
                if not self._estimated:
                    async with self._room_for(request, batch, committed):
                        yield
                    return
        async with self._room_for(request, batch, committed):
            yield

    def charge(self, request: Request, reply: Reply) -> None:
        if reply.tokens is not None:
            # A server that counts no tokens must not get round the cap.
            usage = self._usage(reply.tokens, batch=False) if reply.tokens.input else self._estimate(request, False)
            self.ledger.record(self.name, usage)
            self.learn(request, reply, batch=False)

    def charge_batch(self, batch_name: str, replies: Iterable[Reply]) -> None:
        usage = total(self._usage(reply.tokens, batch=True) for reply in replies if reply.tokens)
        self.ledger.record_once(batch_name, self.name, usage)

    def learn(self, request: Request, reply: Reply, batch: bool) -> None:
        if self.budget and reply.tokens and request is not PROBE:
            self._estimated += self._estimate(request, batch).cost or 0
            self._charged += self._usage(reply.tokens, batch).cost or 0

    def _room_for(self, request: Request, batch: bool, committed: bool) -> AbstractAsyncContextManager[None]:
        """By the call's estimate, as corrected by the calls so far."""
        if self.budget is None:
            return nullcontext()
        correction = max(1, self._charged / self._estimated) if self._estimated else 1
        return self.budget.reserve(correction * (self._estimate(request, batch).cost or 0), committed)

    def _estimate(self, request: Request, batch: bool) -> Usage:
        return self._usage(Tokens(request.expected_input, request.expected_output), batch)

    def _usage(self, tokens: Tokens, batch: bool) -> Usage:
        cost = cost_of(self.name, self.settings, tokens, batch)
        return Usage(calls=1, input_tokens=tokens.input, output_tokens=tokens.output, cost=cost)
