import math
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from tests.references import in_r, z
from tests.service import ask, refusal, series, warning_codes

METHODS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [120, 20_000])
def test_each_pair_agrees_with_scipy_on_its_own_rows(method, n):
    rng = np.random.default_rng(n)
    table = rng.normal(size=(4, n)) + 0.2 * rng.normal(size=n)
    table[1], table[2] = table[1].round(), table[2].round(1)
    table[2:][rng.random((2, n)) < 0.2] = np.nan
    data = dict(zip("abcd", table, strict=True))
    pairs = series("correlation", data, method=method, test="classical")["points"]
    assert list(map(str.__add__, pairs["a"], pairs["b"])) == ["ab", "ac", "ad", "bc", "bd", "cd"]
    for a, b, r, p_value, count, _ in zip(*pairs.values(), strict=True):
        both = ~np.isnan(data[a] + data[b])
        options = {"method": "asymptotic"} if method == "kendall" else {}
        expected = METHODS[method](data[a][both], data[b][both], **options)
        assert (r, count) == (pytest.approx(expected.statistic, abs=1e-13), both.sum())
        assert p_value == pytest.approx(expected.pvalue, rel=1e-9)


def test_kendalls_p_value_is_exact_for_a_few_untied_rows():
    x, y = np.random.default_rng(0).normal(size=(2, 20))
    pairs = series("correlation", {"x": x, "y": x + y}, method="kendall", test="classical")[
        "points"
    ]
    expected = in_r("cor.test(x, y, method = 'kendall')[c('estimate', 'p.value')]", x=x, y=x + y)
    assert pairs["r"] + pairs["p_value"] == pytest.approx(expected)


def test_a_pair_far_from_the_rest_of_its_column_loses_no_digits():
    data = {
        "a": [0] * 6 + [1e12 + 1, 1e12 + 2, 1e12 + 4],
        "b": [None] * 6 + [1, 3, 2],
        "c": [*range(9)],
    }
    assert series("correlation", data)["points"]["r"][0] == pytest.approx(
        np.corrcoef([1, 2, 4], [1, 3, 2])[0, 1], rel=1e-13
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_or_unshared_column_spoils_only_its_own_pairs(method):
    data = {"a": [1, 2, 3, None], "b": [2, 5, 9, 9], "c": [0.7] * 4, "d": [None, None, None, 1]}
    answer = ask("correlation", data, method=method)
    r = answer["series"][0]["points"]["r"]
    assert (r[0] > 0.99, set(r[1:]), warning_codes(answer)) == (True, {None}, {"constant"})


def test_y_is_paired_with_every_other_numeric_column():
    data = {"a": [1, 2, 4], "target": [2, 1, 5], "label": list("uvw"), "b": [3, 2, 1]}
    pairs = series("correlation", data, y="target")["points"]
    assert (pairs["a"], pairs["b"]) == (["a", "b"], ["target", "target"])


def test_over_the_budget_the_strongest_pairs_are_kept():
    data = {"a": [1, 2, 3, 4], "b": [1, -1, -1, 1], "c": [4, 3, 2, 0], "d": [1, 2, 3, 5]}
    answer = ask("correlation", data, max_points=3)
    pairs = answer["series"][0]["points"]
    assert (pairs["a"], pairs["b"], warning_codes(answer)) == (
        list("aac"),
        list("cdd"),
        {"truncated", "borderline"},
    )


def test_one_column_or_too_much_ranking_is_refused(configure):
    assert "two numeric columns" in refusal("correlation", [1, 2, 3])
    configure(max_model_cells=2000)
    data = {name: [1, 2, 3] for name in "abc"}
    assert "OGIVE_MAX_MODEL_CELLS" in refusal("correlation", data, method="kendall")


def p_value(data, **options):
    pairs = series("correlation", data, **options)["points"]
    return pairs["p_value"][0], pairs["test"][0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [3, 4, 5, 9, 12])
def test_a_perfect_order_has_the_chance_of_two_among_all_orders(method, n):
    got = p_value({"x": np.arange(n), "y": -np.arange(n)}, method=method)
    assert got == (pytest.approx(2 / math.factorial(n)), "exact")


def test_spearman_on_a_few_tied_rows_counts_every_pairing():
    x, y = np.array([1, 1, 2, 3, 3, 5]), np.array([2, 1, 1, 4, 9, 4])
    a, b = stats.rankdata(x) - 3.5, stats.rankdata(y) - 3.5
    expected = np.mean([abs(a @ each) >= abs(a @ b) for each in permutations(b)])
    assert p_value({"x": x, "y": y}, method="spearman") == (pytest.approx(expected), "exact")


def test_normal_data_keeps_students_p_value():
    x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    data = {"x": x, "y": noise + x / 30}
    assert p_value(data) == (pytest.approx(stats.pearsonr(*data.values()).pvalue), "t")


def test_one_row_that_is_extreme_in_both_is_weak_evidence():
    x = np.exp(1.5 * z(50))
    y = np.append(np.random.default_rng(0).permutation(x[:-1]), x[-1])
    assert p_value({"x": x, "y": y}, test="classical")[0] < 1e-6
    # One pairing in 50 joins the two largest, and unequal variances would do so more often.
    assert 0.02 < p_value({"x": x, "y": y})[0] < 0.2


def test_a_borderline_p_value_on_few_rows_has_a_warning():
    data = {"x": list(range(10)), "y": [2, 0, 5, 1, 7, 3, 9, 4, 6, 8]}
    assert 0.01 < stats.pearsonr(*data.values()).pvalue < 0.05
    assert warning_codes(ask("correlation", data)) == {"borderline"}
    assert not warning_codes(ask("correlation", data, test="classical"))


def test_two_rare_events_that_coincide_get_about_fishers_p_value():
    data = {"x": [1, 1, 0, 0], "y": [1, 0, 1, 0], "k": [5, 25, 25, 945]}
    got, test = p_value(data, counts="k")
    assert test == "permutation"
    assert 1 / 3 < got / stats.fisher_exact([[5, 25], [25, 945]]).pvalue < 3


@pytest.mark.parametrize("kind", ["weights", "counts"])
def test_the_jackknife_leaves_out_each_row(kind):
    rng = np.random.default_rng(5)
    w = rng.integers(1, 3, 40)
    x, y = rng.normal(size=(2, 40)) * np.where(np.arange(40) < 8, 4, 1)
    got = p_value({"x": x, "y": y + x / 2, "w": w}, **{kind: "w"})
    both = np.array([x, y + x / 2])
    both, w = (both, w) if kind == "weights" else (both.repeat(w, 1), np.ones(w.sum()))

    def fisher_z(rows):
        (xx, xy), (_, yy) = np.cov(both[:, rows], aweights=w[rows])
        return np.arctanh(xy / np.sqrt(xx * yy))

    n = len(w)
    d = np.array([fisher_z(np.arange(n) != i) for i in range(n)])
    d -= d.mean()
    df = min(2.5 * (d @ d) ** 2 / np.sum(d**4), (w @ w) ** 2 / np.sum(w**4) - 1)
    statistic = fisher_z(np.arange(n)) / np.sqrt(d @ d * (n - 1) / n)
    deviations = both - np.average(both, 1, w, keepdims=True)
    skews = np.prod(np.average(deviations**3, 1, w) / np.average(deviations**2, 1, w) ** 1.5)
    assert skews < 0 < statistic
    statistic /= 1 - skews / np.sqrt(n)
    assert got == (pytest.approx(2 * stats.t.sf(statistic, df)), "jackknife")


@pytest.mark.parametrize("method", METHODS)
def test_a_pairs_test_does_not_depend_on_rows_that_it_lacks(method):
    x, y = np.random.default_rng(1).normal(size=(2, 300)) * np.linspace(0.1, 3, 300)
    patchy = {
        "x": np.append(x, x + 50),
        "y": np.append(y, np.full(300, np.nan)),
        "z": np.arange(600),
    }
    expected, test = p_value({"x": x, "y": y}, method=method)
    assert p_value(patchy, method=method) == (pytest.approx(expected), test)


def test_a_strong_relation_between_skewed_variables_is_still_found():
    x = np.exp(1.5 * z(50))
    assert p_value({"x": x, "y": x * np.random.default_rng(0).lognormal(0, 0.2, 50)})[0] < 1e-4
