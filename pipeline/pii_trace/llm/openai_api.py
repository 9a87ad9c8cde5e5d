"""OpenAI and compatible servers, through Chat Completions."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import openai

from pii_trace.llm.batches import QueueFull, Ticket
from pii_trace.llm.calls import Failure, Fault, Reply, Request, Tokens
from pii_trace.llm.endpoints import Endpoint
from pii_trace.llm.settings import ModelSettings
from pii_trace.llm.wire import fault_of, faults, final_reply, http_client, well_formed

KEEP_FILES_SECONDS = 7 * 24 * 3600  # the vendor's own clean-up, for a run that is never resumed
FAILURES: dict[str, Failure | None] = {"stop": None, "eos": None, "length": "truncated", "content_filter": "refusal"}


class OpenAIBackend:
    def __init__(self, model: str, settings: ModelSettings, endpoint: Endpoint) -> None:
        self.model, self.settings = model, settings
        http = http_client(endpoint, settings.timeout, {"authorization": f"Bearer {endpoint.key}"})
        self.client = openai.AsyncOpenAI(
            api_key=endpoint.key, base_url=endpoint.url, max_retries=0, timeout=http.timeout, http_client=http
        )

    async def complete(self, request: Request) -> Reply:
        with faults(openai):
            response = await self.client.chat.completions.with_raw_response.create(
                **self._body(request), extra_body=self._extra
            )
            return _reply(response.http_response.json())

    async def submit(self, ticket: Ticket, requests: Mapping[str, Request]) -> str:
        lines = (
            {"custom_id": id, "method": "POST", "url": "/v1/chat/completions", "body": self._body(one) | self._extra}
            for id, one in requests.items()
        )
        with faults(openai):
            file = await self.client.files.create(
                file=(f"{ticket.name}.jsonl", "\n".join(map(json.dumps, lines)).encode()),
                purpose="batch",
                expires_after={"anchor": "created_at", "seconds": KEEP_FILES_SECONDS},
            )
            batch = await self.client.batches.create(
                input_file_id=file.id,
                endpoint="/v1/chat/completions",
                completion_window="24h",
                metadata={"pii_trace": ticket.name},
                output_expires_after={"anchor": "created_at", "seconds": KEEP_FILES_SECONDS},
            )
            return batch.id

    async def find(self, ticket: Ticket) -> list[str]:
        with faults(openai):
            async for batch in self.client.batches.list(limit=100):
                if (batch.metadata or {}).get("pii_trace") == ticket.name:
                    return [batch.id]
                if batch.created_at < ticket.not_before:
                    break
            # No batch came of it, but the upload may have.
            async for file in self.client.files.list(purpose="batch", order="desc"):
                if file.filename == f"{ticket.name}.jsonl":
                    await self.client.files.delete(file.id)
                if file.created_at < ticket.not_before:
                    break
        return []

    async def has_ended(self, batch_id: str) -> bool:
        with faults(openai):
            batch = await self.client.batches.retrieve(batch_id)
            return batch.status in ("completed", "expired", "cancelled", "failed")

    async def results(self, batch_id: str) -> dict[str, Reply | None]:
        with faults(openai):
            batch = await self.client.batches.retrieve(batch_id)
            if batch.status == "failed":
                codes = sorted({error.code or "unknown" for error in (batch.errors and batch.errors.data) or []})
                if "token_limit_exceeded" in codes:
                    raise QueueFull
                raise Fault("rejected", f"a failed batch: {', '.join(codes)}")
            files = [await self.client.files.content(id) for id in (batch.output_file_id, batch.error_file_id) if id]
            lines = [json.loads(line) for file in files for line in file.content.splitlines() if line.strip()]
            return {line["custom_id"]: _batch_reply(line.get("response")) for line in lines}

    async def delete(self, batch_id: str) -> None:
        with faults(openai):
            batch = await self.client.batches.retrieve(batch_id)
            for id in filter(None, (batch.input_file_id, batch.output_file_id, batch.error_file_id)):
                with suppress(openai.NotFoundError):
                    await self.client.files.delete(id)

    @property
    def _extra(self) -> dict[str, Any]:
        return {**self.settings.extra_body, "store": False}

    def _body(self, request: Request) -> dict[str, Any]:
        return {
            "model": self.model,
            "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": request.task, "strict": True, "schema": request.schema},
            },
            "max_completion_tokens": request.output_limit(self.settings),
        }


def _reply(body: dict[str, Any]) -> Reply:
    if body.get("error") or not body.get("choices"):
        raise fault_of(200, body)
    choice, usage = body["choices"][0], body.get("usage") or {}
    message = choice["message"]
    tokens = Tokens(
        input=int(usage.get("prompt_tokens") or 0),
        output=int(usage.get("completion_tokens") or 0),
        cache_read=int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0),
    )
    failure = "refusal" if message.get("refusal") else FAILURES.get(choice.get("finish_reason"), "no reply")
    return Reply(well_formed(message.get("content") or ""), tokens, failure)


def _batch_reply(response: dict[str, Any] | None) -> Reply | None:
    if not response:
        return None
    if response["status_code"] != 200:
        return final_reply(fault_of(response["status_code"], response.get("body")))
    try:
        with faults(openai):
            return _reply(response["body"])
    except Fault as fault:
        return final_reply(fault)
