"""Child processes for native code that holds the interpreter, or may abort it."""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class Children:
    """Each is started when first needed and then kept, as its start costs more than most jobs."""

    def __init__(self, kept: int) -> None:
        self._kept = kept
        self.idle: list[subprocess.Popen[bytes]] = []
        atexit.register(self._end_idle)

    def call(self, seconds: float, job: Callable[..., T], *arguments: Any) -> T:
        """Raises ChildProcessError if the job raises, aborts or runs out of time."""
        child = self._take()
        assert child.stdin
        assert child.stdout
        try:
            pickle.dump((seconds, job, arguments), child.stdin, pickle.HIGHEST_PROTOCOL)
            child.stdin.flush()
            outcome: T = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _end(child)
            raise ChildProcessError from None
        if len(self.idle) < self._kept:
            self.idle.append(child)
        else:
            _end(child)
        return outcome

    def _take(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (child := self.idle.pop()).poll() is not None:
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

    def _end_idle(self) -> None:
        while self.idle:
            _end(self.idle.pop())


def _end(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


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
