"""Past the limits, answers are exact or say how far off they can be, whatever the data's shape."""

import numpy as np
import polars as pl
import pytest

from ogive.datasets.sources import reduction
from ogive.datasets.sources.session import Session
from tests.service import ask
from tests.sources.asking import ask_both, ask_source, assert_close, serving, stored

ROWS = 12_000
EXACT = {
    "describe": {"probs": [0.001, 0.37, 0.999]},
    "histogram": {},
    "edges": {"statistic": "histogram", "bins": 7},
    "boxplot": {},
    "dotplot": {"dots": 5},
    "at": {"statistic": "ecdf", "at": [0, 20.51, 30]},
}
INEXACT = {"describe": {"mode", "distinct", "skewness", "kurtosis"}, "boxplot": {"points"}}
MOMENTS = {"sum", "mean", "std", "variance", "sem"}
"""From float32 cells, they have the precision of float32."""


def shapes():
    rng = np.random.default_rng(2)
    skewed, group, luck = rng.lognormal(3, 1, ROWS), np.arange(ROWS) * 3 // ROWS, rng.random(ROWS)
    return pl.DataFrame(
        {
            "group": group,
            "skewed": skewed,
            "sorted": np.sort(rng.normal(size=ROWS)),
            "scales": skewed * np.array([1e-9, 1, 1e12])[group],
            "offsets": rng.normal(size=ROWS) + np.array([0, -1e9, 1e6])[group],
            "ties": np.where(luck < 0.5, 0, np.minimum(skewed, 30.0)),
            "outliers": np.append(skewed[:-4], [1e300, -1.7e308, 1e15, 5e-324]),
            "times": 1.77e9 + np.sort(rng.uniform(0, 86_400, ROWS)),
            "single": skewed.round(2).astype(np.float32),
            "growing": skewed * 10 ** (luck * 60 * group),
            "whole": np.rint(skewed * 50),
        }
    )


@pytest.fixture(scope="module")
def client(load):
    return serving(load("shapes", shapes()), max_values=100)


@pytest.fixture(scope="module")
def upload():
    return stored(shapes())


@pytest.fixture(autouse=True)
def _small_budgets(monkeypatch):
    """So that a few rows need as many passes as a billion do."""
    monkeypatch.setattr(reduction, "_FIRST_ROWS", 200)
    monkeypatch.setattr(reduction, "FIRST_CELLS", 1500)
    monkeypatch.setattr(reduction, "NEW_CELLS", 1000)
    monkeypatch.setattr(reduction, "FETCHED_VALUES", 400)


@pytest.mark.parametrize("x", shapes().columns[1:])
def test_quantiles_moments_and_counts_are_exact(client, upload, x):
    by = "group" if x in ("scales", "offsets") else None
    found, expected = ask_both(client, upload, "summary", x=x, by=by, statistics=EXACT)
    for name, report in found["results"].items():
        inexact = {
            (each["series"], each["field"]): each
            for each in report["warnings"]
            if each["code"] in ("reduced", "approximate")
        }
        assert {field for _, field in inexact} <= INEXACT.get(name, set())
        pairs = zip(report["series"], expected["results"][name]["series"], strict=True)
        for place, (ours, true) in enumerate(pairs):
            rounded = MOMENTS & ours.keys() if x == "single" else set()
            skipped = [field for i, field in inexact if i in (place, None)]
            assert_close(ours, true, [*skipped, *rounded])
            assert all(ours[field] == pytest.approx(true[field], rel=1e-7) for field in rounded)
            for field in {"skewness", "kurtosis"} & ours.keys():
                bound = float(inexact[place, field]["message"].split()[-1][:-1])
                assert ours[field] == pytest.approx(
                    true[field], rel=1e-7 if rounded else 1e-9, abs=bound
                )
        assert report["source"]["reduced"]
    assert found["results"]["describe"]["series"][0]["mode"] is None


@pytest.mark.parametrize(
    "options",
    [
        {"x": "sorted"},
        {"x": "ties"},
        {"x": "skewed", "scale": "log"},
        {"x": "offsets", "by": "group"},
    ],
    ids=str,
)
def test_a_density_keeps_its_stated_error(client, upload, options):
    found, expected = ask_both(client, upload, "kde", **options)
    for ours, true in zip(found["series"], expected["series"], strict=True):
        assert ours["bandwidth"] == pytest.approx(true["bandwidth"], rel=0.05)
        assert_close(ours["masses"], true["masses"])
        where = {name: [key] for name, key in ours["group"].items()}
        same = {
            "bandwidth": ours["bandwidth"],
            "bounds": ours["bounds"],
            "at": ours["points"]["x"],
            "point_masses": True,
        }
        (exact,) = ask("kde", dataset=upload, where=where, **options, **same)["series"]
        density = exact["points"]["density"]
        assert ours["points"]["density"] == pytest.approx(density, abs=1e-3 * max(density))


def test_an_ecdf_keeps_the_error_that_it_states(client):
    (found,) = ask_source(client, "ecdf", x="ties", max_points=50)["series"]
    values = np.sort(shapes()["ties"])
    steps = np.searchsorted(found["points"]["x"], values, "right") - 1
    true = np.searchsorted(values, values, "right") / ROWS
    assert np.abs(np.take(found["points"]["p"], steps) - true).max() <= found["max_error"] < 0.06


def test_intervals_are_exact_or_null(client, upload):
    found, expected = ask_both(client, upload, "interval", x="skewed", probs=[0.99], method="t")
    assert_close(found["series"], expected["series"], ["hdi", "points"])
    assert found["series"][0]["hdi"] is None


def test_a_summary_shares_its_passes(client, monkeypatch):
    monkeypatch.setattr(reduction, "FETCHED_VALUES", ROWS)
    queries, fetch = [], Session.fetch
    monkeypatch.setattr(Session, "fetch", lambda *given: queries.append(given[1]) or fetch(*given))
    statistics = {"describe": {}, "boxplot": {}, "dotplot": {}, "kde": {"scale": "log"}}
    ask_source(client, "summary", x="skewed", statistics=statistics)
    assert sum("SUM(" in query.sql() for query in queries) == 2


@pytest.mark.parametrize(
    "question",
    [
        "fit?x=skewed",
        "pmf?x=skewed",
        "regression?x=sorted&y=skewed",
        "describe?x=ties&weights=skewed",
    ],
)
def test_what_needs_whole_rows_is_refused_with_advice_that_works(client, question):
    refused = client.get(f"/v1/{question}&dataset=t")
    advice = refused.json()["detail"].partition("send ")[2].split()[0]
    assert (refused.status_code, advice[:7]) == (422, "sample=")
    assert client.get(f"/v1/{question}&dataset=t&{advice}").is_success


def test_a_far_value_is_told_from_infinity(load):
    values = np.append(np.random.default_rng(0).lognormal(size=ROWS), [1e200, np.inf, -np.inf])
    client = serving(load("far", pl.DataFrame({"x": values})), max_values=100)
    (found,) = ask_source(client, "describe", x="x", invalid="drop")["series"]
    assert (found["max"], found["dropped"], found["n"]) == (1e200, 2, ROWS + 1)
