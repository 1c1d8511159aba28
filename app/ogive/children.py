"""Child processes for native code that holds the interpreter, or may abort it."""

import atexit
import faulthandler
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Semaphore
from typing import Any, TypeVar

from ogive.core.deadline import check_deadline
from ogive.problems import RequestError

T = TypeVar("T")
Child = subprocess.Popen[bytes]

_CHECK_SECONDS = 0.4
"""Between checks of the deadline. It is long, as stopping a job costs the start of a new child."""
_KILLED = {-1, -2, -9, -15}
"""SIGHUP, SIGINT, SIGKILL and SIGTERM come from outside: a job that fails ends in another way."""
_ENVIRONMENT = {
    "RUST_BACKTRACE": "0",
    # Arrow's own allocator reserves 1 GiB at once, which would count against a cap on memory.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_log = logging.getLogger("ogive")


class Children:
    """Up to `kept` processes. Each starts when first needed, and then stays for later jobs."""

    def __init__(self, kept: int) -> None:
        self.idle: list[Child] = []
        self._free = Semaphore(kept)
        self._exchanges = ThreadPoolExecutor(kept, "ogive-child")
        atexit.register(self._end_idle)

    def call(self, seconds: float, job: Callable[..., T], *arguments: Any) -> T:
        """Raises ChildProcessError if the job raises, aborts or takes longer than `seconds`."""
        while not self._free.acquire(timeout=_CHECK_SECONDS):
            check_deadline()
        try:
            child = self._take()
            try:
                outcome: T = self._run(child, (seconds, job, arguments))
            except BaseException:
                _end(child)
                raise
            self.idle.append(child)
            return outcome
        finally:
            self._free.release()

    def _run(self, child: Child, job: object) -> Any:
        exchange = self._exchanges.submit(_exchange, child, job)
        while not wait([exchange], _CHECK_SECONDS).done:
            check_deadline()
        try:
            return exchange.result()
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                child.wait(1)
            if child.returncode in _KILLED:
                raise _unavailable(f"was killed by signal {-child.returncode}") from None
            raise ChildProcessError from None

    def _take(self) -> Child:
        with suppress(IndexError):
            while (child := self.idle.pop()).poll() is not None:
                _end(child)
            return child
        try:
            return _start()
        except OSError as error:
            raise _unavailable(f"could not start: {error.strerror}") from None

    def _end_idle(self) -> None:
        while self.idle:
            _end(self.idle.pop())


def _start() -> Child:
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A panic's message may quote the data.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | _ENVIRONMENT,
        start_new_session=True,  # Ctrl-C is for the server, which lets requests finish.
    )
    if sys.platform == "linux":
        import fcntl

        # Large pipes take 11% off a Parquet file of a million values, where the system allows them.
        for pipe in filter(None, (child.stdin, child.stdout)):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)
    return child


def _exchange(child: Child, job: object) -> Any:
    assert child.stdin
    assert child.stdout
    pickle.dump(job, child.stdin, pickle.HIGHEST_PROTOCOL)
    child.stdin.flush()
    return pickle.load(child.stdout)


def _end(child: Child) -> None:
    with suppress(OSError), child:
        child.kill()


def _unavailable(what_happened: str) -> RequestError:
    _log.error("A child process %s.", what_happened)
    return RequestError("overloaded", "A process of the service stopped. Try again.")


def _do_next_job() -> None:
    seconds, job, arguments = pickle.load(sys.stdin.buffer)
    faulthandler.dump_traceback_later(seconds, exit=True)
    outcome = job(*arguments)
    faulthandler.cancel_dump_traceback_later()
    pickle.dump(outcome, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(EOFError):  # The server has closed the pipe.
        while True:
            _do_next_job()
