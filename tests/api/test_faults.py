"""Signals, dead workers and bad disks, against real server processes."""

import re
import time
from contextlib import suppress
from types import SimpleNamespace

import httpx2
import orjson
import psutil
import pytest

from tests.api.wire import answer_on, begin_post, connect, eventually, workers_of
from tests.service import running_server


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """A server with two workers. When it has stopped, it must have left no temporary file."""
    data, scratch, logs = map(tmp_path_factory.mktemp, ("data", "scratch", "logs"))
    log = logs / "log"
    with pytest.MonkeyPatch.context() as patch, log.open("ab") as file:
        patch.setenv("TMPDIR", str(scratch))
        with running_server("--workers", "2", log=file, data_dir=data) as process:
            patch.undo()
            eventually(lambda: log.read_text().count("startup complete") == 2)
            yield SimpleNamespace(url=process.url, process=process, store_folder=data / "datasets")
    assert list(scratch.iterdir()) == []
    assert all("level" in orjson.loads(line) for line in log.read_bytes().splitlines())


def on_each_worker(pair, request):
    """With one worker stopped, a new connection can only reach the other."""
    for stopped in workers_of(pair.process):
        stopped.suspend()
        try:
            yield request()
        finally:
            stopped.resume()


def test_metrics_add_up_across_workers(pair):
    def three_requests():
        return [httpx2.post(f"{pair.url}/v1/ecdf", json=[1]).status_code for _ in range(3)]

    assert list(on_each_worker(pair, three_requests)) == [[200] * 3] * 2
    total = 'ogive_request_seconds_count{route="/v1/ecdf",status="200"} 6.0'
    eventually(lambda: total in httpx2.get(f"{pair.url}/metrics").text)


def test_workers_share_a_dataset_and_its_deletion(pair):
    identifier = httpx2.post(f"{pair.url}/v1/datasets", json=[1, 2]).json()["id"]

    def ask():
        return httpx2.get(f"{pair.url}/v1/describe?dataset={identifier}").status_code

    assert list(on_each_worker(pair, ask)) == [200, 200]
    httpx2.delete(f"{pair.url}/v1/datasets/{identifier}")
    assert list(on_each_worker(pair, ask)) == [404, 404]


def test_workers_killed_in_a_request_and_a_write_are_replaced_and_leave_no_partial_dataset(pair):
    kept = httpx2.post(f"{pair.url}/v1/datasets", json=[1, 2, 6]).json()["id"]
    before, workers = set(pair.store_folder.iterdir()), workers_of(pair.process)
    wide = orjson.dumps([0] * 5_000_000)  # Slow to write.
    with (
        begin_post(pair.url, 100, b"[1,") as request,
        begin_post(pair.url, len(wide), wide, "/v1/datasets") as upload,
    ):
        eventually(lambda: list(pair.store_folder.glob("*.incoming/*")), pause=0.001)
        for worker in workers:
            worker.kill()
        for link in request, upload:
            with pytest.raises(ConnectionError):
                answer_on(link)
    answer = httpx2.get(f"{pair.url}/v1/describe?dataset={kept}", timeout=60).json()
    assert answer["series"][0]["mean"] == 3
    eventually(lambda: set(pair.store_folder.iterdir()) == before)
    eventually(lambda: len(workers_of(pair.process)) == 2)


def refuses_connections(url):
    with suppress(ConnectionError), connect(url):
        return False
    return True


def test_sigterm_lets_a_request_finish_but_waits_no_longer_than_its_bound():
    with (
        running_server(shutdown_seconds=1) as process,
        begin_post(process.url, 5, b"[1,") as finishing,
        begin_post(process.url, 100, b"[1,") as stalled,
    ):
        httpx2.get(f"{process.url}/healthz")  # By its answer, both requests have been taken.
        process.terminate()
        started = time.monotonic()
        eventually(lambda: refuses_connections(process.url))
        finishing.sendall(b"3]")
        status, text = answer_on(finishing)
        assert (status, orjson.loads(text)["series"][0]["mean"]) == (200, 2)
        assert answer_on(stalled)[0] == 503
        process.wait(10)
        assert time.monotonic() - started < 5


@pytest.mark.skipif(not psutil.LINUX, reason="It limits the file size of another process")
def test_an_unwritable_or_full_data_directory_refuses_datasets_and_nothing_else(tmp_path):
    obstacle = tmp_path / "data"
    obstacle.write_text("A file stands where the directory should be, which stops even root.")
    values = list(range(50_000))
    with running_server(data_dir=obstacle) as process, httpx2.Client(base_url=process.url) as http:
        refused = http.post("/v1/datasets", json=values)
        assert refused.json()["type"].endswith(":store-unavailable")
        assert not re.search(str(tmp_path), refused.text)
        assert http.post("/v1/describe", json=values).is_success

        obstacle.unlink()
        kept = http.post("/v1/datasets", json=values).json()["id"]
        before = set(obstacle.rglob("*"))
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (100_000, 100_000))
        assert http.post("/v1/datasets", json=values).status_code == 507
        assert set(obstacle.rglob("*")) == before
        assert http.get(f"/v1/describe?dataset={kept}").is_success
