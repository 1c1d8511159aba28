"""A second thread, for two long NumPy jobs that need nothing of each other."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from ogive.core.deadline import check_deadline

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
    done = first()
    # If every helper is busy, waiting for one could wait for a job that waits in its turn.
    return done, second() if later.cancel() else later.result()


def each_of(work: Callable[[First], Second], items: Sequence[First], length: int) -> list[Second]:
    """`work` on each item, in order, with two threads taking the next item that is free."""
    waiting, results = enumerate(items), dict[int, Second]()

    def take() -> None:
        for index, item in waiting:
            check_deadline()
            results[index] = work(item)

    both(take, take, length)
    return [results[index] for index in range(len(items))]
