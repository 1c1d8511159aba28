"""Work gets a thread in its turn, within the limits on time and memory."""

import asyncio
import gzip
import threading
import time

import numpy as np
import pytest

from ogive.api import responder
from ogive.api.capacity import scheduler
from ogive.api.capacity.scheduler import LARGE, SLOW, SMALL, Job, Scheduler
from ogive.core.deadline import check_deadline
from ogive.problems import RequestError
from ogive.settings import MIB, Settings, use_settings
from tests.api.wire import eventually
from tests.service import post, refusal, store


class Request:
    """Works until `finish`, after it has done `first` to its job."""

    def __init__(self, shared, lane=SMALL, memory=0, first=lambda job: None):
        self.starts, self.is_working, self._go_on = 0, False, threading.Event()
        self.hang_up = asyncio.Event()
        self.job = Job(shared, self.hang_up.wait, lane, memory)
        self.task = asyncio.create_task(self._run(first))

    async def _run(self, first):
        try:
            return await self.job.run(lambda: self._work(first))
        except RequestError as error:
            return error.status

    def _work(self, first):
        first(self.job)
        self.starts, self.is_working = self.starts + 1, True
        try:
            while not self._go_on.wait(0.002):
                check_deadline()
        finally:
            self.is_working = False
        return 200

    async def finish(self):
        self._go_on.set()
        return await self.task


async def until(condition):
    await asyncio.to_thread(eventually, condition, 10, 0.002)


async def only_these_work(requests, expected):
    await until(lambda: [each.is_working for each in requests] == expected)


@pytest.fixture
def play(monkeypatch):
    def run(scenario, slow_after=60, **values):
        monkeypatch.setattr(scheduler, "_SLOW_AFTER_SECONDS", slow_after)
        with use_settings(settings := Settings(**values)):
            asyncio.run(scenario(Scheduler(settings)))

    return run


def test_a_bounded_queue_comes_first_and_then_a_503(play):
    async def scenario(shared):
        requests = [Request(shared) for _ in range(4)]
        assert await requests[3].task == 503
        await only_these_work(requests, [True, False, False, False])
        await requests[0].finish()
        await only_these_work(requests, [False, True, False, False])
        assert [await each.finish() for each in requests] == [200, 200, 200, 503]

    play(scenario, threads=1, queue_length=2)


def test_a_small_request_does_not_wait_behind_large_ones_or_their_memory(play):
    async def scenario(shared):
        requests = [Request(shared, LARGE, 100 * MIB), Request(shared, LARGE)]
        requests.append(Request(shared, SMALL, MIB))
        await only_these_work(requests, [True, False, True])
        assert [await each.finish() for each in requests] == [200] * 3

    play(scenario, threads=1, work_bytes=100 * MIB)


def test_slow_work_makes_way_and_starts_again_in_its_turn(play):
    async def scenario(shared):
        first = Request(shared)
        await until(lambda: first.job.lane == SLOW)
        second = Request(shared)
        await only_these_work([first, second], [True, True])
        assert await Request(shared).finish() == 200
        await only_these_work([first, second], [True, False])
        await first.finish()
        await only_these_work([second], [True])
        assert (await second.finish(), first.starts, second.starts) == (200, 1, 2)

    play(scenario, slow_after=0.02, threads=1)


def test_work_runs_together_only_within_the_memory_budget_and_never_beyond_it(play):
    async def scenario(shared):
        holding = Request(shared, LARGE, 60 * MIB)
        growing = Request(shared, first=lambda job: job.reserve(50 * MIB))
        await until(lambda: shared.lanes[LARGE].waiting)
        await only_these_work([holding, growing], [True, False])
        assert await Request(shared, first=lambda job: job.reserve(101 * MIB)).task == 422
        assert await Request(shared, LARGE, 101 * MIB).task == 422
        assert [await holding.finish(), await growing.finish()] == [200, 200]

    play(scenario, work_bytes=100 * MIB)


def test_a_request_leaves_the_queue_when_its_client_or_its_time_is_gone(play):
    async def scenario(shared):
        first, impatient, patient = Request(shared), Request(shared), Request(shared)
        impatient.hang_up.set()
        assert [await impatient.task, await patient.task] == [499, 503]
        assert [await first.finish(), await Request(shared).finish()] == [200, 200]
        assert impatient.starts == 0

    play(scenario, threads=1, queue_seconds=0.1)


def test_work_stops_when_its_client_or_its_time_is_gone(play):
    async def scenario(shared):
        abandoned, endless = Request(shared), Request(shared)
        abandoned.hang_up.set()
        assert [await abandoned.task, await endless.task] == [499, 422]
        assert not abandoned.is_working
        assert not endless.is_working

    play(scenario, slow_after=0.01, max_compute_seconds=0.3)


def test_work_that_cannot_stop_is_refused_on_time_and_keeps_its_thread_until_it_can(play):
    unstuck = threading.Event()

    def stick(job):
        job.is_read_only = True
        unstuck.wait(10)

    async def scenario(shared):
        stuck = Request(shared, first=stick)
        assert await stuck.task == 422
        assert shared.lanes[SLOW].running == {stuck.job}
        unstuck.set()
        await until(lambda: not shared.lanes[SLOW].running)

    play(scenario, slow_after=0.01, max_compute_seconds=0.01)


def test_the_deadline_names_its_setting(configure):
    configure(max_compute_seconds=0.05)
    data = {"x": np.random.default_rng(0).lognormal(size=10_000), "g": np.arange(10_000) // 10}
    started = time.process_time()
    assert "OGIVE_MAX_COMPUTE_SECONDS" in refusal("fit", data, by="g", family="all")
    assert time.process_time() - started < 2


def test_a_column_counts_against_memory_each_time_that_it_is_named():
    dataset = store(np.arange(100_000))
    detail = refusal("correlation", dataset=dataset, x=["x"] * 1000, method="spearman")
    assert "OGIVE_WORK_BYTES" in detail


def test_a_model_counts_its_terms_against_memory(configure):
    configure(work_bytes=4 * MIB)
    data = {"x": np.arange(5000) % 100, "y": np.arange(5000) % 7}
    assert post("regression", data, format="csv").is_success
    assert "OGIVE_WORK_BYTES" in refusal("regression", data, categorical="x")


def test_short_columns_beside_a_long_one_count_as_short(configure):
    configure(work_bytes=10 * MIB)
    assert post("describe", {f"c{i}": [1] for i in range(50)} | {"x": np.arange(9000)}).is_success


@pytest.fixture
def threaded(monkeypatch):
    """Whether the last request's answer was computed on a thread of the pool."""
    names, output = [], responder.Output

    def spy(*arguments):
        names.append(threading.current_thread().name)
        return output(*arguments)

    def check(response):
        assert response.is_success, response.text
        return names[-1].startswith("ogive")

    monkeypatch.setattr(responder, "Output", spy)
    return check


def test_a_few_numbers_that_take_long_after_all_move_to_a_thread(threaded, monkeypatch):
    monkeypatch.setattr(scheduler, "_EVENT_LOOP_SECONDS", -1)
    assert threaded(post("describe", [1, 2]))


def test_a_few_numbers_do_not_pay_for_a_thread(threaded, monkeypatch):
    monkeypatch.setattr(scheduler, "_EVENT_LOOP_SECONDS", 60)
    values = np.sqrt(np.arange(1, 1001))
    for statistic in ("describe", "histogram", "ecdf", "kde", "qq", "fit"):
        assert not threaded(post(statistic, values))
    assert not threaded(post("histogram", values, bins=50))


def test_any_other_request_gets_a_thread(threaded):
    few = [1, 2, 4, 8, 9]
    assert threaded(post("describe", dataset=store(few)))
    assert threaded(post("describe", gzip.compress(b"[1, 2]")))
    assert threaded(post("describe", b"x\n1\n"))
    assert threaded(post("describe", {"x": few, "g": few}, by="g"))
    assert threaded(post("describe", {f"c{i}": few for i in range(50)}))
    assert threaded(post("histogram", few, format="csv"))
    assert threaded(post("histogram", few, bins=100_000))
    assert threaded(post("fit", few, family="gamma"))
    assert threaded(post("smooth", {"x": few, "y": few}))
