"""Many groups, other shapes of input, kinds of file and formats, beside what else one would run.

Run `python -m benchmarks.wide [SECTION ...]`, with any of: groups, shapes, files, formats,
models, footprint. Times are medians, in milliseconds.
"""

import re
import subprocess
import sys
import tempfile
import time

import numpy as np
import polars as pl
import psutil

from benchmarks.harness import ogive, peers, race
from benchmarks.inputs import as_json, four_columns, made_up, saved
from benchmarks.interfaces import ONE_VARIABLE, SIZES
from benchmarks.tables import print_header, print_row


def versus(label, *pairs):
    """A row with Ogive's time, the peer's and their ratio, for each pair of requests."""
    times = [race(*pair, seconds=0.6) for pair in pairs]
    print_row(label, *(cell for own, peer in times for cell in (own, peer, peer / own)))


def both_sizes(title, peer):
    print_header(title, "1,000: Ogive", peer, "×", "1,000,000: Ogive", peer, "×")


def groups(ours, theirs):
    print_header("A million values in 1,000 groups", "Ogive", "Polars and NumPy", "×")
    x, y = made_up(10**6, 2)
    keys = [f"g{key}" for key in np.random.default_rng(2).integers(1000, size=len(x))]
    for name in [*ONE_VARIABLE, "regression"]:
        if name == "regression":
            body = as_json({"x": x, "y": y, "g": keys}, y="y", by="g")
        else:
            body = as_json({"x": x, "g": keys}, by="g")
        peer = "/group_by/describe" if name == "describe" else f"/polars/{name}"
        versus(name, (ours.request(f"/v1/{name}", body), theirs.request(peer, body)))


def shapes(ours, theirs):
    both_sizes("Shapes of JSON", "Tuned")
    rng = np.random.default_rng(3)
    cases = {
        "17-digit floats": ("tuned", lambda n: as_json(rng.normal(size=n))),
        "whole numbers": ("tuned", lambda n: as_json(rng.poisson(40, n))),
        "heavy tail": ("tuned", lambda n: as_json(rng.pareto(1.5, n).round(4) + 1)),
        "sorted": ("tuned", lambda n: as_json(np.sort(made_up(n, 3)[0]))),
        "5% nulls": (
            "polars",
            lambda n: as_json(np.where(rng.random(n) < 0.05, np.nan, made_up(n)[0])),
        ),
        "records": ("polars", lambda n: as_json([{"x": v} for v in made_up(n, 4)[0].tolist()])),
        "200 columns": (
            "polars",
            lambda n: as_json({f"c{i}": made_up(n // 200, i)[0] for i in range(200)}),
        ),
    }
    for label, (peer, make) in cases.items():
        bodies = [make(n) for n in SIZES]
        for name in ("describe", "kde"):
            pairs = (
                (ours.request(f"/v1/{name}", b), theirs.request(f"/{peer}/{name}", b))
                for b in bodies
            )
            versus(f"{name}, {label}", *pairs)
    bodies = (as_json({"x": made_up(n)[0], "w": made_up(n, 5)[0]}, weights="w") for n in SIZES)
    versus(
        "kde, weights",
        *((ours.request("/v1/kde", b), theirs.request("/tuned/kde", b)) for b in bodies),
    )


def files(ours, theirs):
    both_sizes("One column of four, described", "Peer")
    frames = [four_columns(n) for n in SIZES]

    def pandas(frame):
        return theirs.request("/pandas/body", saved(frame.write_csv), "text/csv")

    def stock(frame):
        return theirs.request("/stock/describe", as_json(frame["x"].to_numpy()))

    def both_read(kind):
        def content(frame):
            return saved(getattr(frame, f"write_{kind}"))

        return lambda f: raw(content(f)), lambda f: theirs.request(f"/unchecked/{kind}", content(f))

    def raw(content):
        return ours.request("/v1/describe?x=x", content, "application/octet-stream")

    def form(frame, service=ours, path="/v1/describe?x=x"):
        boundary = "-" * 24 + "Xq7GfT0bNw3RkZ5uHcVy1a"  # As long as curl's.
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        body = head.encode() + saved(frame.write_csv) + f"\r\n--{boundary}--\r\n".encode()
        return service.request(path, body, f"multipart/form-data; boundary={boundary}")

    def aligned(frame):
        return raw(saved(frame.write_csv).replace(b" ", b"_").replace(b",", b"   "))

    def messy(frame, encoding="utf-8"):
        text = frame.with_columns(
            pl.col("x").cast(pl.String).str.replace(".", ",", literal=True) + " €"
        )
        rows = text.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
        return raw(f"Sales report\r\n\r\n{rows}\r\nSource: made up\r\n".encode(encoding))

    cases = {
        "CSV body, against pandas": (lambda frame: raw(saved(frame.write_csv)), pandas),
        "the same with text first": (
            lambda frame: raw(saved(frame[:, [1, 0, 2, 3]].write_csv)),
            lambda frame: pandas(frame[:, [1, 0, 2, 3]]),
        ),
        "CSV upload, against pandas": (form, lambda frame: form(frame, theirs, "/pandas/upload")),
        "messy CSV, against pandas on the clean one": (messy, pandas),
        "the same in Windows-1252": (lambda frame: messy(frame, "cp1252"), pandas),
        "space-aligned, against pandas on the CSV": (aligned, pandas),
        "Parquet, against stock JSON": (lambda frame: raw(saved(frame.write_parquet)), stock),
        "Arrow, against stock JSON": (lambda frame: raw(saved(frame.write_ipc)), stock),
        "Arrow of that column alone": (lambda frame: raw(saved(frame[["x"]].write_ipc)), stock),
        "CSV, against Polars alone": both_read("csv"),
        "Parquet, against Polars alone": both_read("parquet"),
        "Arrow, against Polars alone": both_read("ipc"),
    }
    for label, (own, peer) in cases.items():
        versus(label, *((own(frame), peer(frame)) for frame in frames))


def formats(ours, _):
    names = ["json", "records", "csv", "vega-lite", "svg", "png"]
    print_header("Formats, 20,000 values", *names)
    x, y = made_up(20_000, 8)
    for name in ["describe", "histogram", "kde", "qq", "regression"]:
        body = as_json({"x": x, "y": y} if name == "regression" else x)
        requests = (ours.request(f"/v1/{name}?format={each}", body) for each in names)
        print_row(name, *(race(request, seconds=0.3)[0] for request in requests))


def models(ours, theirs):
    print_header("A million rows", "Ogive", "SciPy or statsmodels", "×")
    x, y = made_up(10**6, 9)
    for job, path, body in [
        ("weibull", "fit?family=weibull", as_json(x)),
        ("median_regression", "regression?loss=absolute", as_json({"x": x, "y": y})),
    ]:
        versus(path, (ours.request(f"/v1/{path}", body), theirs.request(f"/tuned/{job}", body)))


def footprint(*_):
    """Needs wrk."""
    print_header("Service", "Start-up, ms", "Idle memory, MiB", "describe of 1,000 values a second")
    with tempfile.NamedTemporaryFile("w") as script:
        body = as_json(made_up(1000)[0]).decode()
        script.write(f'wrk.method = "POST"\nwrk.body = [==[{body}]==]\n')
        script.write('wrk.headers["Content-Type"] = "application/json"\n')
        script.flush()
        for start, prefix in ((ogive, "v1"), (peers, "stock"), (peers, "tuned")):
            started = time.perf_counter()
            with start() as service:
                ready = 1000 * (time.perf_counter() - started)
                memory = psutil.Process(service.process.pid).memory_info().rss / 2**20
                url = f"http://127.0.0.1:{service.port}/{prefix}/describe"
                command = ["wrk", "-t1", "-c16", "-d4s", "-s", script.name, url]
                report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
                if "Non-2xx" in report:
                    raise RuntimeError(report)
                rate = float(re.search(r"Requests/sec:\s+(\S+)", report)[1])
            print_row("Ogive" if start is ogive else prefix, ready, memory, rate)


SECTIONS = [groups, shapes, files, formats, models, footprint]

if __name__ == "__main__":
    with ogive() as ours, peers() as theirs:
        for section in SECTIONS:
            if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
                section(ours, theirs)
