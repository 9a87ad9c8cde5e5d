"""The spending cap."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from pii_trace.errors import PiiTraceError
from pii_trace.llm.ledger import Ledger


class Budget:
    """A call starts only if its likely cost fits beside what is spent and what is under way."""

    def __init__(self, ledger: Ledger, cap: float, share: int) -> None:
        self.ledger, self.cap, self.share = ledger, cap, share
        self._under_way = 0.0
        self._calls = 0
        self._queue = asyncio.Lock()
        self._ended = asyncio.Event()

    @asynccontextmanager
    async def reserve(self, likely_cost: float, committed: bool = False) -> AsyncIterator[None]:
        """Wait for room, unless the cost is `committed`: owed already, as for a batch sent before a restart."""
        if not committed:
            async with self._queue:
                while self._calls and not self._fits(likely_cost):
                    self._ended.clear()
                    await self._ended.wait()
                if not self._fits(likely_cost):
                    raise PiiTraceError(
                        f"Stopped at the spending cap of ${self.cap:g}, with ${self._spent():.4f} spent. "
                        "Run again with a higher --max-cost to go on; nothing is paid for twice."
                    )
        self._under_way += likely_cost
        self._calls += 1
        try:
            yield
        finally:
            self._under_way -= likely_cost
            self._calls -= 1
            self._ended.set()

    def _spent(self) -> float:
        return sum(usage.cost or 0 for usage in self.ledger.totals().values())

    def _fits(self, likely_cost: float) -> bool:
        # The other processes are taken to have as much under way as this one.
        return self._spent() + (self._under_way + likely_cost) * self.share <= self.cap


@cache
def budget_of(ledger: Ledger, cap: float, share: int) -> Budget:
    """One for all of a run's models."""
    return Budget(ledger, cap, share)
