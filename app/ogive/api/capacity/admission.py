"""Threads and memory for heavy steps, handed out in order from a bounded queue.

Brief steps have a lane of their own, so that they never wait behind long ones. All of this state
belongs to the event loop.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import TypeVar, TypeVarTuple

from ogive.api.call import Call
from ogive.api.capacity.costs import LIGHT_SECONDS, Cost
from ogive.problems import RequestError
from ogive.settings import settings

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_BRIEF_SECONDS = 0.04
_BRIEF_SHARE_OF_MEMORY = 1 / 8


def overloaded(setting: str) -> RequestError:
    return RequestError("overloaded", f"The service is busy (OGIVE_{setting}). Try again shortly.")


class _Lane:
    def __init__(self) -> None:
        self.running: dict[Turn, int] = {}
        self.waiting: deque[tuple[Turn, int, asyncio.Future[None]]] = deque()

    def has_room(self, memory: int) -> bool:
        """A step too large for the budget runs all the same, alone."""
        return not self.running or (
            len(self.running) < settings.threads
            and sum(self.running.values()) + memory <= settings.work_bytes
        )

    def admit_waiting(self) -> None:
        while self.waiting and self.has_room(self.waiting[0][1]):
            turn, memory, admitted = self.waiting.popleft()
            self.running[turn] = memory
            admitted.set_result(None)


_brief, _long = _Lane(), _Lane()
_threads = ThreadPoolExecutor(2 * settings.threads, "ogive")


class Turn:
    """One request's claim on a lane. It keeps its place from one step to the next."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._lane: _Lane | None = None

    async def run(self, cost: Cost, step: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        if cost.seconds < LIGHT_SECONDS:
            return step(*arguments)
        is_brief = (
            cost.seconds < _BRIEF_SECONDS
            and cost.memory <= settings.work_bytes * _BRIEF_SHARE_OF_MEMORY
        )
        lane = _brief if is_brief and self._lane is not _long else _long
        if cost.memory > lane.running.get(self, -1):
            await self._enter(lane, cost.memory)
        return await asyncio.get_running_loop().run_in_executor(_threads, step, *arguments)

    async def _enter(self, lane: _Lane, memory: int) -> None:
        # One that is under way and needs more memory goes first, as it holds some already.
        under_way = lane.running.pop(self, None) is not None
        if not under_way:
            self.end()
        self._lane = lane
        if (under_way or not lane.waiting) and lane.has_room(memory):
            lane.running[self] = memory
            return
        if not under_way and len(lane.waiting) >= settings.queue_length:
            raise overloaded("QUEUE_LENGTH")
        place = self, memory, asyncio.get_running_loop().create_future()
        lane.waiting.insert(0 if under_way else len(lane.waiting), place)
        try:
            await self._wait(place[2])
        finally:
            if not place[2].done():
                lane.waiting.remove(place)

    async def _wait(self, admitted: asyncio.Future[None]) -> None:
        started = perf_counter()
        hung_up = asyncio.ensure_future(self._call.receive())  # The body has all arrived.
        try:
            await asyncio.wait(
                (admitted, hung_up),
                timeout=settings.queue_seconds,
                return_when=asyncio.FIRST_COMPLETED,
            )
            if hung_up.done():
                raise RequestError("client-gone", "The client hung up.")
            if not admitted.done():
                raise overloaded("QUEUE_SECONDS")
        finally:
            hung_up.cancel()
            self._call.queue += perf_counter() - started

    def end(self) -> None:
        if self._lane:
            self._lane.running.pop(self, None)
            self._lane.admit_waiting()
