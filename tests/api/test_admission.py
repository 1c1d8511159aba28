"""Heavy steps get a thread, in turn; light ones do not."""

import asyncio
import gzip
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from ogive.api import pipeline
from ogive.api.capacity.admission import Turn
from ogive.api.capacity.costs import Cost
from ogive.api.payload import Payload
from ogive.problems import RequestError
from tests.service import post, store

LIGHT, BRIEF, LONG = Cost(0, 0), Cost(0.01, 0), Cost(1, 0)


class Request:
    """Takes steps of the given costs. The last one lasts until `finish`."""

    def __init__(self, *costs):
        self.started, self._go_on = threading.Event(), threading.Event()
        self.hang_up = asyncio.Event()
        self.task = asyncio.create_task(self._run(costs))

    async def _run(self, costs):
        turn = Turn(SimpleNamespace(receive=self.hang_up.wait, queue=0))
        try:
            for cost in costs[:-1]:
                await turn.run(cost, int)
            await turn.run(costs[-1], lambda: (self.started.set(), self._go_on.wait(10)))
        except RequestError as error:
            return error.status
        finally:
            turn.end()
        return 200

    async def finish(self):
        self._go_on.set()
        return await self.task


async def running(*requests):
    await asyncio.sleep(0.1)
    return [each.started.is_set() and not each.task.done() for each in requests]


def test_a_bounded_queue_comes_first_and_then_a_503(configure):
    configure(threads=1, queue_length=2)

    async def scenario():
        requests = [Request(LONG) for _ in range(4)]
        assert await running(*requests) == [True, False, False, False]
        assert await requests[3].task == 503
        await requests[0].finish()
        assert await running(*requests) == [False, True, False, False]
        assert [await each.finish() for each in requests] == [200, 200, 200, 503]

    asyncio.run(scenario())


def test_brief_work_does_not_wait_behind_long_work(configure):
    configure(threads=1)

    async def scenario():
        requests = [Request(LONG), Request(LONG), Request(BRIEF)]
        assert await running(*requests) == [True, False, True]
        assert [await each.finish() for each in requests] == [200] * 3

    asyncio.run(scenario())


def test_work_runs_together_only_within_the_memory_budget_and_a_giant_runs_alone(configure):
    configure(threads=2, work_bytes=100)

    async def scenario():
        requests = [Request(Cost(1, 60)), Request(Cost(1, 10), Cost(1, 500))]
        assert await running(*requests) == [True, False]
        requests.append(Request(Cost(1, 10)))
        await requests[0].finish()
        assert await running(*requests) == [False, True, False]
        assert [await each.finish() for each in requests] == [200] * 3

    asyncio.run(scenario())


def test_a_request_leaves_the_queue_when_its_client_or_its_time_is_gone(configure):
    configure(threads=1, queue_seconds=0.2)

    async def scenario():
        first, impatient, patient = Request(LONG), Request(LONG), Request(LONG)
        impatient.hang_up.set()
        assert [await impatient.task, await patient.task] == [499, 503]
        assert [await first.finish(), await Request(LONG).finish()] == [200, 200]
        assert not impatient.started.is_set()

    asyncio.run(scenario())


@pytest.fixture
def threaded(monkeypatch):
    """Whether the last request's answer was computed on a thread of the pool."""
    names, report = [], pipeline.Output

    def spy(*arguments):
        names.append(threading.current_thread().name)
        return report(*arguments)

    def check(response):
        assert response.is_success, response.text
        return names[-1].startswith("ogive")

    monkeypatch.setattr(pipeline, "Output", spy)
    return check


def test_small_requests_do_not_pay_for_a_thread(threaded):
    values = np.sqrt(np.arange(1, 20_001))
    for statistic in ("describe", "histogram", "ecdf", "kde", "qq", "fit"):
        assert not threaded(post(statistic, values))


@pytest.mark.parametrize(
    "data",
    [
        {f"c{i}": [1] for i in range(200)},
        [{f"c{i}": 1} for i in range(50)],
        ",".join(f"c{i}" for i in range(200)).encode() + b"\n" + b",".join([b"1"] * 200),
    ],
    ids=["columns", "records", "csv"],
)
def test_a_small_but_wide_table_is_read_on_a_thread(data, monkeypatch):
    names, read = [], Payload.read

    def spy(*arguments):
        names.append(threading.current_thread().name)
        return read(*arguments)

    monkeypatch.setattr(Payload, "read", spy)
    assert post("describe", data, x="c1").is_success
    assert post("describe", b"a,b\n1,2\n").is_success
    assert [name.startswith("ogive") for name in names] == [True, False]


def test_a_tiny_request_that_is_heavy_gets_a_thread(threaded):
    few = [1, 2, 4, 8, 9]
    assert threaded(post("describe", dataset=store(np.arange(400_000))))
    assert threaded(post("describe", gzip.compress(b"x\n" + b"1\n" * 400_000)))
    assert threaded(post("describe", {"x": np.arange(500), "g": np.arange(500)}, by="g"))
    assert threaded(post("describe", {f"c{i}": few for i in range(200)}))
    assert threaded(post("histogram", few, format="png"))
    assert threaded(post("histogram", few, bins=100_000))
    assert threaded(
        post("distribution", family="normal", parameters={"mu": 0, "sigma": 1}, draws=100_000)
    )
