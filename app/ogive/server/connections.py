"""Limits on a connection, where the application cannot see it."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ogive.api.call import HAS_ARRIVED
from ogive.api.errors import problem_reply
from ogive.problems import RequestError
from ogive.settings import MIB, settings

_MAX_HEAD_BYTES = MIB // 2
_UNREADABLE = RequestError(
    "malformed-body",
    "The request is not valid HTTP, or its URL passes 64 KiB or its headers 512 KiB. Send long "
    "options in the body.",
)


class WatchedProtocol(HttpToolsProtocol):
    """Uvicorn would wait for ever on a client that never ends its headers, never reads its answer
    or keeps sending a refused body. One timer for each connection costs a request nothing.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._head_bytes = 0
        self._progress: object = None
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        head_is_complete = self.cycle and self.cycle.scope is self.scope
        self._head_bytes = 0 if head_is_complete else self._head_bytes + len(data)
        if self._head_bytes > _MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("")

    def on_message_complete(self) -> None:
        self.scope[HAS_ARRIVED] = True  # type: ignore[literal-required]
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        _, body, headers = problem_reply(_UNREADABLE, (b"connection", b"close"))
        lines = b"".join(b"%b: %b\r\n" % header for header in headers)
        head = b"HTTP/1.1 400 Bad Request\r\n%bcontent-length: %d\r\n\r\n" % (lines, len(body))
        self.transport.write(head + body)
        self.transport.close()

    def _watch(self) -> None:
        is_working = bool(self.cycle) and not self.cycle.response_complete
        unsent = self.transport.get_write_buffer_size()
        progress = self.cycle, is_working, unsent
        if progress == self._progress and (unsent or not is_working):
            self.transport.abort()
        else:
            self._progress = progress
            self._timer = self.loop.call_later(settings.max_stall_seconds, self._watch)
