"""Limits on a connection, where the application cannot see it."""

import asyncio

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ogive.api.capacity.bodies import HAS_ARRIVED
from ogive.api.errors import problem_response
from ogive.problems import RequestError
from ogive.server.pacing import PacedFlow
from ogive.settings import MIB, current_settings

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
        self.flow = PacedFlow(transport)
        self._head_bytes = 0
        self._progress: object = None
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        try:
            self._parse(data)
        except httptools.HttpParserError:
            self._refuse()
            return
        head_is_complete = self.cycle and self.cycle.scope is self.scope
        self._head_bytes = 0 if head_is_complete else self._head_bytes + len(data)
        if self._head_bytes > _MAX_HEAD_BYTES and not self.transport.is_closing():
            self._refuse()

    def _parse(self, data: bytes) -> None:
        """Ignores an offer to upgrade, such as the `h2c` of Java's client and `curl --http2`.

        httptools would skip such a request's body, so its head is parsed again without the offer.
        """
        while True:
            try:
                return self.parser.feed_data(data)
            except httptools.HttpParserUpgrade as upgrade:
                method, version = self.parser.get_method(), self.parser.get_http_version()
                if method == b"CONNECT":
                    return self._refuse()
                lines = [b"%b %b HTTP/%b" % (method, self.url, version.encode())]
                lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
                data = b"\r\n".join([*lines, b"", data[upgrade.args[0] :]])
                self.parser = httptools.HttpRequestParser(self)

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        if self.cycle.response_complete:  # The rest of a refused body takes its turn too.
            self.flow.pause_reading()
            self.flow.resume_reading()

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            self.scope[HAS_ARRIVED] = True  # type: ignore[literal-required]
            super().on_message_complete()

    def resume_writing(self) -> None:
        self._progress = None
        super().resume_writing()

    def _refuse(self) -> None:
        response = problem_response(_UNREADABLE)
        lines = b"".join(b"%b: %b\r\n" % header for header in response.raw_headers)
        head = b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\n%b\r\n" % lines
        self.transport.write(head + response.body)
        self.transport.close()

    def _watch(self) -> None:
        is_working = bool(self.cycle) and not self.cycle.response_complete
        unsent = self.transport.get_write_buffer_size()
        progress = self.cycle, is_working, unsent
        if progress == self._progress and (unsent or not is_working):
            self.transport.abort()
        else:
            self._progress = progress
            self._timer = self.loop.call_later(current_settings().max_stall_seconds, self._watch)
