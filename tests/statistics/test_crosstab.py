import numpy as np
import pytest
from scipy import stats

from tests.service import ask, refusal, series, warning_codes


def of_table(table, **options):
    x, y = np.indices(np.shape(table))
    data = {"x": x.ravel(), "y": y.ravel(), "k": np.ravel(table)}
    return series("crosstab", data, counts="k", **options)


def test_cells_shares_and_cramers_v():
    table = np.array([[30, 10, 25], [12, 28, 40]])
    got = of_table(table)
    points = got["points"]
    assert (points["x"], points["y"]) == (list("000111"), list("012012"))
    assert points["count"] == table.ravel().tolist()
    assert points["row_share"] == pytest.approx((table.T / table.sum(axis=1)).T.ravel())
    assert points["column_share"] == pytest.approx((table / table.sum(axis=0)).ravel())
    assert got["cramers_v"] == pytest.approx(stats.contingency.association(table))
    assert got["odds_ratio"] is None


@pytest.mark.parametrize(
    "table", [[[0, 30], [12, 288]], [[3, 1], [1, 3]], [[9, 0], [1, 4]], [[2, 10**9], [3, 10**8]]]
)
def test_a_sparse_table_gets_fishers_test(table):
    test = of_table(table)["test"]
    assert test["method"] == "fisher_exact"
    assert test["p_value"] == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-5)


@pytest.mark.parametrize("table", [[[7, 2], [3, 8]], [[9, 0], [4, 4]], [[40, 60], [55, 45]]])
def test_the_odds_ratio_leaves_out_1_just_when_the_test_rejects(table):
    p_value = of_table(table)["test"]["p_value"]
    for alpha in (0.99 * p_value, 1.01 * p_value):
        limits = of_table(table, level=1 - alpha)["odds_ratio"]
        assert (limits["lower"] <= 1 <= (limits["upper"] or np.inf)) == (alpha < p_value)


def test_the_odds_ratio_of_a_large_table_is_near_woolfs():
    cells = np.array([400, 600, 550, 450])
    ratio, margin = 400 * 450 / (600 * 550), 1.96 * np.sqrt((1 / cells).sum())
    expected = ratio * np.exp([0, -margin, margin])
    assert list(of_table(cells.reshape(2, 2))["odds_ratio"].values()) == pytest.approx(
        expected, rel=1e-3
    )


def test_one_label_gives_the_counts_and_no_test():
    answer = ask("crosstab", {"x": list("aaa"), "y": list("uvv")})
    (got,) = answer["series"]
    assert (got["points"]["count"], got["test"]) == ([1, 2], None)
    assert warning_codes(answer) == {"one_label"}


def test_two_columns_of_ids_are_refused():
    assert "cells" in refusal("crosstab", {"x": np.arange(1000), "y": np.arange(1000)})
