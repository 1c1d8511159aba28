"""Reading CSV: one column beside the pandas service, and storing a log beside Polars' own read.

Run `python -m benchmarks.csv_files [describe] [store]`. Times are in milliseconds.
"""

import sys
import time

import httpx2
import polars as pl

from benchmarks.harness import ogive, peers, race
from benchmarks.inputs import four_columns, request_log_csv, saved
from benchmarks.tables import print_header, print_row


def describe(ours):
    print_header("One column of four, described", "Ogive", "pandas service", "×")
    with peers() as theirs:
        for rows in (1000, 1_000_000):
            body = saved(four_columns(rows).write_csv)
            own, peer = race(
                ours.request("/v1/describe?x=x", body, "text/csv"),
                theirs.request("/pandas/body", body, "text/csv"),
                seconds=2,
            )
            print_row(f"{rows:,} rows", own, peer, peer / own)


def store(ours):
    print_header("Three million log rows", "Ogive stores", "Polars reads", "Ogive / Polars")
    body, own, peer = request_log_csv(3_000_000), [], []
    url = f"http://127.0.0.1:{ours.port}/v1/datasets"
    for _ in range(3):
        started = time.perf_counter()
        answer = httpx2.post(url, content=body, timeout=120).raise_for_status()
        stored = time.perf_counter()
        pl.read_csv(body, try_parse_dates=True)
        own.append(1000 * (stored - started))
        peer.append(1000 * (time.perf_counter() - stored))
        httpx2.delete(f"{url}/{answer.json()['id']}")
    print_row("best of three", min(own), min(peer), min(own) / min(peer))


if __name__ == "__main__":
    with ogive() as service:
        for section in (describe, store):
            if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
                section(service)
