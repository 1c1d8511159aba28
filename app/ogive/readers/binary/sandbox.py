"""A child process for the readers of binary formats.

A damaged or hostile file can make their native code ask for any amount of memory, and abort if
it is denied. In a child with a cap on memory and time, that costs one request and no more.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from ogive.problems import RequestError
from ogive.settings import settings

T = TypeVar("T")

_SECONDS = 120
_SECONDS_PER_BYTE = 2e-5
_LEAST_SECONDS = 10
_IDLE_CHILDREN = 2
_BYTES_PER_VALUE = 48
_SPARE_BYTES = 2**28
_THREAD_BYTES = 2**26

_idle: list[subprocess.Popen[bytes]] = []


def confined(read: Callable[..., T], content: bytes, *arguments: Any) -> T:
    """`read(content, *arguments)` in a child, which is kept for the next file if it survives."""
    child = _take_child()
    assert child.stdin
    assert child.stdout
    try:
        pickle.dump(
            (read, content, arguments, vars(settings)), child.stdin, pickle.HIGHEST_PROTOCOL
        )
        child.stdin.flush()
        outcome: T | RequestError = pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        _end(child)
        raise RequestError(
            "limit-exceeded",
            "The file unpacks to more than the limits allow (OGIVE_MAX_VALUES, "
            "OGIVE_MAX_BODY_BYTES), or is damaged. In a workbook, delete any stray far-off cells.",
        ) from None
    if len(_idle) < _IDLE_CHILDREN:
        _idle.append(child)
    else:
        _end(child)
    if isinstance(outcome, RequestError):
        raise outcome
    return outcome


def damaged() -> RequestError:
    return RequestError(
        "unreadable-file",
        "The file is damaged, cut off, encrypted or of a kind that is not read. Save it again, and "
        "with curl send it by --data-binary or -F, as -d alters its bytes.",
    )


def _take_child() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _end(child)
        return child
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A panic's message may quote the data.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "RUST_BACKTRACE": "0"},
        start_new_session=True,  # Ctrl-C is for the server, which lets requests finish.
        pipesize=2**20 if sys.platform == "linux" else -1,
    )


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


def _serve() -> None:
    """The child's loop, which ends when the server closes the pipe."""
    while True:
        pickle.dump(
            _answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL
        )
        sys.stdout.buffer.flush()


def _answer(
    read: Callable[..., object], content: bytes, arguments: tuple[Any, ...], limits: dict[str, Any]
) -> object:
    vars(settings).update(limits)
    _cap_memory(_SPARE_BYTES + 2 * len(content) + _BYTES_PER_VALUE * settings.max_values)
    seconds = min(_LEAST_SECONDS + _SECONDS_PER_BYTE * len(content), _SECONDS)
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        return read(content, *arguments)
    except RequestError as refusal:
        return RequestError(refusal.kind, refusal.detail)
    except MemoryError:
        raise
    except BaseException:  # A Rust panic is no Exception.
        return damaged()
    finally:
        faulthandler.cancel_dump_traceback_later()


def _cap_memory(allowance: int) -> None:
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        cap = allowance + _THREAD_BYTES * (os.cpu_count() or 1)
        if ceiling != resource.RLIM_INFINITY:
            cap = min(cap, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (cap, ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    with suppress(EOFError):
        _serve()
