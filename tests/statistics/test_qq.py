import numpy as np
import pytest
from scipy import stats

from tests.families import IN_SCIPY, TYPICAL, named, sample_of
from tests.references import in_r, plotting_positions, z
from tests.service import ask, refusal, series


def assert_same_points(one, other):
    for name, values in one["points"].items():
        assert values == pytest.approx(other["points"][name])


@pytest.mark.parametrize(("family", "values"), TYPICAL.items())
def test_each_value_meets_the_models_quantile_within_its_beta_limits(family, values):
    x, model, i = sample_of(family, 9), IN_SCIPY[family](*values), np.arange(1, 10)
    given = {"family": family, "parameters": named(family, values)}
    got = series("qq", x, level=0.9, band="pointwise", **given)["points"]
    assert got["sample"] == sorted(x)
    assert got["theoretical"] == pytest.approx(model.ppf(plotting_positions(9)))
    assert got["lower"] == pytest.approx(model.ppf(stats.beta.ppf(0.05, i, 10 - i)))
    assert got["upper"] == pytest.approx(model.ppf(stats.beta.ppf(0.95, i, 10 - i)))


def test_without_parameters_the_model_is_fitted_and_both_lines_come():
    x = sample_of("gamma", 41)
    got = series("qq", x)
    assert got["parameters"] == pytest.approx({"mu": x.mean(), "sigma": x.std()})
    assert got["line"] == {"slope": 1, "intercept": 0}
    quartiles = stats.norm(x.mean(), x.std()).ppf([0.25, 0.75]), np.quantile(x, [0.25, 0.75])
    assert list(got["quartile_line"].values()) == pytest.approx(np.polyfit(*quartiles, 1))


@pytest.mark.parametrize("budget", [2, 3, 20, 21, 2000])
def test_thinning_keeps_both_tails_and_true_pairs(budget):
    x, ends = z(50_000), min(10, budget // 2)
    got = series("qq", x, parameters={"mu": 0, "sigma": 1}, max_points=budget)["points"]
    assert len(set(got["sample"])) == budget
    assert got["sample"][:ends] + got["sample"][-ends:] == [*x[:ends], *x[-ends:]]
    assert got["theoretical"] == pytest.approx(got["sample"])
    assert sum(got["weight"]) == 50_000


def test_counts_equal_repeated_rows_beyond_the_budget():
    x, counts = z(300), np.arange(300) % 20 + 1
    assert_same_points(
        series("qq", {"x": x, "k": counts}, counts="k"), series("qq", x.repeat(counts))
    )


def test_counts_may_total_billions():
    got = series("qq", {"x": [-1, 1], "k": [2e9, 2e9]}, counts="k")["points"]
    assert got["theoretical"][0] == pytest.approx(stats.norm.ppf(0.5 / 4e9))
    assert (np.diff([got["lower"], got["theoretical"], got["upper"]], axis=0) > 0).all()


def test_a_weighted_row_stands_at_the_middle_of_its_weight_whatever_the_order():
    model = {"family": "uniform", "parameters": {"min": 0, "max": 1}, "weights": "w"}
    for w in [1, 1, 3, 5], [10, 30, 10, 50]:
        got = series("qq", {"x": [1, 2, 2, 3], "w": w}, **model)["points"]
        assert got["theoretical"] == pytest.approx([0.05, 0.2, 0.4, 0.75])


def test_a_family_that_excludes_the_data_gives_a_reason():
    got = series("qq", [-1, 2, 3], family="lognormal")
    assert (got["family"], got["reason"]["code"]) == ("lognormal", "outside_support")


@pytest.mark.parametrize("sizes", [(4, 6), (6, 4), (50, 50)])
def test_two_samples_agree_with_r_and_the_axes_follow_the_request(sizes):
    x, y = sample_of("normal", sizes[0]), 100 + sample_of("gamma", sizes[1])
    got = series("qq", {"a": x, "b": y}, x="a", y="b")
    assert (got["column"], got["reference"]["column"], got["reference"]["n"]) == (
        "b",
        "a",
        sizes[0],
    )
    pairs = got["points"]["theoretical"] + got["points"]["sample"]
    assert pairs == pytest.approx(in_r("qqplot(x, y, plot.it = FALSE)", x=x, y=y))


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
@pytest.mark.parametrize(("n", "budget"), [(1, 9), (10, 10), (300, 300), (300, 30)])
@pytest.mark.parametrize("is_fitted", [False, True])
def test_a_true_normal_stays_in_the_whole_band_at_its_level(n, budget, level, is_fitted):
    x, is_fitted = np.sort(np.random.default_rng(n).normal(size=(4000, n))), is_fitted and n > 10
    if is_fitted:
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    model = {} if is_fitted else {"parameters": {"mu": 0, "sigma": 1}}
    got = series("qq", x[0], level=level, max_points=budget, **model)["points"]
    shown = x[:, x[0].searchsorted(got["sample"])]
    misses = ((shown < got["lower"]) | (shown > got["upper"])).any(axis=1).mean()
    assert 0.6 < misses / (1 - level) < 1.4


@pytest.mark.parametrize("step", [1e-9, 1])
def test_the_wrong_family_leaves_the_band(step):
    got = series("qq", np.round(sample_of("gamma", 500, (10, 0.5)) / step) * step)["points"]
    assert (np.array(got["sample"]) > got["upper"]).any()


def test_a_shifted_sample_leaves_the_two_sample_band():
    got = series("qq", {"x": z(200), "y": z(200) + 0.5}, y="y")["points"]
    assert (np.array(got["sample"]) > np.array(got["upper"], float)).any()


def test_the_pointwise_two_sample_band_covers_at_its_level():
    x, y = np.random.default_rng(0).lognormal(size=(2, 100_000))
    data = {"x": x, "y": y, "g": np.arange(100_000) % 1000}
    plots = ask("qq", data, y="y", by="g", band="pointwise")["series"]
    for place in (10, 50, 90):
        _, sample, lower, upper, _ = np.array(
            [[v[place] for v in s["points"].values()] for s in plots]
        ).T
        assert ((lower <= sample) & (sample <= upper)).mean() == pytest.approx(0.95, abs=0.025)


def test_a_reference_group_is_the_horizontal_axis_of_the_others():
    data = {"v": [1, 2, 3, 10, 20, 30, 5, 7, 9], "arm": [*"aaabbbccc"]}
    a, c = ask("qq", data, by="arm", reference="b")["series"]
    assert (a["group"], c["group"], c["reference"]["group"]) == tuple({"arm": k} for k in "acb")
    assert_same_points(c, series("qq", {"x": [10, 20, 30], "y": [5, 7, 9]}, y="y"))


def test_outer_groups_each_have_their_own_reference():
    data = {"v": [1, 2, 3, 4, 5], "site": [*"ppqqr"], "dose": [0, 1, 0, 1, 1]}
    p, q, r = ask("qq", data, by=["site", "dose"], reference=0)["series"]
    assert (p["points"]["theoretical"], q["points"]["theoretical"]) == ([1], [3])
    assert r["reason"]["code"] == "no_reference"


@pytest.mark.parametrize(
    ("options", "mend"),
    [
        ({"reference": "a"}, "'by'"),
        ({"by": "g", "reference": "z"}, "No group has the key 'z'"),
        ({"y": "y", "family": "gamma"}, "one thing"),
        ({"y": "y", "x": ["x", "y"]}, "one column"),
        ({"family": "gamma", "parameters": {"shape": 1}}, "shape, rate"),
    ],
)
def test_a_refusal_names_the_mend(options, mend):
    assert mend in refusal("qq", {"x": [1, 2], "y": [3, 4], "g": ["a", "b"]}, **options)
