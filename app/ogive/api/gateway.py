"""What every exchange gets, errors included: CORS, compression, a request id, a log and metrics.

It is one ASGI middleware, as each further layer would cost a twentieth of a small request.
"""

import asyncio
import logging
from time import perf_counter

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ogive.api.access import cors_headers, preflight
from ogive.api.call import Call, Reply
from ogive.api.compression import compress
from ogive.api.errors import problem_reply
from ogive.api.metrics import count_request
from ogive.api.routes import unrouted
from ogive.problems import RequestError
from ogive.server.logs import log_request
from ogive.settings import settings

_ALWAYS = (
    (b"vary", b"Accept, Accept-Encoding, Authorization, Origin"),
    (b"x-content-type-options", b"nosniff"),
)
_log = logging.getLogger("ogive")


class Gateway:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        call = scope["ogive.call"] = Call(scope, receive)
        reply = await self._reply(call)
        del scope["ogive.call"], call.scope  # A cycle would wait for the garbage collector.
        if len(reply.body) >= settings.compress_from_bytes:
            reply = await compress(call, reply)
        status, body = reply.status, reply.body
        headers = [*reply.headers, *_ALWAYS, (b"x-request-id", call.id)]
        if status not in (204, 304):
            headers.append((b"content-length", b"%d" % len(body)))
        if origin := call.headers.get(b"origin"):
            headers += cors_headers(origin)
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})
        seconds = perf_counter() - call.started
        count_request(call, status, seconds)
        if settings.log_requests:
            log_request(call, status, len(body), seconds)

    async def _reply(self, call: Call) -> Reply:
        """The application's whole answer. None is streamed, so holding it back costs nothing."""
        if call.method == "OPTIONS" and b"access-control-request-method" in call.headers:
            return preflight(call)
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        # The server drops the body of an answer to HEAD, but its length must be that of GET's.
        scope = {**call.scope, "method": "GET"} if call.method == "HEAD" else call.scope
        try:
            await self._app(scope, call.receive, keep)
        except RequestError as error:
            return problem_reply(error)
        except HTTPException as error:
            return unrouted(scope["path"], error)
        except asyncio.CancelledError:  # Shutdown has waited as long as it may.
            return problem_reply(RequestError("overloaded", "The service is stopping. Try again."))
        except Exception:
            _log.exception("A request failed.", extra={"request_id": call.id.decode()})
            detail = "The service failed. The fault is its own: report this answer's X-Request-ID."
            return problem_reply(RequestError("internal-error", detail))
        if call.reply:
            return call.reply
        start, *parts = messages  # From the docs, the playground or the router itself.
        headers = [header for header in start["headers"] if header[0] != b"content-length"]
        return Reply(start["status"], b"".join([part["body"] for part in parts]), headers)
