"""Keeping other sites, and oversized requests, away from the local server."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 64_000

# A page that rebinds its own name to 127.0.0.1 still sends that name.
_LOCAL_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOCAL_HOST.fullmatch(host):
            return await _refusal(400, "the Host must be 127.0.0.1 or localhost")(scope, receive, send)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return await _refusal(403, "requests from other sites are refused")(scope, receive, send)
        # Counted as it arrives, since a chunked body declares no length.
        body, has_more = b"", True
        while has_more:
            message = await receive()
            if message["type"] != "http.request":
                return None
            body, has_more = body + message.get("body", b""), message.get("more_body", False)
            if len(body) > MAX_REQUEST_BYTES:
                limit = f"a request may have {MAX_REQUEST_BYTES:,} bytes; use `cola explain` for a longer story"
                return await _refusal(413, limit)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        return await self._app(scope, replay, send_with_headers)


def _refusal(status: int, reason: str) -> JSONResponse:
    return JSONResponse({"detail": reason}, status)
