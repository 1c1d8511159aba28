"""What every request gets: its app's settings, an id, standard headers, a log line and metrics."""

import random
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime
from time import perf_counter

import orjson
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ogive.api.metrics import count_request
from ogive.settings import Settings, use_settings

_SAFE_ID = re.compile(rb"[\w.-]{1,64}")
_STANDARD_HEADERS = (
    (b"vary", b"Accept, Accept-Encoding, Authorization, Origin"),
    (b"x-content-type-options", b"nosniff"),
)


class Context:
    """What the middleware and the routes know of one request."""

    def __init__(self, scope: Scope) -> None:
        self.started = perf_counter()
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        given = self.headers.get(b"x-request-id")
        self.id = given if given and _SAFE_ID.fullmatch(given) else b"%x" % random.getrandbits(96)
        self.key: bytes | None = None
        """The digest of the caller's API key: empty if none is needed, None if it is wrong."""
        self.status = 500
        self.bytes_in = self.bytes_out = 0
        self.queue_seconds = 0.0

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")


def context_of(scope: Scope) -> Context:
    context: Context = scope["ogive.context"]
    return context


class ContextMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        context = scope["ogive.context"] = Context(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                context.status = message["status"]
                own = message.get("headers", ())
                message["headers"] = [*own, *_STANDARD_HEADERS, (b"x-request-id", context.id)]
            else:
                context.bytes_out += len(message.get("body", b""))
            await send(message)

        with use_settings(self._settings):
            await self._app(scope, receive, send_with_headers)
        if scope["type"] == "http":
            self._record(scope, context)
        return None

    def _record(self, scope: Scope, context: Context) -> None:
        seconds = perf_counter() - context.started
        # The route's pattern, as the path itself may hold a dataset's id.
        route = scope["route"].path if isinstance(scope.get("route"), APIRoute) else "other"
        count_request(route, context.status, seconds, context.queue_seconds)
        if not self._settings.log_requests:
            return
        line = {
            "time": datetime.now(UTC),
            "level": "info",
            "message": "request",
            "request_id": context.id.decode(),
            "method": scope["method"],
            "route": route,
            "status": context.status,
            "microseconds": int(seconds * 1e6),
            "bytes_in": context.bytes_in,
            "bytes_out": context.bytes_out,
        }
        text = orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z)
        with suppress(OSError):  # A full disk or a closed pipe is no reason to fail a request.
            sys.stderr.write(text.decode())
