"""A second thread, for two long NumPy jobs that need nothing of each other."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

First = TypeVar("First")
Second = TypeVar("Second")

TWO_THREADS_FROM = 400_000
_helpers = ThreadPoolExecutor(thread_name_prefix="ogive-core")


def both(
    first: Callable[[], First], second: Callable[[], Second], length: int
) -> tuple[First, Second]:
    """At once, if they work on enough values to repay the handing over."""
    if length < TWO_THREADS_FROM:
        return first(), second()
    later = _helpers.submit(copy_context().run, second)  # NumPy keeps its errstate there.
    return first(), later.result()
