"""`compare` on a million stored rows, beside the same answers from SciPy and NumPy.

python -m benchmarks.compare

Ogive's time is a whole request over loopback. The peer's is in this process, on arrays in memory.
A dataset's first request reads it from disk and sorts it. Each time is the median of five.
"""

import statistics

import numpy as np
import orjson
import polars as pl

from benchmarks import peer_statistics
from benchmarks.harness import ogive, timed
from benchmarks.inputs import saved
from benchmarks.tables import print_header, print_row

ROWS = 1_000_000


def median_ms(run):
    return 1000 * statistics.median(run() for _ in range(5))


def measure(service, label, x, variant, options=""):
    body = saved(pl.DataFrame({"x": x, "variant": variant}).write_parquet)

    def on_a_new_dataset():
        return f"/v1/compare?dataset={service.store(body)}&x=x&factor=variant{options}"

    first = median_ms(lambda: service.request(on_a_new_dataset()).send()[0])
    path = on_a_new_dataset()
    _, answer = service.request(path).send()
    for series, expected in zip(
        orjson.loads(answer)["series"], peer_statistics.compare(x, variant), strict=True
    ):
        np.testing.assert_allclose(series["points"]["difference"], expected["shifts"][0], atol=1e-9)

    levels = iter(np.linspace(0.9, 0.99, 5))  # Each request is new, so no answer can be reused.
    ours = median_ms(lambda: service.request(f"{path}&level={next(levels)}").send()[0])
    theirs = median_ms(lambda: timed(peer_statistics.compare, x, variant)[0])
    print_row(label, first, theirs / first, ours, theirs / ours, theirs)


def main():
    rng = np.random.default_rng(0)
    two, three = rng.integers(0, 2, ROWS), rng.integers(0, 3, ROWS)
    latency = rng.lognormal(4, 0.5, ROWS)
    bought = 1.0 * (rng.random(ROWS) < 0.05)
    columns = "First request, ms", "Times as fast", "Later ones, ms", "Times as fast"
    print_header("A million rows", *columns, "SciPy and NumPy, ms")
    with ogive() as service:
        measure(service, "Latency, two levels", latency, two)
        measure(service, "Latency, three levels", latency, three)
        measure(service, "Latency's p95, two levels", latency, two, "&measure=quantile&prob=0.95")
        measure(service, "Revenue from 5% of rows, two levels", (bought * latency).round(2), two)
        measure(service, "Conversion, two levels", bought, two)


if __name__ == "__main__":
    main()
