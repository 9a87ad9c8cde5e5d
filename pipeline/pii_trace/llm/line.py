"""The line to one model: pace, retries, and telling one bad request from a model that is out of reach."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NoReturn

from pii_trace.errors import PiiTraceError
from pii_trace.llm.calls import PROBE, Backend, Fault, Reply, Request
from pii_trace.llm.endpoints import Endpoint
from pii_trace.llm.meter import Meter
from pii_trace.llm.settings import ModelSettings

FIRST_DELAY = 0.5
LONGEST_DELAY = 60
LONGEST_RETRY_AFTER = 600
PROBE_RETRIES = 4  # a few seconds, in which a server that is starting can come up
BUSY_RETRIES = 9  # in a row with no call getting through: over two minutes, so a limit per minute has been reset


class Line:
    def __init__(self, backend: Backend, endpoint: Endpoint | None, meter: Meter, share: int) -> None:
        self.backend, self.endpoint, self.meter, self.share = backend, endpoint, meter, share
        self.settings: ModelSettings = meter.settings
        self.halted: str | None = None
        self._halt = asyncio.Event()
        self._slots = asyncio.Semaphore(max(1, self.settings.concurrency // share))
        self._next_start = self._paused_until = 0.0
        self._replies = 0
        self._probe: asyncio.Task[None] | None = None

    async def send(self, request: Request) -> Reply:
        """A reply, perhaps a failed one. If the model itself is out of reach, `PiiTraceError` instead."""
        async with self._slots:
            self.check_running()
            try:
                async with self.meter.reserve(request, batch=False):
                    reply = await self.persist(lambda: self._call(request), self.settings.retries)
            except Fault as fault:
                return await self._explain(fault)
            except PiiTraceError as error:
                self.halt(str(error))
        return reply

    async def probe(self) -> None:
        """One cheap call with no source text, shared by all who wonder at once whether the model still answers."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._send_probe())
        await self._probe

    async def persist[T](self, call: Callable[[], Awaitable[T]], retries: int) -> T:
        """Repeat a call through passing faults. Raises the last `Fault`."""
        failures = refusals = 0
        replies = self._replies
        while True:
            self.check_running()
            try:
                return await call()
            except Fault as fault:
                if fault.kind == "busy":
                    refusals = refusals + 1 if replies == self._replies else 1
                    replies = self._replies
                else:
                    failures += 1
                hopeless = fault.kind in ("denied", "overflow", "rejected")
                if hopeless or failures > retries or refusals > BUSY_RETRIES:
                    raise
                await self._back_off(fault, failures + refusals)

    async def sleep(self, seconds: float) -> None:
        """Wait, but not beyond the end of the run."""
        if seconds > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._halt.wait(), seconds)
        self.check_running()

    def check_running(self) -> None:
        if self.halted:
            raise PiiTraceError(self.halted)

    def halt(self, message: str) -> NoReturn:
        """Start no more calls. Those in flight may finish."""
        self.halted = self.halted or message
        self._halt.set()
        raise PiiTraceError(self.halted) from None

    def give_up(self, fault: Fault, quote_server: bool = False) -> NoReturn:
        where = f"{self.meter.name} at {self.endpoint.host}" if self.endpoint else self.meter.name
        said = self.endpoint.without_key(fault.said) if quote_server and self.endpoint else ""
        said = " ".join("".join(filter(str.isprintable, word)) for word in said.split())[:300]
        cause = f'{fault.cause} ("{said}")' if said else fault.cause
        self.halt(f"{where} gave {cause}. {self._remedy(fault)}, then run the same command to resume.")

    def _remedy(self, fault: Fault) -> str:
        if self.endpoint and (fault.kind == "denied" or fault.status == 403):
            return f"Check the key in {self.endpoint.key_variable} and the account's credit"
        if self.endpoint and fault.status == 404 and not self.endpoint.hosted:
            return "Check the model's name and the URL, which for most servers ends in /v1"
        return {
            "busy": "Wait for the rate limit to lift, or lower llm.concurrency",
            "timeout": "Check the server, or raise llm.timeout or lower llm.concurrency",
            "broken": "Check that the server is up and the URL right",
            "overflow": "Set a lower llm.max_output_tokens",
        }.get(fault.kind, "Check the model's name, the URL and the settings")

    async def _call(self, request: Request) -> Reply:
        await self._wait_turn(request)
        try:
            reply = await self.backend.complete(request)
        except Fault as fault:
            if fault.kind == "timeout":  # a hung server must not cost a full timeout for each retry
                if request is PROBE:
                    self.give_up(fault)
                await self.probe()
            raise
        self._replies += 1
        self.meter.charge(request, reply)
        return reply

    async def _wait_turn(self, request: Request) -> None:
        """Space calls evenly under the limits per minute, and sit out any pause that the server asked for."""
        loads = (
            (1, self.settings.requests_per_minute),
            (request.expected_input + request.expected_output, self.settings.tokens_per_minute),
        )
        gap = max(60 * load * self.share / limit if limit else 0 for load, limit in loads)
        while True:
            start = max(time.monotonic(), self._next_start, self._paused_until)
            self._next_start = start + gap
            await self.sleep(start - time.monotonic())
            if self._paused_until <= start:
                return

    async def _back_off(self, fault: Fault, count: int) -> None:
        if fault.retry_after is None:
            await self.sleep(min(FIRST_DELAY * 2 ** (count - 1), LONGEST_DELAY) * random.uniform(0.75, 1))
        elif fault.retry_after > LONGEST_RETRY_AFTER:
            self.give_up(Fault("busy", f"{fault.cause} and asks for a pause of {fault.retry_after / 60:.0f} minutes"))
        else:
            self._paused_until = max(self._paused_until, time.monotonic() + fault.retry_after)
            await self.sleep(fault.retry_after)

    async def _explain(self, fault: Fault) -> Reply:
        """A fault is the record's only if the model answers other calls."""
        if fault.kind == "overflow":
            return Reply(failure="context overflow")
        if fault.kind != "busy":
            await self.probe()
        if fault.kind in ("busy", "denied"):
            self.give_up(fault)
        return Reply(failure="rejected" if fault.kind == "rejected" else "no reply")

    async def _send_probe(self) -> None:
        try:
            await self.persist(lambda: self._call(PROBE), min(PROBE_RETRIES, self.settings.retries))
        except Fault as fault:
            self.give_up(fault, quote_server=True)
