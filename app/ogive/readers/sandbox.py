"""A child process for the readers of binary formats.

A damaged or hostile file can make their native code ask for any amount of memory, and abort if
it is denied. In a child with a cap on memory and time, that costs one request and no more.
"""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from ogive.children import Children
from ogive.problems import RequestError
from ogive.settings import current_settings

T = TypeVar("T")

_SECONDS = 120
_SECONDS_PER_BYTE = 2e-5
_LEAST_SECONDS = 10
_BYTES_PER_VALUE = 48
_SPARE_BYTES = 2**28
_THREAD_BYTES = 2**26

_readers = Children(kept=2)


def confined(read: Callable[..., T], content: bytes, *arguments: Any) -> T:
    """`read(content, *arguments)` in a child, which is kept for the next file if it survives."""
    seconds = min(_LEAST_SECONDS + _SECONDS_PER_BYTE * len(content), _SECONDS)
    try:
        outcome: T | RequestError = _readers.call(
            seconds, _answer, read, content, arguments, vars(current_settings())
        )
    except ChildProcessError:
        raise RequestError(
            "limit-exceeded",
            "The file unpacks to more than the limits allow (OGIVE_MAX_VALUES, "
            "OGIVE_MAX_BODY_BYTES), or is damaged. In a workbook, delete any stray far-off cells.",
        ) from None
    if isinstance(outcome, RequestError):
        raise outcome
    return outcome


def damaged() -> RequestError:
    return RequestError(
        "unreadable-file",
        "The file is damaged, cut off, encrypted or of a kind that is not read. Save it again, and "
        "with curl send it by --data-binary or -F, as -d alters its bytes.",
    )


def _answer(
    read: Callable[..., T], content: bytes, arguments: tuple[Any, ...], limits: dict[str, Any]
) -> T | RequestError:
    vars(current_settings()).update(limits)
    _cap_memory(_SPARE_BYTES + 2 * len(content) + _BYTES_PER_VALUE * current_settings().max_values)
    try:
        return read(content, *arguments)
    except RequestError as refusal:
        return RequestError(refusal.kind, refusal.detail)
    except MemoryError:
        raise
    except BaseException:  # A Rust panic is no Exception.
        return damaged()


def _cap_memory(allowance: int) -> None:
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        cap = allowance + _THREAD_BYTES * (os.cpu_count() or 1)
        if ceiling != resource.RLIM_INFINITY:
            cap = min(cap, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (cap, ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
