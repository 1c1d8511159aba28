"""Closing connections that stall where the application cannot see them."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ogive.settings import settings


class WatchedProtocol(HttpToolsProtocol):
    """Uvicorn would wait for ever on a client that never ends its headers, never reads its answer
    or keeps sending a refused body. One timer for each connection costs a request nothing.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._progress: object = None
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _watch(self) -> None:
        is_working = bool(self.cycle) and not self.cycle.response_complete
        unsent = self.transport.get_write_buffer_size()
        progress = self.cycle, is_working, unsent
        if progress == self._progress and (unsent or not is_working):
            self.transport.abort()
        else:
            self._progress = progress
            self._timer = self.loop.call_later(settings.max_stall_seconds, self._watch)
