"""`profile` on an uploaded CSV of 20 mixed columns, against DuckDB's SUMMARIZE on the same file.

python -m benchmarks.first_look [rows]
"""

import statistics
import sys
import tempfile
import time

import duckdb
import numpy as np
import polars as pl

from benchmarks.harness import ogive
from benchmarks.tables import print_header, print_row


def mixed_table(rows):
    rng = np.random.default_rng(rows)

    def labels(count, prefix):
        return prefix + pl.Series(rng.integers(0, count, rows)).cast(pl.String)

    start = np.datetime64("2025-01-01", "ms")
    columns = {"id": np.arange(rows), "user": labels(rows // 5, "u"), "order": labels(10**12, "o-")}
    columns |= {f"measure_{i}": rng.lognormal(i, 0.5, rows).round(3) for i in range(6)}
    columns |= {f"count_{i}": rng.poisson(10**i, rows) for i in range(3)}
    columns |= {f"label_{count}": labels(count, "kind ") for count in (3, 20, 200, 2000)}
    columns["ts"] = start + 1000 * rng.integers(0, 365 * 86_400, rows)
    columns["day"] = np.datetime64("2020-01-01") + rng.integers(0, 2000, rows)
    columns["paid"] = rng.random(rows) < 0.3
    columns["score"] = pl.Series(rng.normal(size=rows).round(2)).set(
        pl.Series(rng.random(rows) < 0.2), None
    )
    return pl.DataFrame(columns)


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    text = mixed_table(rows).write_csv(datetime_format="%Y-%m-%d %H:%M:%S").encode()
    with tempfile.NamedTemporaryFile(suffix=".csv") as file, ogive() as service:
        file.write(text)
        file.flush()
        request, times = service.request("/v1/profile", text, "text/csv"), []
        for _ in range(4):
            started = time.perf_counter()
            duckdb.execute("summarize from read_csv(?)", [file.name]).fetchall()
            times.append((time.perf_counter() - started, request.send()[0]))
    peer, own = map(statistics.median, zip(*times[1:], strict=True))
    print_header("Rows", "Ogive, s", "DuckDB, s", "× DuckDB")
    print_row(f"{rows:,}", own, peer, peer / own)
