"""Random tables, filters and keys, set against the same question in SQL."""

from datetime import UTC, datetime, timedelta

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.service import ask, store

ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe"]
# Each is just before a change of the clocks in one of those zones.
STARTS = [
    datetime(2026, 3, 28, tzinfo=UTC),
    datetime(2026, 10, 24, tzinfo=UTC),
    datetime(2026, 10, 31, tzinfo=UTC),
    datetime(2026, 4, 3, tzinfo=UTC),
]
LABELS = ["a", "b", "B", "it's", 'say "x"', "a=b", "é"]


def make_table(seed):
    rng = np.random.default_rng(seed)
    n = 150
    minutes = rng.integers(0, 3 * 96, n) * 15 + rng.choice([0, 0, 7], n)
    frame = pd.DataFrame(
        {
            "x": rng.lognormal(size=n).round(2),
            "status": pd.array(rng.choice([200, 301, 404, 500, 503], n), "Int64"),
            "price": rng.integers(-30, 30, n) / 10,
            "tier": rng.choice(LABELS, n),
            "ok": pd.array(rng.random(n) < 0.5, "boolean"),
            "ts": [STARTS[seed % 4] + timedelta(minutes=int(each)) for each in minutes],
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.08)


@pytest.fixture(scope="module")
def tables():
    made = []
    for seed in range(4):
        frame = make_table(seed)
        text = frame.assign(ts=frame.ts.dt.strftime("%Y-%m-%dT%H:%M:%SZ")).to_csv(index=False)
        database = duckdb.connect(config={"threads": 1})
        database.execute("create table t as from frame")
        made.append((text.encode(), store(text.encode()), database))
    return made


def values(column, start):
    """A value as Ogive is sent it, and as DuckDB is."""
    if column == "ts":
        moments = st.integers(0, 3 * 96).map(lambda k: start + timedelta(minutes=15 * k))
        return moments.map(lambda moment: (moment.isoformat(), moment))
    choices = {
        "status": [200, 404, 450.5, 500, -1, 70_000],
        "price": [-3, -0.3, 0, 0.7, 1.25],
        "x": [0.5, 1, 2.5],
        "tier": [*LABELS, "absent"],
        "ok": [True, False],
    }
    return st.sampled_from(choices[column]).map(lambda value: (str(value), value))


@st.composite
def conditions(draw, start):
    texts, clauses, parameters = [], ["true"], []
    columns = st.sampled_from(["status", "price", "x", "tier", "ok", "ts"])
    operators = st.sampled_from(["=", "!=", "<", "<=", ">", ">="])
    for column, operator in draw(st.lists(st.tuples(columns, operators), max_size=3, unique=True)):
        value = values(column, start)
        if operator in ("=", "!="):
            listed = draw(st.lists(value | st.just(("", None)), min_size=1, max_size=3))
            clause = " or ".join(f"{column} is not distinct from ?" for _ in listed)
            clauses.append(f"{'not' * (operator == '!=')} ({clause})")
        else:
            listed = [draw(value)]
            clauses.append(f"{column} {operator} ?")
        texts += [f"{column}{operator}{text}" for text, _ in listed]
        parameters += [each for _, each in listed]
    return texts, " and ".join(clauses), parameters


LOCAL = "timezone(current_setting('TimeZone'), ts)"
KEYS = {
    "tier": "tier",
    "status": "status",
    "price:0.3": "floor(price::decimal(9, 1) * 10 / 3)",
    "status@300,500": "(status >= 300)::int + (status >= 500)::int",
    "ts:15m": "floor(epoch(ts) / 900)",
    "ts:1d": f"date_trunc('day', {LOCAL})",
    "ts:1w": f"date_trunc('week', {LOCAL})",
    "ts:1mo": f"date_trunc('month', {LOCAL})",
    "ts:1q": f"date_trunc('quarter', {LOCAL})",
    "ts:6h": f"time_bucket(interval 6 hour, {LOCAL})",
}


@settings(max_examples=150)
@given(st.data(), st.integers(0, 3), st.sampled_from(ZONES))
def test_an_upload_and_a_stored_table_give_duckdbs_groups(tables, data, seed, zone):
    text, dataset, database = tables[seed]
    where, clause, parameters = data.draw(conditions(STARTS[seed]))
    by = data.draw(st.lists(st.sampled_from(list(KEYS)), max_size=2, unique_by=lambda key: key[:2]))
    keys = ", ".join(KEYS[key] for key in by)
    database.execute(f"set TimeZone = '{zone}'")
    expected = database.execute(
        f"select count(x), count(*) - count(x), sum(x), quantile_cont(x, 0.9) from t where {clause}"
        + (f" group by {keys} order by {keys}" if by else ""),
        parameters,
    ).fetchall()
    options = {"x": "x", "probs": [0.9], "timezone": zone, "where": where or None, "by": by or None}
    options = {name: value for name, value in options.items() if value}
    answer = ask("describe", text, **options)
    got = [
        (each["n"], each["missing"], each["sum"], next(iter(each["points"]["value"]), None))
        for each in answer["series"]
    ]
    assert got == [pytest.approx(row) for row in expected]
    assert ask("describe", dataset=dataset, **options) == answer


@pytest.mark.parametrize("name", ["boxplot", "histogram", "pmf", "interval", "qq", "kde"])
def test_a_filter_on_kept_order_gives_the_answer_of_an_upload(tables, name):
    text, dataset, _ = tables[0]
    options = {"x": "x", "where": ["status<500", "tier!=a"], "by": "ok"}
    assert ask(name, dataset=dataset, **options) == ask(name, text, **options)
