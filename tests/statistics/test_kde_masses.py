import numpy as np
import pytest

from tests.service import ask, post, series

rng = np.random.default_rng(8)
PAYMENTS = rng.lognormal(3, 1, 5000) * (rng.random(5000) < 0.4)
LATENCIES = rng.lognormal(2.7, 0.8, 5000)


def masses(got):
    return dict(zip(got["masses"]["value"], got["masses"]["probability"], strict=True))


def area(got):
    return np.trapezoid(got["points"]["density"], got["points"]["x"])


@pytest.mark.parametrize("statistic", ["kde", "violin"])
@pytest.mark.parametrize("decimals", [0, 2, 12])
def test_zeros_among_payments_are_a_mass_and_the_curve_holds_the_rest(statistic, decimals):
    x = PAYMENTS.round(decimals)
    got = series(statistic, x)
    assert masses(got) == {0: pytest.approx(np.mean(x == 0))}
    assert area(got) == pytest.approx(np.mean(x > 0), rel=0.01)
    assert got["points"]["x"][0] >= 0


@pytest.mark.parametrize("options", [{}, {"scale": "log"}])
@pytest.mark.parametrize("decimals", [0, 12])
def test_nothing_lies_above_a_cap(options, decimals):
    x = LATENCIES.round(decimals).clip(1, 30)
    got = series("kde", x, **options)
    assert masses(got) == {30: pytest.approx(np.mean(x == 30))}
    assert got["points"]["x"][-1] <= 30


def test_masses_among_the_other_values_leave_their_curve_alone():
    x = np.concatenate([LATENCIES, [10.0] * 200, [20.0] * 800])
    got, alone = series("kde", x, at=[5, 10, 20]), series("kde", LATENCIES, at=[5, 10, 20])
    assert masses(got) == pytest.approx({10: 200 / 6000, 20: 800 / 6000})
    assert got["points"]["density"] == pytest.approx(np.array(alone["points"]["density"]) * 5 / 6)
    assert list(masses(series("kde", [*x, *[15.0] * 100], max_points=2))) == [10, 20]


@pytest.mark.parametrize(
    "x",
    [rng.poisson(1, 2000), rng.random(200) < 0.15, [0] * 99 + [1], rng.integers(2, 11, 90) / 2],
    ids=["counts", "0/1", "one event", "half stars"],
)
def test_data_with_few_values_is_all_masses(x):
    got = series("kde", np.asarray(x, float))
    values, counts = np.unique(np.asarray(x, float), return_counts=True)
    assert masses(got) == pytest.approx(dict(zip(values, counts / len(x), strict=True)))
    assert (got["points"]["x"], got["bandwidth"]) == ([], None)


def test_the_curve_of_larger_counts_does_not_double_the_zeros():
    x = rng.geometric(0.1, 50_000) - 1.0
    got = series("kde", x, at=[0, 1, 5])
    assert got["points"]["density"] == pytest.approx([np.mean(x == k) for k in (0, 1, 5)], rel=0.05)


@pytest.mark.parametrize("weighting", ["counts", "weights"])
def test_a_mass_has_its_share_of_the_weight(weighting):
    k = np.where(PAYMENTS == 0, 1, 3)
    got = series("kde", {"x": PAYMENTS, "k": k}, x="x", **{weighting: "k"})
    assert masses(got) == {0: pytest.approx(k[PAYMENTS == 0].sum() / k.sum())}


@pytest.mark.parametrize(
    ("x", "options"),
    [
        ([1, 1, 1, 1, 2, 2, 4], {}),
        (PAYMENTS, {"bandwidth": 2}),
        (PAYMENTS, {"bandwidth": "silverman"}),
        (PAYMENTS, {"point_masses": False}),
    ],
)
def test_toy_points_and_a_chosen_bandwidth_give_the_textbook_curve(x, options):
    got = series("kde", x, **options)
    assert (masses(got), area(got)) == ({}, pytest.approx(1, abs=0.01))


@pytest.mark.parametrize(("n", "step"), [(30, 0.2), (100, 0.05), (500, 0.01), (500, 0.3)])
def test_ties_by_chance_are_seldom_masses(n, step):
    x = np.round(np.random.default_rng(n).normal(size=100 * n) / step) * step
    found = ask("kde", {"x": x, "g": np.arange(len(x)) % 100}, by="g", at=[0])["series"]
    assert sum(bool(masses(each)) for each in found) <= 5


def test_a_warning_leads_to_the_masses_in_csv():
    x = [0, 1, 1, 1] * 10
    assert "table=masses" in ask("kde", x)["warnings"][0]["message"]
    assert post("kde", x, format="csv", table="masses").text.splitlines()[-1].endswith(",0.75")
