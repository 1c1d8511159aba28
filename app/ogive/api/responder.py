"""A statistic's report as a response, in the format that the request chooses."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from fastapi import Response

from ogive.api.caching import unless_cached
from ogive.api.call import Call
from ogive.api.capacity.bodies import HeldResponse
from ogive.api.capacity.scheduler import EVENT_LOOP
from ogive.api.formats import FormatOptions, Output, choose_format
from ogive.data.table import Table
from ogive.options import validate
from ogive.report import Report, Reports
from ogive.statistics.base import Analysis
from ogive.statistics.distribution import Distribution

# A chart that is opened by itself is a page of this origin.
_NO_SCRIPTS = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"

Compute = Callable[[], Report | Reports]


class Responder:
    """Made before any data is read, so that a wrong format is refused at once."""

    def __init__(self, call: Call, asked: Analysis | Distribution, given: dict[str, Any]) -> None:
        self._call, self._asked, self._given = call, asked, given
        self._options = validate(FormatOptions, given)
        self._format = choose_format(self._options, call.context.header(b"accept"))
        call.job.is_read_only = True
        if self._format.media_type != "application/json":
            call.job.leave_event_loop()

    def respond(
        self, compute: Compute, table: Table | None = None, version: object = None
    ) -> Response:
        question = self._asked.name, self._format.media_type, self._given
        return unless_cached(self._call, question, version, lambda: self._render(compute, table))

    def _render(self, compute: Compute, table: Table | None) -> Response:
        started = perf_counter()
        report = compute()
        computed = perf_counter()
        is_short = self._call.job.lane == EVENT_LOOP
        content = self._format.render(Output(report, self._asked, self._options, table, is_short))
        queue = self._call.job.queue_seconds
        read = started - self._call.context.started - queue
        timing = (
            f"read;dur={read * 1e3:.3f}, compute;dur={(computed - started) * 1e3:.3f}, "
            f"render;dur={(perf_counter() - computed) * 1e3:.3f}"
        )
        headers = {"server-timing": f"{timing}, queue;dur={queue * 1e3:.3f}" if queue else timing}
        if self._format.media_type.startswith(("image/svg", "text/html")):
            headers["content-security-policy"] = _NO_SCRIPTS
        return HeldResponse(content, 200, headers, self._format.media_type)
