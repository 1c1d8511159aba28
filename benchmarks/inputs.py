"""Seeded data for the benchmarks, and its encodings."""

import io

import numpy as np
import orjson
import polars as pl


def made_up(n, seed=0):
    """Skewed, positive values with three decimals, like latencies, and a y that follows them."""
    rng = np.random.default_rng([n, seed])
    x = rng.lognormal(4, 0.5, n)
    return x.round(3), (20 + 2 * x + rng.normal(0, 15, n)).round(3)


def four_columns(n):
    x, y = made_up(n, 6)
    rng = np.random.default_rng(6)
    cities = rng.choice(["Oslo", "Lima", "Cape Town", "Kyoto"], n)
    return pl.DataFrame({"id": np.arange(n), "city": cities, "x": x, "y": y})


def request_log_csv(rows):
    rng = np.random.default_rng(0)
    milliseconds = np.sort(rng.integers(0, 30 * 86_400_000, rows)) + 1_772_323_200_000
    moments = pl.Series(milliseconds).cast(pl.Datetime("ms"))
    columns = {
        "ts": moments.dt.to_string("%Y-%m-%dT%H:%M:%S%.3fZ"),
        "endpoint": rng.choice(["/login", "/cart", "/search", "/account", "/items"], rows),
        "status": rng.choice([200, 200, 200, 404, 500], rows),
        "bytes": rng.integers(100, 90_000, rows),
        "ms": rng.lognormal(4, 1, rows).round(2),
    }
    return saved(pl.DataFrame(columns).write_csv)


def as_json(data, **options):
    return orjson.dumps({"data": data, **options}, option=orjson.OPT_SERIALIZE_NUMPY)


def saved(write):
    """The bytes that `write` puts in a file."""
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()
