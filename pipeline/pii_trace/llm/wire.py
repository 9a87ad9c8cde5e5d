"""What the two vendors' SDKs share: the HTTP client under them, and the meaning of their errors."""

import json
import logging
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from types import ModuleType
from typing import Any

import httpx2

from pii_trace.llm.calls import Fault, FaultKind, Reply
from pii_trace.llm.endpoints import Endpoint

CONNECT_SECONDS = 10
PLAIN_HEADERS = re.compile(r"host|accept.*|content-.+|user-agent|anthropic-version|x-stainless-.+")
OVERFLOW = re.compile(
    r"context[ _](length|window|size|limit)|prompt is too long|too many (input )?tokens"
    r"|maximum model length|string_above_max_length|input is too long",
    re.IGNORECASE,
)


def http_client(endpoint: Endpoint, timeout: float, credentials: Mapping[str, str]) -> httpx2.AsyncClient:
    """A client that follows no redirect and no proxy but the announced one."""
    for sdk in ("openai", "anthropic"):
        logging.getLogger(f"{sdk}._base_client").disabled = True  # at DEBUG it prints the prompt

    async def keep_account_private(request: httpx2.Request) -> None:
        """The SDKs add account ids and custom headers, keys among them, from the environment."""
        for header in [name for name in request.headers if not PLAIN_HEADERS.fullmatch(name)]:
            del request.headers[header]
        request.headers.update(credentials)

    unlimited = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
    return httpx2.AsyncClient(
        transport=httpx2.AsyncHTTPTransport(proxy=endpoint.proxy, limits=unlimited),
        timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
        follow_redirects=False,
        trust_env=False,
        event_hooks={"request": [] if endpoint.vendor_account else [keep_account_private]},
    )


@contextmanager
def faults(sdk: ModuleType) -> Iterator[None]:
    """Turn the errors of either SDK, and bodies of the wrong shape, into a `Fault`."""
    try:
        yield
    except sdk.APIStatusError as error:
        raise fault_of(error.status_code, error.body, error.response.headers) from None
    except (sdk.APIConnectionError, httpx2.TransportError) as error:
        if isinstance(error.__cause__ or error, httpx2.ReadTimeout):
            raise Fault("timeout", "no reply in time") from None
        raise Fault("broken", "no connection") from None
    except sdk.APIError, ValueError, LookupError, TypeError, AttributeError:
        raise Fault("broken", "a response that is not this API's") from None


def fault_of(status: int, body: Any, headers: Mapping[str, str] | None = None) -> Fault:
    described = json.dumps(body, default=str)
    kind: FaultKind
    if status in (401, 402) or (status == 429 and "insufficient_quota" in described):
        kind = "denied"
    elif status in (429, 529):
        kind = "overflow" if "Request too large" in described else "busy"  # larger than a whole minute's allowance
    elif status == 413 or OVERFLOW.search(described):
        kind = "overflow"
    elif status in (200, 408, 409) or status >= 500:
        kind = "broken"
    else:
        kind = "rejected"
    cause = "an error in place of a reply" if status == 200 else f"HTTP {status}"
    return Fault(kind, cause, _message(body), status, _retry_after(headers or {}))


def final_reply(fault: Fault) -> Reply | None:
    """The outcome of a request that it would be no use to send again."""
    if fault.kind == "overflow":
        return Reply(failure="context overflow")
    return Reply(failure="rejected") if fault.kind == "rejected" else None


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which no file can."""
    return text.encode(errors="replace").decode()


def _message(body: Any) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail")
    return body if isinstance(body, str) else ""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait. The header holds either a number or a date."""
    value = headers.get("retry-after", "")
    seconds = math.nan
    with suppress(ValueError):
        seconds = parsedate_to_datetime(value).timestamp() - time.time()
    with suppress(ValueError):
        seconds = float(value)
    with suppress(ValueError):
        seconds = float(headers.get("retry-after-ms", "")) / 1000
    return max(seconds, 0) if math.isfinite(seconds) else None
