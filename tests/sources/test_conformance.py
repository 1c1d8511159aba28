"""The same questions through an upload and through each engine, fetched and reduced."""

from datetime import UTC, date, datetime
from urllib.parse import quote

import numpy as np
import polars as pl
import pytest

from ogive.datasets.sources import reduction, remote
from tests.service import warning_codes
from tests.sources import loading
from tests.sources.asking import ask_both, ask_source, assert_close, serving, stored

ROWS = 3000
ODD = "a\"b'c`d\\e; drop table t -- %s {x} ?"
LABELS = [
    *("north", " north ", "North", "", None, "N/A", "007", "7", "é", "e\u0301", "日本", "Z"),
    *("o'brien", "back\\slash\\", "'); drop table t; --", '"quoted"', "%_*", "two\nlines"),
]


def made_up():
    rng = np.random.default_rng(1)

    def with_gaps(values, dtype=None):
        return pl.Series(values, dtype=dtype).scatter(rng.choice(ROWS, 40), None)

    # The clocks change in Berlin on 29 March and on 25 October.
    days = [datetime(2026, *day, tzinfo=UTC).timestamp() for day in [(3, 28), (10, 24)]]
    micros = ((rng.choice(days, ROWS) + rng.uniform(0, 3 * 86_400, ROWS)) * 1e6).astype(np.int64)
    micros[:30] -= micros[:30] % 3_600_000_000
    x = rng.lognormal(3, 1, ROWS)
    x[:25] = np.nan
    return pl.DataFrame(
        {
            "x": with_gaps(x),
            "v": with_gaps(np.append(rng.normal(size=ROWS - 3), [np.inf, -np.inf, -0.0])),
            ODD: rng.normal(size=ROWS),
            "c0": with_gaps([LABELS[i] for i in rng.integers(len(LABELS), size=ROWS)]),
            "select": with_gaps(rng.choice([200, 404, 500], ROWS), pl.Int16),
            "n": with_gaps(rng.integers(3, size=ROWS) + 2**60),
            "g": with_gaps(rng.random(ROWS) < 0.3),
            "country": rng.choice(["NA", "DE", "FR"], ROWS),
            "tenths": with_gaps(rng.integers(-9, 10, ROWS) / 10),
            "single": with_gaps(rng.integers(10, size=ROWS) / 10, pl.Float32),
            "price": with_gaps(rng.integers(500, size=ROWS) / 100).cast(pl.Decimal(10, 2)),
            "ts": with_gaps(micros).cast(pl.Datetime("us", "UTC")),
            "wall": with_gaps(micros).cast(pl.Datetime("us")),
            "day": with_gaps(rng.integers(-400, 400, ROWS)).cast(pl.Date),
            "fine": with_gaps(rng.normal(1000.1, 0.001, ROWS), pl.Float32),
        }
    )


QUESTIONS = {
    "plain": {},
    "odd name": {"x": ODD, "where": f"{ODD}>-1", "by": f"{ODD}@0,1"},
    "labels": {"by": "c0"},
    "two keys": {"by": ["select", "g"]},
    "long ids": {"by": "n", "where": f"n!={2**60 + 1}"},
    "odd labels": {"where": {"c0": [*LABELS[-6:], "north", "é", "007"]}, "by": "c0"},
    "not labels": {"where": {"c0": {"not": ["north", "o'brien"]}}},
    "missing label": {"where": "c0="},
    "ordered labels": {"where": "c0>=Z", "by": "c0"},
    "a country": {"where": "country=NA", "by": "country"},
    "numbers": {"where": ["select!=404", "g=true", "single<=0.7", "price>0.1"]},
    "not NaN": {"x": ODD, "where": "x>20"},
    "missing number": {"x": ODD, "where": {"x": {"not": [None]}, "tenths": [0.3, -0.1, None]}},
    "tenths": {"by": "tenths:0.1"},
    "float32": {"by": "single"},
    "float32 of eight digits": {"where": "fine>=1000.1", "by": "fine:0.001"},
    "cuts": {"by": ["price@1,2.5", "single@0.30000001,0.7"]},
    "cuts in time": {"by": ["ts@2026-03-29T12:00Z", "day@1970-02-01"]},
    "hours": {"by": "ts:7h", "where": {"ts": {"gte": "2026-03-28T05:00Z", "lt": "2026-04-01"}}},
    "local days": {"by": "ts:1d", "timezone": "Europe/Berlin"},
    "local hours": {"by": "ts:1h", "timezone": "Europe/Berlin", "where": "ts>=2026-10-24T23:00"},
    "half-hour zone": {"by": "ts:6h", "timezone": "Asia/Kolkata"},
    "weeks": {"by": "wall:1w", "where": "wall<2026-10-26T12:00"},
    "months": {"by": "day:1mo", "where": ["day>=1969-11-01", "day<=1970-03-01"]},
    "infinite": {"x": "v", "invalid": "drop", "by": "v:2"},
    "transform": {"x": "v", "transform": "log", "invalid": "drop"},
    "timestamps": {"x": "ts", "by": "g"},
    "few values": {"x": "single", "by": "country"},
    "nothing": {"where": "c0=nroth"},
}
INEXACT = "mode", "distinct", "skewness", "kurtosis"


@pytest.fixture(scope="module")
def location(load):
    return load("mixed", made_up())


@pytest.fixture(scope="module")
def upload(engine):
    frame = made_up()
    if engine == "clickhouse":  # Each of its timestamps has a zone.
        frame = frame.with_columns(pl.col("wall").dt.replace_time_zone("UTC"))
    return stored(frame)


@pytest.fixture(scope="module")
def fetching(location):
    return serving(location)


@pytest.fixture(scope="module")
def reducing(location):
    return serving(location, max_values=100)


@pytest.fixture(autouse=True)
def _coarse_cells(monkeypatch):
    monkeypatch.setattr(reduction, "FIRST_CELLS", 400)


@pytest.mark.parametrize("question", QUESTIONS)
def test_filters_keys_and_missing_values_mean_the_same(fetching, reducing, upload, question):
    options = {"x": "x"} | QUESTIONS[question]
    found, expected = ask_both(fetching, upload, "describe", **options)
    assert_close(found["series"], expected["series"])
    assert (found["warnings"], found["source"]["reduced"]) == (expected["warnings"], False)
    found = ask_source(reducing, "describe", **options)
    assert_close(found["series"], expected["series"], INEXACT)
    assert found["source"]["reduced"] or question == "nothing"
    assert warning_codes(found) - {"reduced", "approximate"} <= warning_codes(expected)


@pytest.mark.parametrize("where", ["c0=o'brien", "c0!=north", "c0=", "c0<north", "c0=é"])
def test_labels_too_many_to_list_are_compared_by_the_engine(fetching, upload, monkeypatch, where):
    monkeypatch.setattr(remote, "_MOST_DISTINCT", 2)
    found, expected = ask_both(fetching, upload, "describe", x="x", where=where)
    assert_close(found["series"], expected["series"])


@pytest.mark.parametrize(
    ("statistic", "options"),
    [
        ("pmf", {"x": "c0"}),
        ("pmf", {"x": "select", "by": "g"}),
        ("crosstab", {"x": "country", "y": "g"}),
    ],
)
def test_few_distinct_rows_give_any_statistic_past_the_limits(reducing, upload, statistic, options):
    found, expected = ask_both(reducing, upload, statistic, **options)
    assert_close(found["series"], expected["series"])
    assert found["source"]["reduced"]


def test_whole_rows_are_fetched_or_refused_or_sampled(fetching, reducing, upload):
    pair = {"x": ["x", ODD]}
    found, expected = ask_both(fetching, upload, "correlation", **pair)
    assert found["series"][0]["n"] == expected["series"][0]["n"]
    refused = reducing.post("/v1/correlation", json={"dataset": "t", **pair})
    assert (refused.status_code, "sample=50" in refused.text) == (422, True)
    first, second = (ask_source(reducing, "correlation", sample=50, **pair) for _ in range(2))
    assert first == second
    assert (first["source"]["sampled"], first["source"]["rows"]) == (50, ROWS)


def test_a_sample_draws_equal_rows_one_by_one(fetching):
    (found,) = ask_source(fetching, "pmf", x="country", sample=900)["series"]
    assert found["n"] == 900
    assert found["points"]["probability"] == pytest.approx([1 / 3] * 3, abs=0.05)


def test_invalid_values_are_refused_in_every_way_of_answering(fetching, reducing):
    for client in fetching, reducing:
        refused = client.get("/v1/describe?dataset=t&x=v")
        assert (refused.status_code, "invalid=drop" in refused.text) == (422, True)
        assert ", row " not in refused.text


def test_the_listing_gives_each_columns_type(fetching, engine):
    (source,) = fetching.get("/v1/sources").json()["sources"]
    wall = "instant" if engine == "clickhouse" else "datetime"
    types = {
        "c0": "label",
        "country": "label",
        "g": "boolean",
        "ts": "instant",
        "day": "date",
        "wall": wall,
    }
    assert [(each["name"], each["type"]) for each in source["columns"]] == [
        (name, types.get(name, "number")) for name in made_up().columns
    ]


@pytest.mark.parametrize("in_files", [False, True])
def test_partitions_on_s3_have_the_types_that_they_have_on_disk(start, tmp_path, in_files):
    """Some writers also keep a partition's columns in its files."""
    port = start("s3")
    storage, table = loading.s3_storage(port), f"hive-{in_files}"
    storage.create_dir("bucket")
    for day, zip_code, shop, x in (1, "007", 5, 1.5), (2, "7", None, 2.5), (9, "7", 12, 4.0):
        keys = {"day": date(2026, 3, day), "zip": zip_code, "shop": shop, "town": "São Paulo"}
        texts = {k: quote(str(v or "__HIVE_DEFAULT_PARTITION__")) for k, v in keys.items()}
        folder = "/".join(map("=".join, texts.items()))
        frame = pl.DataFrame({"x": x} | (keys if in_files else {}), schema_overrides={"shop": int})
        (tmp_path / folder).mkdir(parents=True)
        frame.write_parquet(path := tmp_path / folder / "a.parquet")
        with storage.open_output_stream(f"bucket/{table}/{folder}/a.parquet") as file:
            file.write(path.read_bytes())
    for location in str(tmp_path), loading.location("s3", port, table):
        by = ["day:1w", "zip", "shop:10", "town"]
        found = ask_source(serving(location), "describe", x="x", by=by)["series"]
        assert [(*each["group"].values(), each["sum"]) for each in found] == [
            ("2026-02-23", "007", "0", "São Paulo", 1.5),
            ("2026-03-02", "7", None, "São Paulo", 2.5),
            ("2026-03-09", "7", "10", "São Paulo", 4.0),
        ]


@pytest.mark.parametrize("max_values", [10, 1000])
def test_an_infinite_date_passes_filters_and_is_otherwise_missing(start, max_values):
    port, table = start("postgresql"), f"open_ended_{max_values}"
    with loading.postgresql_connection(port) as connection:
        connection.execute(
            f"CREATE TABLE {table} AS SELECT i, CASE WHEN i > 31 THEN 'infinity' "
            "ELSE DATE '2025-12-31' + i END AS ends FROM generate_series(1, 50) AS i"
        )
    client = serving(loading.location("postgresql", port, table), max_values=max_values)
    (ends,) = ask_source(client, "describe", x="ends")["series"]
    assert (ends["n"], ends["missing"], ends["max"] - ends["min"]) == (31, 19, 30)
    found = ask_source(client, "describe", x="i", by="ends:1mo", where="ends>2026-01-30")["series"]
    assert [(each["group"]["ends"], each["n"]) for each in found] == [("2026-01-01", 1), (None, 19)]


def test_trinos_times_of_day_count_to_the_microsecond(start):
    port = start("trino")
    loading.trino_rows(port, "CREATE TABLE clock AS SELECT TIME '10:00:00.123456' AS x")
    (found,) = ask_source(serving(loading.location("trino", port, "clock")), "describe")["series"]
    assert found["max"] == pytest.approx(36_000.123456, abs=1e-9)
