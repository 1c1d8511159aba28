from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.references import z
from tests.service import ask, refusal, series

RULES = ["auto", "fd", "sturges", "scott", "sqrt"]


def edges_of(got):
    return [*got["points"]["left"], got["points"]["right"][-1]]


@given(
    st.lists(st.floats(-1e18, 1e18) | st.integers(-30, 30).map(lambda k: k / 10), min_size=1),
    st.sampled_from([*RULES, 1, 7]),
    st.sampled_from([2, 5, 512]),
)
def test_counts_agree_with_the_edges_as_returned(values, bins, budget):
    got = series("histogram", values, bins=bins, max_points=budget)
    edges = edges_of(got)
    assert np.all(np.diff(edges) > 0)
    assert len(edges) - 1 == bins if isinstance(bins, int) else len(edges) - 1 <= budget
    assert got["points"]["count"] == np.histogram(values, edges)[0].tolist()
    assert sum(got["points"]["count"]) == len(values)


@given(st.lists(st.floats(1e-30, 1e30), min_size=1), st.sampled_from(["auto", 3]))
def test_on_a_log_scale_too(values, bins):
    got = series("histogram", values, bins=bins, scale="log")
    assert got["points"]["count"] == np.histogram(values, edges_of(got))[0].tolist()
    assert sum(got["points"]["count"]) == len(values)


def test_a_log_scale_has_edges_at_powers_of_ten_and_unit_area_in_ln_x():
    got = series("histogram", np.exp(2 * z(1000)), scale="log")
    assert {0.1, 1, 10, 100} <= set(edges_of(got))
    assert sum(got["points"]["density"]) * got["width"] == pytest.approx(1)


@pytest.mark.parametrize("rule", RULES[1:])
def test_a_rule_gives_the_round_width_nearest_to_numpys(rule):
    values = np.random.default_rng(1).gamma(3, 7, 3000)
    got = series("histogram", values, bins=rule)
    assert 0.66 < got["width"] / np.diff(np.histogram_bin_edges(values, rule))[0] < 1.52
    assert all(Decimal(repr(edge)) % Decimal(repr(got["width"])) == 0 for edge in edges_of(got))


def test_a_far_outlier_stays_within_the_budget_and_points_to_a_log_scale():
    answer = ask("histogram", [*range(1, 100), 1e15], bins="fd")
    assert len(answer["series"][0]["points"]["count"]) <= 512
    assert "scale=log" in answer["warnings"][0]["message"]


def test_a_vast_range_stays_within_the_budget():
    counts = series("histogram", [1, 2, 2, 5], range=[0, 1e12])["points"]["count"]
    assert (len(counts) <= 512, sum(counts)) == (True, 4)


@pytest.mark.parametrize(
    "options", [{"bins": 10, "range": [0, 1]}, {"width": 0.1, "range": [0, 1]}]
)
def test_decimal_edges_are_the_floats_nearest_to_those_decimals(options):
    got = series("histogram", [k / 10 for k in range(10)], **options)
    assert got["points"]["count"] == [1] * 10


def test_a_few_whole_numbers_get_a_bar_apiece():
    got = series("histogram", [1, 2, 3, 4, 5] * 20)
    assert (got["points"]["count"], edges_of(got)) == ([20] * 5, [0.5, 1.5, 2.5, 3.5, 4.5, 5.5])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("top", "divisor"), [(60, 1), (100, 1), (3000, 1), (60, 10), (400, 100)])
def test_bins_cover_equally_many_possible_values(rule, top, divisor):
    counts = series("histogram", np.arange(top + 1).repeat(50) / divisor, bins=rule)["points"][
        "count"
    ]
    assert len(set(counts[:-1])) == 1
    assert 0 < counts[-1] <= 1.1 * counts[0]
    assert counts[-1] > 50 or counts[0] == 50  # The limit alone fills no wider bin.


@pytest.mark.parametrize("value", [0, 0.1, 7, 1e17, -1e300, 1e-300])
def test_equal_values_get_one_bin_of_positive_width(value):
    points = series("histogram", [value] * 3)["points"]
    assert points["count"] == [3]
    assert points["left"][0] <= value <= points["right"][0] > points["left"][0]


def test_a_view_filters_nothing():
    got = series("histogram", list(range(100)), range=[10, 30], bins=2)
    assert (got["n"], got["below"], got["above"]) == (100, 10, 69)
    assert got["points"]["density"] == pytest.approx([0.01, 0.011])


def test_uneven_edges_have_no_width():
    got = series("histogram", [1, 2, 3, 10, 11], edges=[0, 2, 10])
    assert (got["width"], got["above"], got["points"]["count"]) == (None, 1, [1, 3])
    assert got["points"]["density"] == pytest.approx([0.1, 0.075])


def test_groups_share_bins():
    data = {"x": np.append(z(50), z(500) + 9), "g": ["a"] * 50 + ["b"] * 500}
    first, second = ask("histogram", data, by="g")["series"]
    assert edges_of(first) == edges_of(second)
    assert (sum(first["points"]["count"]), sum(second["points"]["count"])) == (50, 500)


def test_explicit_bins_pass_the_budget_but_not_the_limit():
    assert len(series("histogram", [0, 1], bins=5000)["points"]["count"]) == 5000
    assert "OGIVE_MAX_BINS" in refusal("histogram", [0, 1], bins=10**9)
    assert "OGIVE_MAX_BINS" in refusal("histogram", [0, 1], width=1e-9)
    assert "only one" in refusal("histogram", [0, 1], width=1, bins=3)


@pytest.mark.parametrize(
    ("step", "offset"), [(15, 0), (1, 0.5), (1, 0.99), (3, 1), (2.54, 0), (1 / 3, 0), (0.1, 5)]
)
@pytest.mark.parametrize("spread", [1, 3, 30])
def test_data_on_any_grid_gets_no_comb_despite_float_noise_and_a_stray(step, offset, spread):
    noise = np.arange(50_000) % 7 + 1.1
    values = (np.round(spread * z(50_000)) * step + offset + noise) - noise
    counts = np.array(series("histogram", [*values, offset + 0.37 * step])["points"]["count"])
    bulk = counts[np.argmax(counts > 50) : counts.argmax() + 1]
    assert np.all(np.diff(bulk) > 0)


@pytest.mark.parametrize("unit", ["1", "0.1", "0.001", "0.25", "1000"])
def test_a_width_gives_the_same_counts_at_any_scale(unit):
    def counts(values, width):
        scaled = [float(value * Decimal(unit)) for value in values]
        return series("histogram", scaled, width=float(width * Decimal(unit)))["points"]["count"]

    assert counts([1, 2, 3, 4], 1) == [1, 1, 1, 1]
    assert counts(range(101), 10) == [10] * 9 + [11]


@pytest.mark.parametrize("n", [300, 3000, 300_000])
def test_ratings_up_to_100_have_no_bin_beyond_it(n):
    got = series("histogram", np.random.default_rng(n).integers(0, 101, n))
    assert edges_of(got)[-1] <= 100.5


def test_small_whole_numbers_leave_no_false_gaps_on_a_log_scale():
    got = series("histogram", np.round(np.exp(0.7 * z(20_000) + 2.5)), scale="log")
    assert min(got["points"]["count"][:40]) > 0
    assert np.dot(got["points"]["density"], np.diff(np.log(edges_of(got)))) == pytest.approx(1)


def test_log_edges_are_round_where_they_should_be():
    got = series("histogram", [1, 10, 10, 10, 1000], scale="log", bins=3)
    assert (edges_of(got), got["points"]["count"]) == ([1, 10, 100, 1000], [1, 3, 1])
    assert "ln x" in refusal("histogram", [1e5, 9e5], scale="log", width=50_000)


@pytest.mark.parametrize("top", [30, 50, 60])
def test_whole_numbers_from_one_to_a_round_limit_fill_equal_bins(top):
    counts = series("histogram", np.arange(1, top + 1).repeat(20))["points"]["count"]
    assert counts == [100] * (top // 5)
