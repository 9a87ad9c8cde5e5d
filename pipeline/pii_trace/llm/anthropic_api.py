"""Anthropic, through the Messages API."""

from collections.abc import Mapping
from typing import Any, cast

import anthropic

from pii_trace.llm.batches import Ticket
from pii_trace.llm.calls import Failure, Reply, Request, Tokens
from pii_trace.llm.endpoints import Endpoint
from pii_trace.llm.settings import ModelSettings
from pii_trace.llm.wire import fault_of, faults, final_reply, http_client, well_formed

FAILURES: dict[str, Failure | None] = {
    "end_turn": None,
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refusal",
}


class AnthropicBackend:
    def __init__(self, model: str, settings: ModelSettings, endpoint: Endpoint) -> None:
        self.model, self.settings = model, settings
        http = http_client(endpoint, settings.timeout, {"x-api-key": endpoint.key})
        self.client = anthropic.AsyncAnthropic(
            api_key=endpoint.key,
            base_url=endpoint.url,
            max_retries=0,
            timeout=http.timeout,
            http_client=http,
            open_telemetry=False,  # its spans can be set to carry the prompt
        )

    async def complete(self, request: Request) -> Reply:
        body = self._body(request)
        required = {name: body.pop(name) for name in ("model", "max_tokens", "messages", "system", "output_config")}
        with faults(anthropic):
            response = await self.client.messages.with_raw_response.create(**required, extra_body=body)
            return _reply(response.http_response.json())

    async def submit(self, ticket: Ticket, requests: Mapping[str, Request]) -> str:
        with faults(anthropic):
            batch = await self.client.messages.batches.create(
                requests=[{"custom_id": id, "params": cast(Any, self._body(one))} for id, one in requests.items()]
            )
            return batch.id

    async def find(self, ticket: Ticket) -> list[str]:
        """These batches carry no name, so any of the right age and size is a candidate."""
        found = []
        with faults(anthropic):
            async for batch in self.client.messages.batches.list(limit=100):
                if batch.created_at.timestamp() < ticket.not_before:
                    break
                counts = batch.request_counts
                size = counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
                if size == len(ticket.ids) and batch.created_at.timestamp() < ticket.not_after:
                    found.append(batch.id)
        return found

    async def has_ended(self, batch_id: str) -> bool:
        with faults(anthropic):
            return (await self.client.messages.batches.retrieve(batch_id)).processing_status == "ended"

    async def results(self, batch_id: str) -> dict[str, Reply | None]:
        with faults(anthropic):
            lines = await self.client.messages.batches.results(batch_id)
            return {line.custom_id: _batch_reply(line.result.to_dict(warnings=False)) async for line in lines}

    async def delete(self, batch_id: str) -> None:
        with faults(anthropic):
            await self.client.messages.batches.delete(batch_id)

    def _body(self, request: Request) -> dict[str, Any]:
        extra: dict[str, Any] = self.settings.extra_body
        reply_format = {"format": {"type": "json_schema", "schema": request.schema}}
        return {
            "model": self.model,
            "max_tokens": request.output_limit(self.settings),
            # Only the prompt is marked for the vendor's cache, never the conversation.
            "system": [{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": request.user}],
            **extra,
            "output_config": extra.get("output_config", {}) | reply_format,
        }


def _reply(body: dict[str, Any]) -> Reply:
    if body.get("error") or "content" not in body:
        raise fault_of(200, body)
    usage = body.get("usage") or {}
    fresh, output, read, written = (
        int(usage.get(f"{kind}_tokens") or 0)
        for kind in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    return Reply(
        well_formed("".join(block["text"] for block in body["content"] if block["type"] == "text")),
        Tokens(fresh + read + written, output, read, written),
        FAILURES.get(body.get("stop_reason", ""), "no reply"),
    )


def _batch_reply(result: dict[str, Any]) -> Reply | None:
    if result["type"] == "succeeded":
        return _reply(result["message"])
    if result["type"] == "errored" and result["error"]["error"]["type"] == "invalid_request_error":
        return final_reply(fault_of(400, result["error"]))
    return None
