"""The vendors' batch APIs. Requests gather here and go out together; a ticket on disk follows each batch."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from filelock import AsyncFileLock
from pydantic import ValidationError

from pii_trace.batching import batched_by_size
from pii_trace.files import read_json, to_json, write_bytes
from pii_trace.llm.calls import Fault, Reply, Request
from pii_trace.llm.line import Line
from pii_trace.llm.loop import together

QUIET_SECONDS = 2.0  # a batch goes out once no request has joined it for this long
FIRST_POLL, LONGEST_POLL = 1.0, 60.0
MOST_REQUESTS = 10_000
MOST_TOKENS = 10_000_000  # far enough under both vendors' 200 MB, even with every character escaped
CLOCK_SLACK = 3600


@dataclass(frozen=True, slots=True)
class Ticket:
    """Written before its batch is sent, so that no crash leaves a batch that the run does not know of."""

    name: str
    ids: tuple[str, ...]
    sent_at: float
    batch_ids: tuple[str, ...] = ()  # empty until the vendor has answered; several if a crash left it in doubt
    collected: bool = False

    @property
    def not_before(self) -> float:
        return self.sent_at - CLOCK_SLACK

    @property
    def not_after(self) -> float:
        return self.sent_at + CLOCK_SLACK


class QueueFull(Exception):
    """The vendor turned a batch away because the account has too many tokens queued."""


class BatchBackend(Protocol):
    async def submit(self, ticket: Ticket, requests: Mapping[str, Request]) -> str: ...

    async def find(self, ticket: Ticket) -> list[str]:
        """The batches that may be this ticket's, when the answer to `submit` was lost."""

    async def has_ended(self, batch_id: str) -> bool: ...

    async def results(self, batch_id: str) -> dict[str, Reply | None]:
        """By request id; None for a request that expired or met a passing fault."""

    async def delete(self, batch_id: str) -> None:
        """Remove the requests and replies from the vendor's storage."""


class Batches:
    def __init__(self, backend: BatchBackend, line: Line, folder: Path) -> None:
        self.backend, self.line, self.folder = backend, line, folder
        self._replies = folder / "replies"
        # The requests that earlier runs sent, and so paid for.
        self.inherited = {id for ticket in self._tickets() for id in ticket.ids}
        self.inherited.update(path.name for path in self._replies.glob("*"))
        self._gathered: dict[str, Request] = {}
        self._dispatch: asyncio.Task[dict[str, asyncio.Task[bool]]] | None = None
        self._following: dict[str, asyncio.Task[bool]] = {}  # by ticket
        self._queued: set[str] = set()  # the tickets whose batches have not ended
        self._most_requests = MOST_REQUESTS
        self._turn = asyncio.Lock()

    async def send(self, id: str, request: Request) -> Reply:
        """The reply to a request, from an earlier batch if one holds it. What a batch leaves undone is sent again."""
        misses = 0
        async with self.line.meter.reserve(request, batch=True, committed=id in self.inherited):
            while misses <= self.line.settings.retries:
                self.line.check_running()
                # Also for a reply that is here already: a crash may have left its batch undeleted.
                self._gathered[id] = request
                self._dispatch = self._dispatch or asyncio.create_task(self._send_gathered())
                following = (await self._dispatch).get(id)
                if following is None or await following:  # a batch that found the queue full was never tried
                    misses += 1
                if reply := self._collected(id):
                    self.line.meter.learn(request, reply, batch=True)
                    return reply
        return self.line.give_up(Fault("broken", f"no reply in {misses} batches"))

    def forget(self, ids: Iterable[str]) -> None:
        """Drop the replies to a question that failed, so that next time it is really asked again."""
        for id in ids:
            (self._replies / id).unlink(missing_ok=True)
            self.inherited.discard(id)

    async def _send_gathered(self) -> dict[str, asyncio.Task[bool]]:
        """Send what no batch holds yet. Returns, by request id, the task that follows its batch."""
        size = 0
        while size < len(self._gathered):
            size = len(self._gathered)
            await self.line.sleep(QUIET_SECONDS)
        requests, self._gathered, self._dispatch = self._gathered, {}, None
        async with self._locked():
            tickets = [await self._confirm(ticket) for ticket in self._tickets()]
            sent = {id for ticket in tickets for id in ticket.ids}
            fresh = {id: one for id, one in requests.items() if id not in sent and not self._collected(id)}
            tickets += [await self._submit(part) for part in self._parts(fresh)]
        for ticket in tickets:
            if ticket.ids and ticket.name not in self._following:
                self._queued.add(ticket.name)
                self._following[ticket.name] = asyncio.create_task(self._follow(ticket))
        return {id: self._following[ticket.name] for ticket in tickets for id in ticket.ids}

    def _parts(self, requests: Mapping[str, Request]) -> Iterator[dict[str, Request]]:
        parts = batched_by_size(requests.items(), lambda item: item[1].expected_input, MOST_TOKENS, self._most_requests)
        return map(dict, parts)

    async def _submit(self, requests: Mapping[str, Request]) -> Ticket:
        ticket = self._save(Ticket(uuid4().hex, tuple(requests), time.time()))
        tried = False

        async def submit_once() -> list[str]:
            nonlocal tried
            found = await self.backend.find(ticket) if tried else []  # the failed try may have got through
            tried = True
            return self._unclaimed(found) or [await self.backend.submit(ticket, requests)]

        return self._save(replace(ticket, batch_ids=tuple(await self._ask(submit_once))))

    async def _confirm(self, ticket: Ticket) -> Ticket:
        """Settle a ticket whose process died while sending it. If its batch never arrived, it covers nothing."""
        if ticket.batch_ids:
            return ticket
        if found := self._unclaimed(await self._ask(partial(self.backend.find, ticket))):
            return self._save(replace(ticket, batch_ids=tuple(found)))
        self._path(ticket).unlink()
        return replace(ticket, ids=())

    async def _follow(self, ticket: Ticket) -> bool:
        """Wait for a batch, store its replies and delete it. False if the vendor's queue had no room for it."""
        try:
            await together(map(self._wait_for, ticket.batch_ids))
        finally:
            self._queued.discard(ticket.name)
        try:
            async with self._locked():
                if self._path(ticket).exists():  # or else another process got here first
                    await self._collect(read_json(self._path(ticket), Ticket))
        except QueueFull:
            await self._make_room(ticket)
            return False
        return True

    async def _wait_for(self, batch_id: str) -> None:
        delay = FIRST_POLL
        while not await self._unless_gone(partial(self.backend.has_ended, batch_id), True):
            await self.line.sleep(delay)
            delay = min(delay * 1.5, LONGEST_POLL)

    async def _collect(self, ticket: Ticket) -> None:
        turned_away: Exception | None = None
        if not ticket.collected:
            try:
                ticket = await self._download(ticket)
            except (QueueFull, Fault) as error:
                turned_away = error
        for batch_id in ticket.batch_ids:
            await self._unless_gone(partial(self.backend.delete, batch_id), None)
        self._path(ticket).unlink()
        if isinstance(turned_away, Fault):
            self.line.give_up(turned_away)
        if turned_away:
            raise turned_away

    async def _download(self, ticket: Ticket) -> Ticket:
        ours, replies = [], dict[str, Reply]()
        for batch_id in ticket.batch_ids:
            results: dict[str, Reply | None] = await self._unless_gone(partial(self.backend.results, batch_id), {})
            if results.keys() <= set(ticket.ids):  # a candidate may prove to be someone else's: leave that alone
                ours.append(batch_id)
                replies |= {id: reply for id, reply in results.items() if reply}
        self._replies.mkdir(exist_ok=True)
        for id, reply in replies.items():
            (self._replies / id).write_bytes(to_json(reply))
        self.line.meter.charge_batch(ticket.name, replies.values())
        return self._save(replace(ticket, batch_ids=tuple(ours), collected=True))

    async def _make_room(self, ticket: Ticket) -> None:
        """Wait for the batches that did get in. If there are none, this one is too large by itself."""
        if self._queued:
            await asyncio.wait([self._following[name] for name in self._queued])
        elif len(ticket.ids) > 1:
            self._most_requests = min(self._most_requests, len(ticket.ids) // 2)
        else:
            self.line.give_up(Fault("busy", "no room in its batch queue"))

    async def _ask[T](self, call: Callable[[], Awaitable[T]]) -> T:
        try:
            return await self.line.persist(call, self.line.settings.retries)
        except Fault as fault:
            if fault.status in (404, 405):
                self.line.halt(f"The server of {self.line.meter.name} has no batch API. Run again without --batch.")
            self.line.give_up(fault)

    async def _unless_gone[T](self, call: Callable[[], Awaitable[T]], if_gone: T) -> T:
        try:
            return await self.line.persist(call, self.line.settings.retries)
        except Fault as fault:
            if fault.status == 404:
                return if_gone
            if fault.kind == "rejected" and fault.status is None:  # the batch itself failed, not this call
                raise
            self.line.give_up(fault)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        async with self._turn, AsyncFileLock(self.folder / "lock", run_in_executor=False):
            yield

    def _collected(self, id: str) -> Reply | None:
        with suppress(FileNotFoundError, ValidationError):
            return read_json(self._replies / id, Reply)
        return None

    def _unclaimed(self, batch_ids: list[str]) -> list[str]:
        claimed = {id for ticket in self._tickets() for id in ticket.batch_ids} if batch_ids else set()
        return [id for id in batch_ids if id not in claimed]

    def _tickets(self) -> list[Ticket]:
        tickets = []
        for path in sorted(self.folder.glob("*.json")):
            with suppress(FileNotFoundError):
                tickets.append(read_json(path, Ticket))
        return tickets

    def _path(self, ticket: Ticket) -> Path:
        return self.folder / f"{ticket.name}.json"

    def _save(self, ticket: Ticket) -> Ticket:
        write_bytes(self._path(ticket), to_json(ticket))
        return ticket
