"""Exact answers on Parquet files, beside DuckDB's exact percentiles.

Run `python -m benchmarks.sources FOLDER [percentiles] [hours] [summary] [billion]`. The first three
are the default, on 200 million rows. Files that the folder lacks are written first: 1.6 GB, or 8 GB
for `billion`. Memory is the process's peak, as Linux reports it.
"""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet

from benchmarks.harness import memory_bytes, ogive, process_status, timed
from benchmarks.tables import print_header, print_row

ROWS_IN_A_DAY = 20_000_000
PROBS = [0.5, 0.9, 0.99, 0.999]
DESCRIBE = "describe?x=latency" + "".join(f"&probs={p}" for p in PROBS)
DUCKDB = """
import duckdb, json, sys, time
started = time.perf_counter()
rows = duckdb.connect(config={"enable_external_file_cache": False}).sql(sys.argv[1]).fetchall()
print(json.dumps([time.perf_counter() - started, open("/proc/self/status").read(), rows]))
"""


def write_days(folder, days):
    """A request log in time order, with lognormal latencies."""
    folder.mkdir(parents=True, exist_ok=True)
    for day in range(days):
        if not (path := folder / f"{day:02}.parquet").exists():
            start = np.datetime64("2026-03-01", "ms") + np.timedelta64(day, "D")
            seconds = np.arange(ROWS_IN_A_DAY) * 86_400 // ROWS_IN_A_DAY
            columns = {
                "ts": pa.array(start + seconds.astype("m8[s]"), pa.timestamp("ms", "UTC")),
                "latency": np.random.default_rng(day).lognormal(4, 1, ROWS_IN_A_DAY),
            }
            how = {"use_dictionary": ["ts"], "compression": "none"}
            pyarrow.parquet.write_table(pa.table(columns), path, **how)


def peak_mib(status):
    return memory_bytes(status) / 2**20


def ask(files, question):
    """The seconds, memory and answer, and the slowest small request that was served meanwhile."""
    with (
        ogive("--source", f"logs={files}") as service,
        ThreadPoolExecutor() as pool,
        httpx2.Client(timeout=600) as client,
    ):
        service.request("/v1/sources").send()
        small, slowest = service.request("/v1/describe", b"[1, 2, 4]"), 0
        url = f"http://127.0.0.1:{service.port}/v1/{question}&dataset=logs"
        scan = pool.submit(timed, client.get, url)
        while not scan.done():
            slowest = max(slowest, small.send()[0])
            time.sleep(0.1)
        seconds, answer = scan.result()
        assert answer.is_success, answer.text
        memory = peak_mib(process_status(service.process.pid))
    return seconds, memory, 1000 * slowest, answer.json()


def one_round(files, by_hour):
    *own, answer = ask(files, DESCRIBE + "&by=ts:1h" * by_hour)
    groups = "GROUP BY epoch_ms(ts) // 3600000 ORDER BY min(ts)" * by_hour
    sql = f"SELECT quantile_cont(latency, {PROBS}) FROM '{files}' {groups}"
    done = subprocess.run([sys.executable, "-c", DUCKDB, sql], capture_output=True, check=True)
    seconds, status, rows = orjson.loads(done.stdout.splitlines()[-1])
    found = [[series["points"]["value"]] for series in answer["series"]]
    np.testing.assert_allclose(found, rows, rtol=1e-14)
    return *own, seconds, peak_mib(status)


def beside_duckdb(label, files, by_hour, rounds):
    medians = np.median([one_round(files, by_hour) for _ in range(rounds)], axis=0).tolist()
    print_row(label, *medians, medians[3] / medians[0])


def alone(label, files, question):
    print_row(label, *ask(files, question)[:3], "", "", "")


def main(folder, *chosen):
    chosen = chosen or ("percentiles", "hours", "summary")
    write_days(Path(folder), 50 if "billion" in chosen else 10)
    ten_days, fifty_days = f"{folder}/0?.parquet", f"{folder}/*.parquet"
    print_header(
        "Question", "Ogive, s", "MiB", "Slowest small request, ms", "DuckDB, s", "MiB", "× DuckDB"
    )
    if "percentiles" in chosen:
        beside_duckdb("`describe`, 200 million rows", ten_days, by_hour=False, rounds=5)
    if "hours" in chosen:
        beside_duckdb("The same for each of 240 hours", ten_days, by_hour=True, rounds=1)
    if "summary" in chosen:
        alone("`summary`: describe, histogram, kde and boxplot", ten_days, "summary?x=latency")
        alone("`kde` for each of 240 hours", ten_days, "kde?x=latency&by=ts:1h&scale=log")
    if "billion" in chosen:
        alone("`describe`, a billion rows", fifty_days, DESCRIBE)


if __name__ == "__main__":
    main(*sys.argv[1:])
