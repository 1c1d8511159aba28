"""A source that is down or slow gives a clear answer in time, and its query is stopped."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from sqlglot import parse_one

from ogive.datasets.sources.engines.parquet import Parquet
from ogive.datasets.sources.reduction import Reduction
from tests.api.wire import connect, eventually
from tests.service import free_port, running_server
from tests.sources import loading, servers
from tests.sources.asking import serving

QUESTION = "/v1/describe?dataset=t&x=x&where=x>0"


@pytest.mark.parametrize("scheme", ["s3", "postgresql", "clickhouse", "trino"])
def test_a_source_that_is_down_is_a_502_that_keeps_its_secrets(scheme, caplog):
    client = serving(loading.location(scheme, port := free_port(), "t"))
    answer, listing = client.get(QUESTION), client.get("/v1/sources")
    assert (answer.status_code, listing.status_code) == (502, 200)
    assert listing.json()["sources"][0]["problem"] == answer.json()["detail"]
    assert "Source 't' failed" in caplog.text
    assert servers.PASSWORD not in caplog.text + answer.text
    assert f":{port}" not in answer.text


def test_a_source_that_never_answers_is_a_504_within_its_limit():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        location = loading.location("postgresql", silent.getsockname()[1], "t")
        answer = serving(location, max_source_seconds=0.2).get(QUESTION)
    assert (answer.status_code, "0.2 seconds" in answer.text) == (504, True)


def test_a_missing_table_is_a_502(engine, start):
    place = start(engine)
    location = (
        str(place / "absent") if engine == "parquet" else loading.location(engine, place, "absent")
    )
    assert serving(location).get(QUESTION).status_code == 502


@pytest.fixture
def endless_parquet(tmp_path, monkeypatch):
    """A location whose scans never end, and the list of those that are running."""
    running, connect_files, execute = [], Parquet.connect, Parquet.execute

    def connect_endless(self):
        fields = connect_files(self)
        self.table = parse_one("SELECT sin(range) AS x FROM range(1000000000000)", "duckdb")
        self._connection.execute("SET threads = 1")
        return fields

    def watched(self, *given):
        running.append(threading.get_ident())
        try:
            return execute(self, *given)
        finally:
            running.pop()

    monkeypatch.setattr(Parquet, "connect", connect_endless)
    monkeypatch.setattr(Parquet, "execute", watched)
    return loading.parquet(tmp_path, "t", pl.DataFrame({"x": [1.0, 2.0]})), running


def test_scans_leave_other_requests_their_threads_and_stop_at_their_limit(endless_parquet):
    location, running = endless_parquet
    with (
        serving(location, max_source_seconds=0.8, threads=1) as client,
        ThreadPoolExecutor() as pool,
    ):
        scan = pool.submit(client.get, QUESTION)
        eventually(lambda: running)
        assert client.post("/v1/describe?by=x&x=x", content=b"x\n1\n2\n").is_success
        assert scan.result().status_code == 504
    eventually(lambda: not running)


def test_sources_are_listed_while_scans_fill_their_lane(endless_parquet):
    location, running = endless_parquet
    with (
        serving(location, max_source_seconds=3, threads=1, queue_length=0) as client,
        ThreadPoolExecutor() as pool,
    ):
        pool.submit(client.get, QUESTION)
        eventually(lambda: running)
        assert client.get("/v1/sources").json()["sources"][0]["problem"] is None


def slow_postgresql(port):
    with loading.postgresql_connection(port) as connection:
        connection.execute("CREATE VIEW slow AS SELECT random() AS x FROM pg_sleep(300)")

    def is_running():
        with loading.postgresql_connection(port) as connection:
            active = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
            return connection.execute(active).fetchall()

    return loading.location("postgresql", port, "slow"), is_running


def slow_trino(port):
    table = "blackhole.default.slow"
    how = "split_count = 1, pages_per_split = 300, rows_per_page = 1, page_processing_delay = '1s'"
    loading.trino_rows(port, f"CREATE TABLE {table} (x DOUBLE) WITH ({how})")
    active = "SELECT 1 FROM system.runtime.queries WHERE state = 'RUNNING' AND source = 'ogive'"
    active += " AND query LIKE 'SELECT%'"
    return loading.location("trino", port, table), lambda: loading.trino_rows(port, active)


def slow_clickhouse(port):
    """chdb cannot be killed from outside, so this shows only that the right query is named."""
    loading.clickhouse_command(port, "CREATE VIEW slow AS SELECT 1.0 + sleep(3) AS x")

    def is_running():
        requests = servers.CLICKHOUSE_REQUESTS
        started = [given["query_id"] for sql, given in requests if "slow AS t" in sql]
        kills = [sql for sql, _ in requests if sql.startswith("KILL QUERY")]
        return started and not any(started[-1] in each for each in kills)

    return loading.location("clickhouse", port, "slow"), is_running


@pytest.mark.parametrize(
    ("name", "slow"),
    [("postgresql", slow_postgresql), ("trino", slow_trino), ("clickhouse", slow_clickhouse)],
)
def test_a_client_that_hangs_up_cancels_the_query(start, name, slow):
    location, is_running = slow(start(name))
    with running_server("--source", f"t={location}") as server:
        with connect(server.url) as link:
            link.sendall(f"GET {QUESTION} HTTP/1.1\r\nhost: localhost\r\n\r\n".encode())
            eventually(is_running)
        eventually(lambda: not is_running())


def test_all_passes_on_postgresql_read_one_snapshot(start, monkeypatch):
    port, refine = start("postgresql"), Reduction.refine
    location = loading.postgresql(
        port, "live", pl.DataFrame({"x": 1e6 + pl.arange(20_001, eager=True)})
    )

    def insert_then_refine(reduction, columns):
        with loading.postgresql_connection(port) as connection:
            connection.execute("INSERT INTO live SELECT * FROM live")
        return refine(reduction, columns)

    monkeypatch.setattr(Reduction, "refine", insert_then_refine)
    (found,) = serving(location, max_values=100).get(QUESTION).json()["series"]
    assert (found["n"], found["median"], found["q1"]) == (20_001, 1_010_000, 1_005_000)


def test_a_table_that_changes_between_passes_is_named_in_a_warning(start, monkeypatch):
    port, refine = start("clickhouse"), Reduction.refine
    location = loading.clickhouse(
        port, "live", pl.DataFrame({"x": 1e6 + pl.arange(20_001, eager=True)})
    )

    def insert_then_refine(reduction, columns):
        if not reduction.has_changed:
            loading.clickhouse_command(port, "INSERT INTO live VALUES (1005000.5)")
        return refine(reduction, columns)

    monkeypatch.setattr(Reduction, "refine", insert_then_refine)
    assert "source_changed" in serving(location, max_values=100).get(QUESTION).text
