import numpy as np
import pytest
from scipy import stats

from tests.references import in_r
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
    pairs = series("correlation", data, method=method)["points"]
    assert list(map(str.__add__, pairs["a"], pairs["b"])) == ["ab", "ac", "ad", "bc", "bd", "cd"]
    for a, b, r, p_value, count in zip(*pairs.values(), strict=True):
        both = ~np.isnan(data[a] + data[b])
        options = {"method": "asymptotic"} if method == "kendall" else {}
        expected = METHODS[method](data[a][both], data[b][both], **options)
        assert (r, count) == (pytest.approx(expected.statistic, abs=1e-13), both.sum())
        assert p_value == pytest.approx(expected.pvalue, rel=1e-9)


def test_kendalls_p_value_is_exact_for_a_few_untied_rows():
    x, y = np.random.default_rng(0).normal(size=(2, 20))
    pairs = series("correlation", {"x": x, "y": x + y}, method="kendall")["points"]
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
        {"truncated"},
    )


def test_one_column_or_too_much_ranking_is_refused(configure):
    assert "two numeric columns" in refusal("correlation", [1, 2, 3])
    configure(max_model_cells=2000)
    data = {name: [1, 2, 3] for name in "abc"}
    assert "OGIVE_MAX_MODEL_CELLS" in refusal("correlation", data, method="kendall")
