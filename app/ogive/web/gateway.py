"""The one way in and out: routing, keys, errors, common headers, logs and metrics.

It is a single ASGI class, as each layer of middleware would cost a tenth of a small request.
"""

import asyncio
import logging
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ogive.problems import RequestError, suggestion
from ogive.settings import settings
from ogive.web.access import cors_headers, identify, preflight
from ogive.web.call import Call, Header, Reply
from ogive.web.compression import compress
from ogive.web.errors import problem_reply, wrong_method
from ogive.web.logs import log_request
from ogive.web.metrics import count_request
from ogive.web.routes import PUBLIC, ROUTES, route_of

_ALWAYS = (
    (b"vary", b"Accept, Accept-Encoding, Authorization, Origin"),
    (b"x-content-type-options", b"nosniff"),
)
_log = logging.getLogger("ogive")


class Gateway:
    def __init__(self, app: ASGIApp) -> None:
        self._pages = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._pages(scope, receive, send)
            return
        call = Call(scope, receive)
        try:
            reply = await self._dispatch(call)
        except RequestError as error:
            reply = problem_reply(error)
        except asyncio.CancelledError:  # Shutdown has waited as long as it may.
            reply = problem_reply(RequestError("overloaded", "The service is stopping. Try again."))
        except Exception:
            _log.exception("A request failed.", extra={"request_id": call.id.decode()})
            detail = "The service failed. The fault is its own: report this answer's X-Request-ID."
            reply = problem_reply(RequestError("internal-error", detail))
        if len(reply.body) >= settings.compress_from_bytes:
            reply = await compress(call, reply)
        status, body, _ = reply
        await send(
            {"type": "http.response.start", "status": status, "headers": _headers(call, reply)}
        )
        await send({"type": "http.response.body", "body": body})
        seconds = perf_counter() - call.started
        count_request(call, status, seconds)
        if settings.log_requests:
            log_request(call, status, len(body), seconds)

    async def _dispatch(self, call: Call) -> Reply:
        if call.method == "OPTIONS" and b"access-control-request-method" in call.headers:
            return preflight(call)
        route = route_of(call.path)
        if route is None:
            return await self._page(call)
        call.route = route
        handler = ROUTES[route].get("GET" if call.method == "HEAD" else call.method)
        if handler is None:
            return wrong_method(", ".join(ROUTES[route]))
        if route not in PUBLIC:
            call.owner = identify(call)
        return await handler(call)

    async def _page(self, call: Call) -> Reply:
        """What FastAPI serves: the docs and other pages, which are small and need no key."""
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        scope = {**call.scope, "method": "GET" if call.method == "HEAD" else call.method}
        await self._pages(scope, call.receive, keep)
        start, *parts = messages
        if start["status"] == 404:
            raise RequestError(
                "not-found", f"There is no such path. {suggestion(call.path, ROUTES)}"
            )
        if start["status"] == 405:
            return wrong_method("GET")
        headers = [header for header in start["headers"] if header[0] != b"content-length"]
        return Reply(start["status"], b"".join(part["body"] for part in parts), headers)


def _headers(call: Call, reply: Reply) -> list[Header]:
    headers = [*reply.headers, *_ALWAYS, (b"x-request-id", call.id)]
    if reply.status not in (204, 304):
        headers.append((b"content-length", b"%d" % len(reply.body)))
    if origin := call.headers.get(b"origin"):
        headers += cors_headers(origin)
    return headers
