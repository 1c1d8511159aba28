"""How time and memory grow from one to ten million values, for every statistic and reader.

Run `python -m benchmarks.growth [NAME ...]`, on Linux. Each case gets a fresh server. Peak memory
is the rise in its resident set, as a multiple of the input: the body, or 8 bytes for each value
if that is more. Workbooks hold at most a million rows, so they go from a tenth of that.
"""

import gzip
import sys
from functools import cache

import numpy as np
import polars as pl

from benchmarks.harness import memory_bytes, ogive, process_status
from benchmarks.inputs import as_json, made_up, saved
from benchmarks.tables import print_header, print_row
from ogive.statistics.summary import SUMMARISED

PAIRED = {"regression", "smooth", "correlation", "histogram2d"}
ON_AN_OUTCOME = {"compare": "?factor=y", "crosstab": "?x=x:20", "roc": "", "survival": "?event=y"}


def outcome_body(n):
    x, y = made_up(n // 2)
    return as_json({"x": x, "y": (y > 140).astype(np.int8)})


@cache
def json_body(n, paired):
    x, y = made_up(n // 2 if paired else n)
    return as_json({"x": x, "y": y} if paired else x)


def frame(n):
    x, y = made_up(n // 2)
    return pl.DataFrame({"x": x, "y": y})


READERS = {
    "csv": lambda n: saved(frame(n).write_csv),
    "csv, decimal commas": lambda n: frame(n).write_csv(separator=";", decimal_comma=True).encode(),
    "csv, gzipped": lambda n: gzip.compress(saved(frame(n).write_csv), 1),
    "space-aligned": lambda n: saved(frame(n).write_csv).replace(b",", b"   "),
    "json records": lambda n: saved(frame(n).write_json),
    "json lines": lambda n: saved(frame(n).write_ndjson),
    "parquet": lambda n: saved(frame(n).write_parquet),
    "arrow": lambda n: saved(frame(n).write_ipc),
    "npy": lambda n: saved(lambda file: np.save(file, made_up(n)[0])),
    "xlsx": lambda n: saved(frame(n).write_excel),
}


def measure(label, path, make):
    small = 10**5 if label == "xlsx" else 10**6
    with ogive() as service:
        service.request(path, make(1000)).send()
        idle, times = memory_bytes(process_status(service.process.pid), "VmRSS"), []
        for n in (small, 10 * small):
            request = service.request(path, make(n))
            times.append(1000 * min(request.send()[0] for _ in range(5)))
        rise = memory_bytes(process_status(service.process.pid)) - idle
        peak = rise / max(len(request.message), 8 * n)
    print_row(label, *times, times[1] / times[0], peak)


def main():
    print_header("Case", "1 million, ms", "10 million, ms", "Time ×", "Memory ÷ input")
    cases = {
        name: (f"/v1/{name}", lambda n, name=name: json_body(n, name in PAIRED))
        for name in SUMMARISED
    }
    cases |= {name: (f"/v1/{name}{query}", outcome_body) for name, query in ON_AN_OUTCOME.items()}
    cases |= {name: ("/v1/describe", make) for name, make in READERS.items()}
    for label in sys.argv[1:] or cases:
        measure(label, *cases[label])


if __name__ == "__main__":
    main()
