"""Large uploads take turns to be read, so that each iteration of the event loop is short.

The loop accepts one connection per iteration. If each read from hundreds of uploads, a health check
behind them would wait for seconds.
"""

import asyncio
from itertools import islice

from uvicorn.protocols.http.flow_control import FlowControl

_READS_PER_ITERATION = 4

_waiting: dict[FlowControl, None] = {}


class PacedFlow(FlowControl):
    """Uvicorn pauses a connection after each large read, and resumes it through this method."""

    def resume_reading(self) -> None:
        if self.read_paused:
            if not _waiting:
                asyncio.get_running_loop().call_soon(_resume_next)
            _waiting[self] = None


def _resume_next() -> None:
    for flow in list(islice(_waiting, _READS_PER_ITERATION)):
        del _waiting[flow]
        FlowControl.resume_reading(flow)
    if _waiting:
        asyncio.get_running_loop().call_soon(_resume_next)
