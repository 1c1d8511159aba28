"""Stopping long work. A thread cannot be killed, so every long loop calls `check_deadline`."""

import math
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic


class DeadlineError(Exception):
    """The work ran out of time, or nobody wants its result any more."""


@dataclass
class Deadline:
    at: float = math.inf
    """On the monotonic clock. Another thread may bring it forward to stop the work."""


current_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def check_deadline() -> None:
    deadline = current_deadline.get()
    if deadline and monotonic() > deadline.at:
        raise DeadlineError
