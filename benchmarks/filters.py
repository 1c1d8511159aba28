"""A new filter on every request: Ogive over HTTP against DuckDB and Polars in this process.

python -m benchmarks.filters [rows ...]
"""

import statistics
import sys
from datetime import datetime

import duckdb
import numpy as np
import orjson
import polars as pl

from benchmarks.harness import ogive, timed
from benchmarks.inputs import saved
from benchmarks.tables import print_header, print_row

ROUNDS = 15
PROBS = [0.5, 0.95, 0.99]


def request_log(rows):
    """Two days of requests to 20 endpoints. Latencies have three decimals."""
    rng = np.random.default_rng(rows)
    endpoint = rng.integers(0, 20, rows)
    start = np.datetime64(datetime(2026, 3, 1), "ms")
    return pl.DataFrame(
        {
            "ts": start + np.sort(rng.integers(0, 48 * 3_600_000, rows)),
            "endpoint": pl.Series([f"/api/{i:02}" for i in range(20)]).gather(endpoint),
            "status": rng.choice([200, 404, 500], rows, p=[0.95, 0.03, 0.02]),
            "bytes": rng.integers(0, 100_000, rows),
            "ms": rng.lognormal(4 + endpoint / 20, 0.6).round(3),
        }
    )


def questions(frame, database):
    """For each: Ogive's path, the peers' calls on a bound for `bytes`, and Ogive's figure."""

    def sql(columns, rest=""):
        text = f"select {columns} from log where status < 500 and bytes >= ? {rest}"
        return lambda bound: database.execute(text, [bound]).fetchall()

    def filtered(bound):
        return frame.lazy().filter(pl.col("status") < 500, pl.col("bytes") >= bound)

    percentiles = f"quantile_cont(ms, {PROBS})"
    quantiles = pl.col("ms").quantile(PROBS, "linear")
    each_quantile = [pl.col("ms").quantile(p, "linear").alias(str(p)) for p in PROBS]
    hour = pl.col("ts").dt.truncate("1h")
    describe = "describe?probs=0.5,0.95,0.99"
    return {
        "Histogram": (
            "histogram?width=20",
            sql("count(*)", "group by floor(ms / 20) order by floor(ms / 20) limit 1"),
            lambda bound: filtered(bound).group_by(pl.col("ms") // 20).len().collect(),
            lambda series: series["points"]["count"][0],
        ),
        "Three percentiles": (
            describe,
            sql(percentiles),
            lambda bound: filtered(bound).select(quantiles).collect(),
            lambda series: series["points"]["value"],
        ),
        "The same for 960 groups": (
            f"{describe}&by=endpoint&by=ts:1h",
            sql(
                percentiles, "group by endpoint, date_trunc('hour', ts) order by endpoint, min(ts)"
            ),
            lambda bound: filtered(bound).group_by("endpoint", hour).agg(each_quantile).collect(),
            lambda series: series["points"]["value"],
        ),
    }


def measure(service, rows):
    frame = request_log(rows)
    dataset = service.store(saved(frame.write_parquet))
    database = duckdb.connect()
    database.execute("create table log as from frame")
    for name, (path, in_duckdb, in_polars, figure) in questions(frame, database).items():
        times = []
        for bound in np.random.default_rng(0).integers(0, 80_000, ROUNDS + 1).tolist():
            where = f"where=status%3C500&where=bytes%3E%3D{bound}"
            own, body = service.request(f"/v1/{path}&dataset={dataset}&x=ms&{where}").send()
            peer, expected = timed(in_duckdb, bound)
            np.testing.assert_allclose(figure(orjson.loads(body)["series"][0]), expected[0][0])
            times.append([1000 * each for each in (own, peer, timed(in_polars, bound)[0])])
        own, duck, polars = map(statistics.median, zip(*times[1:], strict=True))
        print_row(f"{rows:,}", name, times[0][0], own, duck, polars, duck / own, polars / own)


if __name__ == "__main__":
    names = "First request, ms", "Ogive, ms", "DuckDB, ms", "Polars, ms", "× DuckDB", "× Polars"
    print_header("Rows", "A filter, then", *names)
    for rows in map(int, sys.argv[1:] or [500_000, 5_000_000]):
        with ogive() as service:
            measure(service, rows)
