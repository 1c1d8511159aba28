"""Receiving and sending bodies, within limits of size, time and the memory that they share.

A request's body is charged for the bytes that have arrived, not for those that it declares, so a
client that stalls holds no more than it has sent. When memory runs short, its upload is ended.
"""

import asyncio
import io
from dataclasses import dataclass

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from ogive.api.capacity.scheduler import client_gone, overloaded
from ogive.api.context import Context, context_of
from ogive.problems import RequestError
from ogive.settings import MIB, Settings, enforce

HAS_ARRIVED = "ogive.has_arrived"
"""A key of the scope, which `ogive serve` sets once it holds the whole body."""

_SMALL_BYTES = MIB // 2
"""A body no larger is taken however full the worker is."""
_PROGRESS_BYTES, _PROGRESS_SECONDS = MIB // 4, 1.0
"""An upload that moves slower than this counts as stalled."""


@dataclass
class _Upload:
    timeout: asyncio.Timeout
    last_progress: float
    evicted: bool = False


class Bodies:
    """The bodies that one app holds. Only the event loop uses it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._held: dict[Context, int] = {}
        self._arriving: dict[Context, _Upload] = {}

    async def receive(self, request: Request) -> bytes:
        """The body, which counts against the worker's memory until `release`."""
        context, settings = context_of(request.scope), self._settings
        coding = context.header(b"content-encoding").lower()
        if coding not in ("", "identity", "gzip", "x-gzip"):
            detail = "The body's Content-Encoding is not supported. Send it plain, or as gzip."
            raise RequestError("unsupported-encoding", detail)
        declared = int(context.headers.get(b"content-length", 0))
        enforce("max_body_bytes", declared, "bytes in the body")
        if declared > _SMALL_BYTES:
            self._make_room(context, declared)
        elif HAS_ARRIVED in request.scope:  # So it needs no timer.
            return (await _next_chunk(request.receive, context))[0]
        now = asyncio.get_running_loop().time()
        longest_wait = min(settings.max_stall_seconds, settings.max_body_seconds)
        upload = _Upload(asyncio.timeout_at(now + longest_wait), now)
        try:
            async with upload.timeout:
                chunk, more = await _next_chunk(request.receive, context)
                return await self._receive_rest(request, chunk, upload) if more else chunk
        except TimeoutError:
            raise overloaded("QUEUE_BYTES") if upload.evicted else _too_slow(settings) from None

    async def _receive_rest(self, request: Request, chunk: bytes, upload: _Upload) -> bytes:
        context, settings = context_of(request.scope), self._settings
        clock = asyncio.get_running_loop().time
        last_moment = upload.last_progress + settings.max_body_seconds
        steps, more = 0, True
        self._arriving[context] = upload
        try:
            # Unlike joining chunks, this never holds the body twice.
            with io.BytesIO() as body:
                body.write(chunk)
                while more:
                    upload.timeout.reschedule(
                        min(clock() + settings.max_stall_seconds, last_moment)
                    )
                    chunk, more = await _next_chunk(request.receive, context)
                    if upload.evicted:
                        raise TimeoutError
                    if context.bytes_in // _PROGRESS_BYTES > steps:
                        steps, upload.last_progress = context.bytes_in // _PROGRESS_BYTES, clock()
                        self.hold(context, context.bytes_in)
                    body.write(chunk)
                return body.getvalue()
        finally:
            del self._arriving[context]

    def hold(self, context: Context, size: int) -> None:
        if size > _SMALL_BYTES:
            self._make_room(context, size)
            self._held[context] = size

    def release(self, context: Context) -> None:
        self._held.pop(context, None)

    def _make_room(self, context: Context, size: int) -> None:
        """Ends stalled uploads until `size` bytes fit, or refuses. A body alone always fits."""
        others = sum(self._held.values()) - self._held.get(context, 0)
        excess = min(others + size - self._settings.queue_bytes, others)
        if excess <= 0:
            return
        now = asyncio.get_running_loop().time()
        for other, upload in self._arriving.items():
            is_stalled = other is not context and now - upload.last_progress > _PROGRESS_SECONDS
            if is_stalled and other in self._held:
                excess -= self._held.pop(other)
                upload.evicted = True
                if not upload.timeout.expired():
                    upload.timeout.reschedule(now)
                if excess <= 0:
                    return
        raise overloaded("QUEUE_BYTES")


class HeldResponse(Response):
    """A large one is sent in pieces, and counts against the worker's memory until the last."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if len(self.body) <= 4 * MIB:
            return await super().__call__(scope, receive, send)
        bodies: Bodies = scope["app"].state.bodies
        bodies.hold(context_of(scope), len(self.body))
        try:
            start = {"status": self.status_code, "headers": self.raw_headers}
            await send({"type": "http.response.start", **start})
            for at in range(0, len(self.body), MIB):
                piece = {"body": self.body[at : at + MIB], "more_body": at + MIB < len(self.body)}
                await send({"type": "http.response.body", **piece})
                await asyncio.sleep(0)
        finally:
            bodies.release(context_of(scope))


async def _next_chunk(receive: Receive, context: Context) -> tuple[bytes, bool]:
    message = await receive()
    if message["type"] != "http.request":
        raise client_gone()
    chunk = message.get("body", b"")
    context.bytes_in += len(chunk)
    enforce("max_body_bytes", context.bytes_in, "bytes in the body")
    return chunk, message.get("more_body", False)


def _too_slow(settings: Settings) -> RequestError:
    return RequestError(
        "body-too-slow",
        f"The body must arrive within {settings.max_body_seconds:g} seconds "
        f"(OGIVE_MAX_BODY_SECONDS), with no pause over {settings.max_stall_seconds:g} "
        "(OGIVE_MAX_STALL_SECONDS).",
    )
