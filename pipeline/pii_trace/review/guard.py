"""Keep the review page to the person who started it."""

import hmac
import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse

from pii_trace.errors import UsageError, describe_safely
from pii_trace.review.decisions import ConflictError

# Any port will do, as an SSH tunnel may listen on another. Any other name could be rebound to this machine.
LOOPBACK_NAMES = ("127.0.0.1", "localhost")

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token starts every path. Unlike a cookie, it is thus never sent to another server on this machine."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        # Other users can read a browser's command line, so it is launched with a path that works only once.
        self.ticket: str | None = secrets.token_urlsafe(24)

    async def __call__(self, request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            response = self._turn_away(request) or await respond(request)
        except Exception as error:  # the server would log a traceback, which could quote source text
            response = JSONResponse({"error": describe_safely(error)}, _status_of(error))
        response.headers.update(HEADERS)
        return response

    def _turn_away(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        origin = request.headers.get("origin")
        if host.partition(":")[0] not in LOOPBACK_NAMES or origin not in (None, f"http://{host}"):
            return PlainTextResponse("The review page answers only its own requests, on this machine.", 403)
        given = request.scope["path"].removeprefix("/").partition("/")[0].encode()
        if self.ticket and hmac.compare_digest(given, self.ticket.encode()):
            self.ticket = None
            return RedirectResponse(f"/{self.token}/")
        if not hmac.compare_digest(given, self.token.encode()):
            return PlainTextResponse("Open the address that `pii-trace review` printed.", 403)
        return None


def _status_of(error: Exception) -> int:
    if isinstance(error, ConflictError):
        return 409
    return 400 if isinstance(error, UsageError) else 500
