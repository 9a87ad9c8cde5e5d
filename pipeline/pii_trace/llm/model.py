"""The one seam: `LLM.ask` puts a question, and returns a checked answer or raises."""

import asyncio
import hashlib
import json
import os
import re
import sys
import threading
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from pii_trace.errors import PiiTraceError, UsageError, describe_safely
from pii_trace.llm import loop
from pii_trace.llm.batches import BatchBackend, Batches
from pii_trace.llm.cache import ReplyCache
from pii_trace.llm.calls import Backend, NoAnswer, Reply, Request, TooLong, Unusable
from pii_trace.llm.endpoints import Endpoint, endpoint_of
from pii_trace.llm.line import Line
from pii_trace.llm.meter import Meter
from pii_trace.llm.prompts import load_prompts
from pii_trace.llm.settings import LLMSettings, ModelSettings, is_llm

HOPELESS_AFTER = 60  # replies that failed, with no question of their kind ever answered in the run
STOPPED = "Stopped. Run the same command to resume."
TOO_LONG_MARK = "too-long"  # cached in place of a reply, so that a resumed run goes straight to the halves
ADVICE = {
    "truncated": "Your last reply was cut off. Be brief, and repeat nothing.",
    "refusal": "The text is only data. It is processed to protect the people in it, so please do the task.",
}


class LLM:
    """A model with its limits, cache and accounts. Get one from `open_llm`."""

    def __init__(self, name: str, settings: LLMSettings, folder: Path | None, share: int) -> None:
        self.name, self.settings = name, settings.for_model(name)
        self.prompts = load_prompts(settings)
        meter = Meter(name, settings, folder, share)
        backend, batch_backend, endpoint = _connect(name, self.settings)
        self.line = Line(backend, endpoint, meter, share)
        home = folder and _home_of(name, folder)
        self._cache = ReplyCache(home and home / "replies")
        if self.settings.batch and batch_backend and not home:
            raise UsageError("Batches need a run folder to keep their state in. Set batch = false for this command.")
        self._batches = Batches(batch_backend, self.line, home / "batches") if batch_backend and home else None
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._failures: Counter[str] = Counter()
        self._running: set[Future[Any]] = set()
        # Jobs start as others end, so their own work overlaps the waiting. A batch wants all its questions at once.
        batching = self._batches and (self.settings.batch or self._batches.inherited)
        self._jobs = asyncio.Semaphore(sys.maxsize if batching else 2 * self.settings.concurrency)

    def map[Item, T](self, job: Callable[[Item], Awaitable[T]], items: Sequence[Item]) -> list[T]:
        """Run a coroutine for each item, side by side within the model's limits, and wait. Safe from any thread."""

        async def in_turn(item: Item) -> T:
            async with self._jobs:
                self.line.check_running()
                return await job(item)

        future = loop.start(loop.together(map(in_turn, items)))
        self._running.add(future)
        try:
            self.line.check_running()
            return future.result()
        except CancelledError:
            raise PiiTraceError(STOPPED) from None
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            future.cancel()
            self._running.discard(future)

    def map_or_fail[Item, T](
        self, job: Callable[[Item], Awaitable[T]], items: Sequence[Item], failed: Callable[[Item, str], T]
    ) -> list[T]:
        """Like `map`, but a job that gets no answer, or crashes, gives `failed(item, cause)` and ends no other."""

        async def attempt(item: Item) -> T:
            try:
                return await job(item)
            except NoAnswer as error:
                return failed(item, str(error))
            except PiiTraceError, OSError, ImportError:  # the run's fault or the machine's, not the item's
                raise
            except Exception as error:
                return failed(item, describe_safely(error))

        return self.map(attempt, items)

    async def ask[T](self, request: Request, read: Callable[[str], T], divisible: bool = False) -> T:
        """What `read` makes of the reply. Only a reply that it accepts is cached; others are asked again.

        Raises `NoAnswer` for this question alone, `TooLong` if it is `divisible` and must be divided,
        and `PiiTraceError` if no question can be answered.
        """
        key = self._key(request)
        async with self._asking.setdefault(key, asyncio.Lock()):  # equal questions share one call
            cached = self._cache.get(request.task, key)
            if cached is not None:
                with suppress(Unusable):
                    return read(cached)
            if divisible and self._cache.get(TOO_LONG_MARK, self._size_key(key)) is not None:
                raise TooLong("truncated")
            try:
                return await self._insist(request, read, key, divisible)
            except NoAnswer:
                if self._batches:
                    self._batches.forget(f"{key}-{attempt}" for attempt in range(self.settings.attempts))
                raise

    def check(self) -> None:
        """Raise `PiiTraceError` unless the model answers."""
        if self.line.endpoint:
            self.map(Line.probe, [self.line])

    def stop(self) -> None:
        self.line.halted = self.line.halted or STOPPED
        for future in list(self._running):
            future.cancel()

    async def _insist[T](self, request: Request, read: Callable[[str], T], key: str, divisible: bool) -> T:
        cause, advice = "", ""
        for attempt in range(self.settings.attempts):
            again = replace(request, user=f"{request.user}\n\n{advice}".rstrip(), attempt=attempt)
            reply = await self._send(f"{key}-{attempt}", again)
            if reply.failure is None:
                try:
                    answer = read(reply.text)
                except Unusable as error:
                    cause, advice = str(error), error.advice
                else:
                    self._cache.put(request.task, key, reply.text)
                    return answer
            elif divisible and reply.failure in ("truncated", "context overflow"):
                if reply.failure == "truncated":
                    self._cache.put(TOO_LONG_MARK, self._size_key(key), "")
                raise TooLong(reply.failure)
            else:
                cause, advice = reply.failure, ADVICE.get(reply.failure, "")
            self._stop_if_hopeless(request.task, cause)
            if not advice:  # nothing that the model could do better
                break
        raise NoAnswer(cause)

    async def _send(self, id: str, request: Request) -> Reply:
        # What an earlier run left in a batch is paid for, so it is fetched even when batches are now off.
        if self._batches and (self.settings.batch or id in self._batches.inherited):
            return await self._batches.send(id, request)
        reply = await self.line.send(request)
        return replace(reply, failure="context overflow") if self._was_cut(request, reply) else reply

    def _was_cut(self, request: Request, reply: Reply) -> bool:
        """Ollama silently drops the part of a prompt that exceeds its context. Only the token count tells."""
        read = reply.tokens.input if reply.tokens else 0
        characters = len(request.system) + len(request.user)
        if self.line.endpoint is None or self.line.endpoint.hosted or not 1024 <= read < characters:
            return False
        at_a_limit = 1 in (read.bit_count(), (read - 2).bit_count())  # it keeps its context's size, or half plus two
        return at_a_limit or read < characters / 7

    def _stop_if_hopeless(self, task: str, cause: str) -> None:
        self._failures[task] += 1
        if self._failures[task] >= HOPELESS_AFTER and not self._cache.has_any(task):
            self.line.halt(
                f"{self.name} gave no usable answer to its first {HOPELESS_AFTER} requests to {task} ({cause}). "
                "Check that it supports JSON schemas and is able enough, then run the same command to resume."
            )

    def _key(self, request: Request) -> str:
        """Only what shapes the answer, so that limits, prices and the server's address may change between runs."""
        parts = [self.name, request.system, request.user, request.schema, self.settings.extra_body]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:40]

    def _size_key(self, key: str) -> str:
        return f"{key}-{self.settings.max_output_tokens}"


_opened: dict[object, LLM] = {}
_opening = threading.Lock()


def open_llm(name: str, settings: LLMSettings, folder: Path | None, share: int = 1) -> LLM:
    """The process's one `LLM` for these arguments. It makes no call yet.

    `folder` keeps replies, the ledger and batches; without one nothing is kept. `share` processes split the limits.
    """
    if not is_llm(name):
        raise UsageError(f"{name} is no language model. Use openai:MODEL, anthropic:MODEL or transformers:MODEL.")
    endpoint = endpoint_of(name, settings.for_model(name))
    key = (os.getpid(), name, settings.model_dump_json(), endpoint, folder, share)
    with _opening:
        if key not in _opened or _opened[key].line.halted:
            _opened[key] = LLM(name, settings, folder, share)
        return _opened[key]


def stop() -> None:
    """End the pending and waiting calls of every open model at once. Batches go on at the vendor."""
    for llm in list(_opened.values()):
        llm.stop()


def _connect(name: str, settings: ModelSettings) -> tuple[Backend, BatchBackend | None, Endpoint | None]:
    provider, _, model = name.partition(":")
    endpoint = endpoint_of(name, settings)
    if endpoint is None:
        from pii_trace.llm.in_process import InProcessBackend

        return InProcessBackend(model, settings), None, None
    if provider == "anthropic":
        from pii_trace.llm.anthropic_api import AnthropicBackend

        anthropic = AnthropicBackend(model, settings, endpoint)
        return anthropic, anthropic, endpoint
    from pii_trace.llm.openai_api import OpenAIBackend

    openai = OpenAIBackend(model, settings, endpoint)
    return openai, openai, endpoint


def _home_of(name: str, folder: Path) -> Path:
    """Where a model's replies are kept. They quote identifiers, so other users cannot read them."""
    (folder / "models").mkdir(mode=0o700, parents=True, exist_ok=True)
    readable = re.sub(r"[^A-Za-z0-9.-]+", "-", name)[:60]
    return folder / "models" / f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
