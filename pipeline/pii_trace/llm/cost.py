"""What calls cost: prices, the run's ledger, and the spending cap."""

import asyncio
import os
import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from uuid import uuid4

from pydantic import ValidationError

from pii_trace.errors import PiiTraceError
from pii_trace.files import adapter, to_json, write_lines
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


@dataclass(frozen=True, slots=True)
class Entry:
    model: str
    usage: Usage


class Ledger:
    """Every paid call of a run. Each process appends to a file of its own, so none needs a lock on shared storage."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._own = f"{uuid4().hex}.jsonl"
        self._read: dict[str, tuple[int, dict[str, Usage]]] = {}  # by file: the bytes read so far, and their sums
        self._lock = threading.Lock()

    def record(self, model: str, usage: Usage) -> None:
        if self.folder is None:
            with self._lock:
                _add(self._read.setdefault(self._own, (0, {}))[1], Entry(model, usage))
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / self._own).open("ab") as file:
            file.write(to_json(Entry(model, usage)) + b"\n")

    def record_once(self, name: str, model: str, usage: Usage) -> None:
        """A charge that counts once however often it is recorded, as a batch's may be after a crash."""
        if self.folder is None:
            self.record(model, usage)
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_lines(self.folder / f"{name}.jsonl", [Entry(model, usage)])

    def totals(self) -> dict[str, Usage]:
        """By model. Only lines that are new since the last call are read."""
        with self._lock:
            if self.folder is not None:
                self._read = {path.name: self._catch_up(path) for path in self.folder.glob("*.jsonl")}
            by_model = defaultdict(list)
            for _, sums in self._read.values():
                for model, usage in sums.items():
                    by_model[model].append(usage)
        return {model: total(by_model[model]) for model in sorted(by_model)}

    def _catch_up(self, path: Path) -> tuple[int, dict[str, Usage]]:
        offset, sums = self._read.get(path.name, (0, {}))
        with path.open("rb") as file:
            file.seek(offset)
            for line in file:
                if not line.endswith(b"\n"):  # still being written, or cut off by a crash
                    break
                offset += len(line)
                with suppress(ValidationError):
                    _add(sums, adapter(Entry).validate_json(line))
        return offset, sums


def _add(sums: dict[str, Usage], entry: Entry) -> None:
    sums[entry.model] = total([sums.get(entry.model, Usage()), entry.usage])


def ledger_in(folder: Path | None) -> Ledger:
    return _ledger(folder and folder.absolute() / "ledger", os.getpid())


@cache
def _ledger(folder: Path | None, pid: int) -> Ledger:
    return Ledger(folder)


class Budget:
    """The spending cap. A call starts only if its likely cost fits beside what is spent and what is under way."""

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
