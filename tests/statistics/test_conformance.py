"""What holds for every statistic in the registry, a new one included."""

import io
from functools import cache

import numpy as np
import orjson
import polars as pl
import pytest

from ogive.statistics.summary import SUMMARISED
from tests.service import ask, client, post

pytestmark = pytest.mark.parametrize("name", SUMMARISED)

rng = np.random.default_rng(11)
BASE = rng.lognormal(1, 0.6, 90)
AWKWARD = {
    "one value": [3.0],
    "two values": [3.0, 4.0],
    "constant": [0.7] * 30,
    "zeros": [0.0] * 30,
    "ties": [1.0] * 25 + [2.0] * 4 + [7.0],
    "huge": BASE * 1e200,
    "tiny": BASE * 1e-200,
    "offset": BASE + 1e12,
    "far outlier": np.append(BASE, 1e15),
    "extremes": [-1.7e308, 5e-324, 1.0, 1.7e308],
    "subnormal": [5e-324, 1e-323, 2e-323, 1e-322],
    "neighbouring floats": [1.0, 1.0 + 2**-52, 1.0, 1.0 + 2**-51],
}
ON_AN_OUTCOME = {
    "compare": {"x": "x", "factor": "y"},
    "crosstab": {"x": "x@2,4", "y": "y"},
    "roc": {"x": "x", "y": "y"},
    "survival": {"x": "x", "event": "y"},
}


def table(x, name=None):
    """Columns `x` and `y`, where y loosely follows x or, if the statistic needs that, is 0 or 1."""
    x = np.asarray(x, float)
    if name in ON_AN_OUTCOME:
        return {"x": x, "y": 1 * (np.sin(np.arange(len(x))) > 0)}
    return {"x": x, "y": x * (0.75 + np.sin(np.arange(len(x))) / 4)}


def awkward(case, name):
    return np.abs(AWKWARD[case]) if name == "survival" else AWKWARD[case]


@cache
def columns(name):
    """A statistic takes `x` alone if it can."""
    if name in ON_AN_OUTCOME:
        return ON_AN_OUTCOME[name]
    if name == "correlation":
        return {"x": ["x", "y"]}
    return {"x": "x"} if post(name, {"x": BASE}, x="x").is_success else {"x": "x", "y": "y"}


def run(name, data, **options):
    return ask(name, data, **columns(name), **options)


def flattened(value, path=()):
    if isinstance(value, dict | list) and value:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {
            key: leaf
            for step, item in items
            for key, leaf in flattened(item, (*path, step)).items()
        }
    return {path: value}


def assert_same(first, second, ignoring=()):
    first, second = (
        {path: leaf for path, leaf in flattened(each).items() if not set(path) & set(ignoring)}
        for each in (first, second)
    )
    assert first.keys() == second.keys()
    for path, leaf in first.items():
        expected = pytest.approx(leaf, rel=1e-6, abs=1e-9) if isinstance(leaf, float) else leaf
        assert second[path] == expected, path


def point_sets(series):
    for value in series.values():
        if isinstance(value, dict) and value and all(isinstance(v, list) for v in value.values()):
            yield value


@pytest.mark.parametrize("values", [[], [None, None]], ids=["empty", "all missing"])
def test_no_values_is_a_series_with_a_reason(name, values):
    (got,) = run(name, {"x": values, "y": values})["series"]
    assert (got["n"], got["missing"], got["reason"]["code"]) == (0, len(values), "no_data")
    assert not any(got["points"].values())


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gets_an_answer_or_a_reason(name, case):
    answer = run(name, table(awkward(case, name), name))
    for got in answer["series"]:
        assert got["n"] + (got.get("reference_n") or 0) == len(AWKWARD[case])
        assert got["reason"] is None or not any(got["points"].values())
        for points in point_sets(got):
            assert len(set(map(len, points.values()))) == 1
    if case in ("huge", "tiny", "offset", "far outlier"):
        assert answer["series"][0]["reason"] is None


def test_row_order_does_not_matter(name):
    data, order = table(BASE, name), rng.permutation(len(BASE))
    shuffled = {column: values[order] for column, values in data.items()}
    by_row = ["row", "residuals", "independence", "observations"]
    assert_same(run(name, data)["series"], run(name, shuffled)["series"], by_row)


@pytest.mark.parametrize("budget", [2000, 40])
def test_counts_equal_repeated_rows(name, budget):
    data, counts = table(BASE, name), np.arange(len(BASE)) % 5
    repeated = {column: values.repeat(counts) for column, values in data.items()}
    counted = run(name, data | {"k": counts}, counts="k", max_points=budget)["series"]
    by_row = ["row", "residuals", "independence", "observations"]
    assert_same(counted, run(name, repeated, max_points=budget)["series"], by_row)


def test_rescaled_weights_change_nothing(name):
    data, weights = table(BASE, name), rng.uniform(0.2, 3, len(BASE))
    first, second = (run(name, data | {"w": weights * by}, weights="w") for by in (1, 1e250))
    assert_same(first["series"], second["series"])


def test_equal_weights_equal_none(name):
    data = table(BASE, name)
    weighted = run(name, data | {"w": [0.3] * len(BASE)}, weights="w")
    assert weighted["warnings"].pop(0)["code"] == "equal_weights"
    assert weighted == run(name, data)


def test_a_code_for_missing_is_pointed_out(name):
    data = table(BASE, name)
    data["x"] = np.append([9999, 9999], BASE[2:])
    answer = run(name, data)
    notes = [each["message"] for each in answer["warnings"] if each["code"] == "missing_code"]
    assert [("na=9999" in each) for each in notes] == [True] * (name != "crosstab")


def test_a_group_equals_its_subset_whatever_its_neighbours(name):
    data = table([*BASE, 5, 5, 5], name) | {"g": ["a", "b"] * 45 + ["flat"] * 3}
    subset = {column: data[column][:90:2].copy() for column in "xy"}
    shared = {"histogram": {"edges": [0, 2, 5, 20]}}.get(name, {})
    alone = run(name, subset, **shared)["series"]
    grouped = [
        got for got in run(name, data, by="g", **shared)["series"] if got["group"] == {"g": "a"}
    ]
    assert_same(run(name, data, where="g=a", **shared)["series"], alone, ["row"])
    if name not in ("histogram2d", "profile"):  # Their bins are shared, and cannot be given.
        assert_same(grouped, alone, ["row", "group", "logrank"])


def test_every_input_form_agrees(name):
    frame, path, options = pl.DataFrame(table(BASE, name)), f"/v1/{name}", columns(name)
    text, parquet = frame.write_csv().encode(), io.BytesIO()
    frame.write_parquet(parquet)
    stored = client.post("/v1/datasets", content=text).json()["id"]
    responses = [
        post(name, frame.to_dicts(), **options),
        post(name, text, **options),
        post(name, parquet.getvalue(), **options),
        post(name, orjson.dumps(frame.to_dicts()), **options),
        client.post(path, files={"file": ("data.csv", text)}, data=options),
        client.get(path, params=options | {"dataset": stored}),
    ]
    expected = run(name, table(BASE, name))["series"]
    assert [response.json()["series"] for response in responses] == [expected] * len(responses)


@pytest.mark.parametrize("budget", [2, 3, 25, None])
def test_the_budget_holds(name, budget):
    data = table(np.random.default_rng(0).lognormal(0, 2, 30_000), name)
    for got in run(name, data, max_points=budget)["series"]:
        assert got["reason"] is None
        for points in point_sets(got):
            # Default `probs` are answered in full, as any others are.
            assert max(map(len, points.values())) <= max(budget or 2000, 5 * (name == "describe"))


def test_missing_and_invalid_rows_are_left_out_and_counted(name):
    data = table(BASE, name)
    dirty = {column: [None, "oops", *values] for column, values in data.items()}
    if name == "profile":  # It is how a caller finds such cells, so it flags them.
        assert run(name, dirty)["series"][0]["flags"] == ["unreadable"]
    else:
        assert "row 2" in post(name, dirty, **columns(name)).json()["detail"]
    cleaned = run(name, dirty, invalid="drop")["series"]
    assert {(got["missing"], got["dropped"]) for got in cleaned} == {(1, 1)}
    assert_same(cleaned, run(name, data)["series"], ["row", "missing", "dropped", "flags"])


def test_the_example_runs(name):
    assert all(got["reason"] is None for got in ask(name, **SUMMARISED[name].example)["series"])
