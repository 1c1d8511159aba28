"""Where and when a request's work runs, and for how long.

Work runs on a thread, in a lane that has a few threads and a bounded queue. It starts in the
`small` or the `large` lane, by the size of its body. If it lasts, it moves to the `slow` lane, so
that nothing has to guess its time beforehand. All lanes share one budget of memory.

Work that cannot go on where it is, for want of a thread or of memory, is stopped, and starts again
when its turn comes. So it must change nothing before its last check of the deadline.
"""

import asyncio
import math
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

from starlette.types import Receive

from ogive.budget import current_claim
from ogive.core.deadline import Deadline, DeadlineError, current_deadline
from ogive.problems import RequestError
from ogive.settings import MIB, Settings, enforce

T = TypeVar("T")

EVENT_LOOP, SMALL, LARGE, SLOW = "event loop", "small", "large", "slow"

_EVENT_LOOP_SECONDS = 0.02
_SLOW_AFTER_SECONDS = 0.25
_GRACE_SECONDS = 0.25
_ALWAYS_GRANTED_BYTES = 32 * MIB
"""So that a small request never waits for memory."""


def overloaded(setting: str) -> RequestError:
    return RequestError("overloaded", f"The service is busy (OGIVE_{setting}). Try again shortly.")


def client_gone() -> RequestError:
    return RequestError("client-gone", "The client hung up.")


class _RestartError(Exception):
    """Stops the work, which starts again in this lane once it can have this memory."""

    def __init__(self, lane: str, memory: int) -> None:
        self.lane, self.memory = lane, memory


@dataclass
class _Lane:
    running: set["Job"] = field(default_factory=set)
    waiting: deque[tuple["Job", asyncio.Future[None]]] = field(default_factory=deque)


class Scheduler:
    """The lanes belong to the event loop. The count of memory is shared with the threads."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.lanes: defaultdict[str, _Lane] = defaultdict(_Lane)
        # The lanes bound how many threads there are.
        self.threads = ThreadPoolExecutor(16 * settings.threads, "ogive")
        self._memory: dict[Job, int] = {}
        self._lock = Lock()

    def grant(self, job: "Job", memory: int) -> bool:
        with self._lock:
            held = self._memory.get(job, 0)
            fits = sum(self._memory.values()) - held + memory <= self.settings.work_bytes
            if granted := fits or memory <= max(held, _ALWAYS_GRANTED_BYTES):
                self._memory[job] = memory
        return granted

    def has_free_thread(self, lane: str) -> bool:
        return len(self.lanes[lane].running) < self.settings.threads

    def admit_waiting(self) -> None:
        for name, lane in self.lanes.items():
            while lane.waiting and self.has_free_thread(name):
                job, admitted = lane.waiting[0]
                if not self.grant(job, job.memory):
                    break
                lane.running.add(lane.waiting.popleft()[0])
                admitted.set_result(None)

    def release(self, job: "Job") -> None:
        with self._lock:
            self._memory.pop(job, None)
        self.lanes[job.lane].running.discard(job)
        self.admit_waiting()


class Job:
    """The work of one request, whose body has all arrived."""

    def __init__(self, scheduler: Scheduler, receive: Receive, lane: str, memory: int) -> None:
        self._scheduler, self._settings, self._receive = scheduler, scheduler.settings, receive
        self.lane, self.memory = lane, memory
        self.queue_seconds = 0.0
        self.is_read_only = False
        """If the work sets this, it is refused at the deadline even before its thread stops."""
        self._awaited_memory = 0
        self._thread: asyncio.Future[Any] | None = None
        self._time_limit = "max_compute_seconds"
        self._hang_up: asyncio.Future[Any] | None = None

    # Called by the work, on its thread.

    def reserve(self, memory: int) -> None:
        """Claim this much memory in all, before using it."""
        _refuse_past_budget(memory)
        # Work that waited for memory keeps it, or it could lose it again at the same step.
        self.memory = memory = max(memory, self._awaited_memory)
        if self.lane != EVENT_LOOP and not self._scheduler.grant(self, memory):
            self._awaited_memory = memory
            raise _RestartError(LARGE if self.lane == SMALL else self.lane, memory)

    def leave_event_loop(self) -> None:
        if self.lane == EVENT_LOOP:
            raise _RestartError(SMALL, self.memory)

    def use_lane(self, name: str, time_limit: str) -> None:
        """Run in a lane of that name, for as long as the setting named `time_limit` allows."""
        if self.lane != name:
            self._time_limit = time_limit
            raise _RestartError(name, self.memory)

    # Called on the event loop.

    async def run(self, work: Callable[[], T]) -> T:
        try:
            while True:
                try:
                    if self.lane == EVENT_LOOP:
                        return self._run_here(work)
                    return await self._take_turn(work)
                except _RestartError as restart:
                    self.lane, self.memory = restart.lane, restart.memory
        finally:
            if self._hang_up:
                self._hang_up.cancel()

    def _run_here(self, work: Callable[[], T]) -> T:
        token = current_deadline.set(Deadline(monotonic() + _EVENT_LOOP_SECONDS))
        try:
            return work()
        except DeadlineError:
            raise _RestartError(SMALL, self.memory) from None
        finally:
            current_deadline.reset(token)

    async def _take_turn(self, work: Callable[[], T]) -> T:
        _refuse_past_budget(self.memory)
        try:
            await self._wait_in_queue()
            return await self._run_on_thread(work)
        finally:
            if self._thread and not self._thread.done():  # It keeps its place until it stops.
                self._thread.add_done_callback(self._release_abandoned)
            else:
                self._scheduler.release(self)
            self._thread = None  # Its error holds the request's data, and refers back to this job.

    def _release_abandoned(self, thread: asyncio.Future[Any]) -> None:
        if not thread.cancelled():
            thread.exception()  # Asyncio logs one that nobody has read.
        self._scheduler.release(self)

    async def _wait_in_queue(self) -> None:
        lane, started = self._scheduler.lanes[self.lane], monotonic()
        admitted = asyncio.get_running_loop().create_future()
        lane.waiting.append((self, admitted))
        self._scheduler.admit_waiting()
        if admitted.done():
            return
        try:
            if len(lane.waiting) > self._settings.queue_length:
                raise overloaded("QUEUE_LENGTH")
            if await self._hangs_up_before(admitted, self._settings.queue_seconds):
                raise client_gone()
            if not admitted.done():
                raise overloaded("QUEUE_SECONDS")
        finally:
            self.queue_seconds += monotonic() - started
            if not admitted.done():
                lane.waiting.remove((self, admitted))

    async def _run_on_thread(self, work: Callable[[], T]) -> T:
        seconds = getattr(self._settings, self._time_limit)
        deadline, context = Deadline(monotonic() + seconds), copy_context()
        context.run(current_deadline.set, deadline)
        context.run(current_claim.set, lambda size: self.reserve(max(size, self.memory)))
        last_moment = deadline.at + _GRACE_SECONDS
        done = asyncio.wrap_future(self._scheduler.threads.submit(context.run, work))
        self._thread = done
        interruption = None
        try:
            await asyncio.wait([done], timeout=_SLOW_AFTER_SECONDS)
            while not done.done():
                if self.is_read_only and monotonic() > last_moment:
                    raise _too_slow(seconds, self._time_limit)
                if interruption:
                    await asyncio.wait([done], timeout=_SLOW_AFTER_SECONDS)
                elif interruption := await self._supervise(done):
                    deadline.at = -math.inf
            return done.result()
        except DeadlineError:
            raise interruption or _too_slow(seconds, self._time_limit) from None
        finally:
            deadline.at = -math.inf  # The request may have been cancelled.
            del done, interruption  # An error's traceback holds this frame, which would hold it.

    async def _supervise(self, done: asyncio.Future[T]) -> Exception | None:
        """Makes way for other work, and waits a moment. Returns any reason to stop this work."""
        lanes = self._scheduler.lanes
        if self.lane in (SMALL, LARGE):
            if self._scheduler.has_free_thread(SLOW):
                lanes[self.lane].running.remove(self)
                lanes[SLOW].running.add(self)
                self.lane = SLOW
                self._scheduler.admit_waiting()
            elif lanes[self.lane].waiting and not self._scheduler.has_free_thread(self.lane):
                return _RestartError(SLOW, self.memory)
        return client_gone() if await self._hangs_up_before(done, _SLOW_AFTER_SECONDS) else None

    async def _hangs_up_before(self, event: asyncio.Future[Any], seconds: float) -> bool:
        self._hang_up = self._hang_up or asyncio.ensure_future(self._receive())
        either = event, self._hang_up
        await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        return self._hang_up.done()


def _refuse_past_budget(memory: int) -> None:
    enforce("work_bytes", memory, "bytes of memory for this work (use fewer rows or columns)")


def _too_slow(seconds: float, setting: str) -> RequestError:
    return RequestError(
        "limit-exceeded",
        f"The work did not finish within {seconds:g} seconds (OGIVE_{setting.upper()}). Ask for "
        "fewer rows, columns or groups.",
    )
