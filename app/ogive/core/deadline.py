"""Stopping long work. A thread cannot be killed, so every long loop calls `check_deadline`."""

import math
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic, sleep

_FIRST_PAUSE_SECONDS, _PAUSE_EVERY_SECONDS = 0.04, 0.004


class DeadlineError(Exception):
    """The work ran out of time, or nobody wants its result any more."""


@dataclass
class Deadline:
    at: float = math.inf
    """On the monotonic clock. Another thread may bring it forward to stop the work."""
    next_pause: float = field(default_factory=lambda: monotonic() + _FIRST_PAUSE_SECONDS)


current_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def check_deadline() -> None:
    deadline = current_deadline.get()
    if not deadline:
        return
    now = monotonic()
    if now > deadline.at:
        raise DeadlineError
    if now > deadline.next_pause:
        # Short NumPy calls free the interpreter too briefly for a waiting thread to take it, and
        # each restarts that thread's wait. The event loop could then stand still for half a second.
        sleep(1e-6)
        deadline.next_pause = now + _PAUSE_EVERY_SECONDS
