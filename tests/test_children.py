"""A child process that fails is told from one that is killed, and stops at the deadline."""

import os
import signal
import time
from contextvars import copy_context

import pytest

from ogive.children import Children
from ogive.core.deadline import Deadline, DeadlineError, current_deadline
from ogive.problems import RequestError

children = Children(kept=1)


def test_a_job_that_aborts_or_overruns_is_the_jobs_fault():
    for job in (9, os._exit, 134), (0.05, time.sleep, 9):
        with pytest.raises(ChildProcessError):
            children.call(*job)


def test_a_killed_child_is_a_503_and_a_log_line_and_is_replaced(caplog):
    with pytest.raises(RequestError) as refusal:
        children.call(9, signal.raise_signal, signal.SIGKILL)
    assert refusal.value.status == 503
    assert "killed by signal 9" in caplog.text
    assert children.call(9, abs, -2) == 2


def test_a_child_is_ended_at_the_deadline():
    child, context = children.call(9, os.getpid), copy_context()
    context.run(current_deadline.set, Deadline(time.monotonic()))
    with pytest.raises(DeadlineError):
        context.run(children.call, 60, time.sleep, 60)
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


def test_a_child_works_where_large_pipes_are_denied(monkeypatch):
    def deny(*_):
        raise PermissionError

    monkeypatch.setattr("fcntl.fcntl", deny)
    assert children.call(9, len, bytes(2**21)) == 2**21
