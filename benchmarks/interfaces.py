"""Every statistic as JSON, as a CSV, stored and from a source, beside a peer that takes the same.

Run `python -m benchmarks.interfaces [STATISTIC ...]`. Each cell has Ogive's median milliseconds
and, in brackets, the peer's time over Ogive's.
"""

import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from urllib.parse import urlencode

import numpy as np
import polars as pl

from benchmarks.harness import ogive, peers, race
from benchmarks.inputs import as_json, made_up, saved
from benchmarks.tables import as_text, print_header, print_row

SIZES = [1000, 1_000_000]
INTERFACES = ["JSON", "CSV", "stored", "source"]
ONE_VARIABLE = ["describe", "histogram", "ecdf", "kde", "qq", "fit"]
ONE_VARIABLE += ["pmf", "boxplot", "violin", "dotplot", "interval", "risk"]
ROLES = {name: [("x", "x")] for name in ONE_VARIABLE} | {
    "regression": [("x", "x"), ("y", "y")],
    "smooth": [("x", "x"), ("y", "y")],
    "correlation": [("x", "x"), ("x", "y")],
    "histogram2d": [("x", "x"), ("y", "y")],
    "compare": [("x", "x"), ("factor", "arm")],
    "crosstab": [("x", "arm"), ("y", "event")],
    "roc": [("x", "x"), ("y", "event")],
    "survival": [("x", "x"), ("event", "event")],
}


def trial(rows):
    (x, y), rng = made_up(rows, 11), np.random.default_rng(rows)
    event = y + rng.normal(0, 50, rows) > 150
    return pl.DataFrame({"x": x, "y": y, "arm": rng.integers(0, 2, rows), "event": event * 1})


def pairs(ours, theirs, name, file, dataset):
    """Ogive's request and the peer's for each interface. The CSV has every column."""
    frame, columns = pl.read_parquet(file), [column for _, column in ROLES[name]]
    own = f"/v1/{name}?{urlencode(ROLES[name])}"
    peer = f"/table/{name}?{urlencode({'columns': ','.join(columns), 'file': file})}"
    posted = as_json({column: frame[column].to_numpy() for column in columns})
    text = saved(frame.write_csv)
    return [
        (ours.request(own, posted), theirs.request(f"/tuned/{name}", posted)),
        (ours.request(own, text, "text/csv"), theirs.request(f"{peer}&form=csv", text)),
        (ours.request(f"{own}&dataset={dataset}"), theirs.request(f"{peer}&form=memory", b"")),
        (ours.request(f"{own}&dataset={file.stem}"), theirs.request(f"{peer}&form=parquet", b"")),
    ]


def measure(files):
    sources = [word for file in files for word in ("--source", f"{file.stem}={file}")]
    with ogive(*sources) as ours, peers() as theirs:
        datasets = {file: ours.store(file.read_bytes()) for file in files}
        print_header("ms (×)", *(f"{n:,}: {each}" for n in SIZES for each in INTERFACES))
        table = []
        for name in sys.argv[1:] or ROLES:
            cells = (pair for each in datasets.items() for pair in pairs(ours, theirs, name, *each))
            table.append([race(*pair, seconds=0.4) for pair in cells])
            print_times(name, table[-1])
    print_times("**geometric mean**", np.apply_along_axis(geometric_mean, 0, table))


def print_times(label, times):
    print_row(label, *(f"{as_text(own)} ({as_text(peer / own)})" for own, peer in times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"rows{rows}.parquet") for rows in SIZES]
        for rows, file in zip(SIZES, files, strict=True):
            trial(rows).write_parquet(file)
        measure(files)
