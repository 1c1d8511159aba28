import math

import numpy as np
import pytest
from scipy import signal, stats

from tests.references import in_r, plotting_positions, reference_file, z
from tests.service import ask, refusal, series, warning_codes

# Each kernel as R documents it: its half-width in standard deviations, and its shape on (−1, 1).
COMPACT = {
    "epanechnikov": (math.sqrt(5), lambda t: 0.75 * (1 - t**2)),
    "rectangular": (math.sqrt(3), lambda t: 0.5),
    "triangular": (math.sqrt(6), lambda t: 1 - abs(t)),
    "biweight": (math.sqrt(7), lambda t: 15 / 16 * (1 - t**2) ** 2),
    "cosine": ((1 / 3 - 2 / math.pi**2) ** -0.5, lambda t: (1 + np.cos(math.pi * t)) / 2),
    "optcosine": ((1 - 8 / math.pi**2) ** -0.5, lambda t: math.pi / 4 * np.cos(math.pi * t / 2)),
}
rng = np.random.default_rng(3)
SAMPLES = {
    "toy": np.array([1.0, 2, 4]),
    "normal": rng.normal(50, 10, 6000),
    "far outlier": np.append(z(200), 1e5),
    "outliers both ways": np.append(z(3000), [-1e9, 1e4, 1e13]),
    "far clusters": np.append(z(300), z(200) + 1e4),
    "lognormal": rng.lognormal(0, 1.5, 6000),
    "wide lognormal": rng.lognormal(0, 2.5, 6000),
    "cauchy": rng.standard_cauchy(6000),
    "few cauchy": rng.standard_cauchy(300),
    "pareto": rng.pareto(1.1, 6000) + 1,
    "exponential": rng.exponential(1, 5000),
    "shares": rng.beta(0.7, 0.7, 2000),
    "counts": rng.poisson(2, 5000).astype(float),
    "zero-inflated": rng.lognormal(3, 0.5, 3000) * (rng.random(3000) < 0.6),
    "timestamps": 1.7e15 + rng.normal(0, 300, 1000).round(),
    "few pareto": rng.pareto(1.5, 1000) + 1,
    "islands": np.concatenate([abs(z(600)), [40, 42.2, 90], z(5) + 150]),
}


def exact(values, got, at, kernel="gaussian"):
    """The plain sum over the values and their mirror images in the bounds that were returned."""
    h, n = got["bandwidth"], len(values)
    mirrored = [2 * bound - values for bound in got["bounds"] if bound is not None]
    values = np.sort(np.concatenate([values, *mirrored]))
    reach, shape = COMPACT.get(kernel, (12, lambda t: 12 * stats.norm._pdf(12 * t)))
    first, stop = values.searchsorted([np.subtract(at, 13 * h), np.add(at, 13 * h)])
    distances = ((x - values[i:j]) / h / reach for x, i, j in zip(at, first, stop, strict=True))
    return np.array([(shape(t) * (abs(t) < 1)).sum() for t in distances]) / (n * h * reach)


def curve(got):
    return np.array(got["points"]["x"]), np.array(got["points"]["density"])


def peaks(got):
    density = curve(got)[1]
    return len(signal.find_peaks(density, prominence=density.max() / 200)[0])


def assert_faithful(values, got, mass=1):
    x, density = curve(got)
    probes = np.concatenate([np.quantile(values, plotting_positions(500)), (x[1:] + x[:-1]) / 2])
    probes = probes[(x[0] <= probes) & (probes <= x[-1])]
    truth, between = exact(values, got, x), exact(values, got, probes)
    peak = max(truth.max(), between.max())
    line_error = np.abs(np.interp(probes, x, density) - between).max() / peak
    assert np.all(np.diff(x) > 0)
    assert np.abs(density - truth).max() <= 0.001 * peak
    assert line_error <= min(0.01, got["max_error"] + 0.002)
    assert np.trapezoid(density, x) == pytest.approx(mass, rel=0.01)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_default_line_has_the_true_height_and_area(name):
    answer = ask("kde", SAMPLES[name], point_masses=False)
    assert answer["warnings"] == []
    assert_faithful(SAMPLES[name], answer["series"][0])


@pytest.mark.parametrize("kernel", COMPACT)
@pytest.mark.parametrize("name", ["toy", "normal", "counts", "few cauchy", "shares"])
def test_every_kernel_is_within_a_thousandth_of_its_exact_sum(name, kernel):
    got = series("kde", SAMPLES[name], kernel=kernel, point_masses=False)
    x, density = curve(got)
    truth = exact(SAMPLES[name], got, x, kernel)
    # At the rectangular kernel's very edge, rounding decides whether a value is in.
    nudged = [exact(SAMPLES[name], got, x + nudge, kernel) for nudge in (-1e-9, 1e-9)]
    assert np.abs(density - [truth, *nudged]).min(axis=0).max() <= 0.001 * truth.max()


@pytest.mark.parametrize("view", [(0.5, 0.6), (20, 25), (100, 130), (-5, 3)])
def test_a_view_has_the_true_height_and_mass_and_changes_nothing_else(view):
    values = SAMPLES["lognormal"]
    whole, got = series("kde", values), series("kde", values, range=view)
    assert (got["n"], got["bandwidth"]) == (whole["n"], whole["bandwidth"])
    x = np.linspace(max(view[0], 0), view[1], 4000)
    assert_faithful(values, got, mass=np.trapezoid(exact(values, got, x), x))


@pytest.mark.parametrize("view", [(20, 140), (40.1, 150), (0, 89.5), (42.9, 300)])
def test_a_view_may_start_or_end_in_an_empty_stretch_or_on_a_lone_bump(view):
    values = SAMPLES["islands"]
    got = series("kde", values, range=view, bandwidth=0.2)
    x = np.linspace(*view, 10_000)
    assert (got["points"]["x"][0], got["points"]["x"][-1]) == view
    assert_faithful(values, got, mass=np.trapezoid(exact(values, got, x), x))


@pytest.mark.parametrize("bandwidths", [1, 2.4, 3, 4])
def test_a_view_that_stops_short_of_a_bound_still_has_what_is_reflected_there(bandwidths):
    view = 0.02 * bandwidths, 1 - 0.02 * bandwidths
    got = series("kde", plotting_positions(2000), range=view, bandwidth=0.02)
    assert got["bounds"] == [0, 1]
    assert curve(got)[1] == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize("start", [4.4, 4.6, 6, 8.5])
@pytest.mark.parametrize("end", [14, 400])
def test_a_view_has_the_tail_of_a_tall_spike_beside_it(start, end):
    data = {"x": [0, 10], "n": [10**7, 1]}
    got = series("kde", data, counts="n", bandwidth=1, bounds="none", range=[start, end])
    x, density = curve(got)
    truth = np.average(stats.norm.pdf(x[:, None], data["x"]), axis=1, weights=data["n"])
    assert np.abs(density - truth).max() <= 0.001 * truth.max()


@pytest.mark.parametrize("view", [(-5, 0), (5, 6), (-9, -8)])
def test_a_view_beyond_a_bound_is_flat_even_if_it_touches_it(view):
    got = series("kde", [0, 0, 1, 2, 5], bandwidth=1, bounds=[0, 5], range=view)
    assert got["points"] == {"x": list(view), "density": [0, 0]}


@pytest.mark.parametrize("factor", [0.1, 1 / 3, 7e5])
def test_rescaling_weights_keeps_the_bandwidth_at_an_effective_size_of_just_ten(factor):
    x = [31, 9, 5, 13, 19, 25, 7, 21, 6, 11, 15, 17]
    w = np.array([2, 1, 2, 2, 1, 1, 3, 1, 3, 2, 1, 1])
    got, rescaled = (series("kde", {"x": x, "w": each}, weights="w") for each in (w, w * factor))
    assert rescaled["bandwidth"] == pytest.approx(got["bandwidth"])


def test_a_view_far_from_the_data_is_flat():
    x, density = curve(series("kde", [1, 2, 4], range=[1000, 1e9]))
    assert (x[0], x[-1], density.max()) == (1000, 1e9, 0)


def test_at_keeps_its_order_and_is_zero_out_of_bounds():
    at = [3.0, -1.0, 0.0, 0.4]
    got = series("kde", SAMPLES["exponential"], at=at)
    expected = exact(SAMPLES["exponential"], got, at) * [1, 0, 1, 1]
    assert got["points"] == {"x": at, "density": pytest.approx(expected, abs=5e-4)}


def test_the_grid_is_even_where_that_is_enough():
    steps = np.diff(curve(series("kde", SAMPLES["normal"]))[0])
    assert steps == pytest.approx(np.full(511, steps[0]))


def test_a_budget_that_cannot_hold_the_curve_is_a_warning_and_not_a_wider_bandwidth():
    answer = ask("kde", np.arange(2000.0), bandwidth=0.05)
    assert warning_codes(answer) == {"too_few_points"}
    assert answer["series"][0]["bandwidth"] == 0.05
    assert answer["series"][0]["max_error"] > 0.5


@pytest.mark.parametrize("name", ["normal", "exponential", "shares", "toy"])
def test_named_rules_agree_with_r(name):
    x = SAMPLES[name]
    expected = in_r("c(bw.nrd0(x), 1.06 * sd(x) / length(x)^.2, bw.SJ(x, 2e4, tol=1e-9))", x=x)
    got = [series("kde", x, bandwidth=rule)["bandwidth"] for rule in ("silverman", "scott", "sj")]
    assert got[:2] == pytest.approx(expected[:2], rel=1e-12)
    assert got[2] == pytest.approx(expected[2], rel=0.003)


@pytest.mark.parametrize("rule", ["auto", "sj", "silverman"])
def test_a_far_outlier_does_not_flatten_the_peak(rule):
    x, density = curve(series("kde", SAMPLES["far outlier"], bandwidth=rule))
    assert (x[density.argmax()], density.max()) == pytest.approx((0, 0.38), abs=0.03)


def test_narrow_modes_far_apart_each_get_their_shape():
    assert 0.2 < series("kde", SAMPLES["far clusters"])["bandwidth"] < 0.5


def test_a_point_mass_does_not_make_noise_of_the_rest():
    values = SAMPLES["zero-inflated"]
    got = series("kde", values, point_masses=False)
    assert got["bandwidth"] == series("kde", values[values > 0])["bandwidth"]


def test_equal_values_have_a_reason_while_other_groups_succeed():
    data = {"x": [0.1] * 7 + [1, 2, 4], "g": ["flat"] * 7 + ["varied"] * 3}
    flat, varied = ask("kde", data, by="g")["series"]
    assert (flat["reason"]["code"], flat["points"]["x"]) == ("constant", [])
    assert varied["reason"] is None


@pytest.mark.parametrize("rule", ["auto", "silverman"])
def test_without_an_iqr_the_bandwidth_comes_from_the_standard_deviation(rule):
    values = [10] * 9 + [25]
    expected = 0.9 * np.std(values, ddof=1) * 10**-0.2
    assert series("kde", values, bandwidth=rule)["bandwidth"] == pytest.approx(expected)


@pytest.mark.parametrize(("n", "step"), [(1000, 1), (200_000, 1), (200_000, 2.54), (5000, 0.1)])
def test_rounding_makes_no_false_peaks(n, step):
    got = series("kde", np.round(3 * z(n) + 20) * step)
    assert peaks(got) == 1
    assert got["bandwidth"] >= 0.5999 * step


@pytest.mark.parametrize("rule", ["auto", "sj"])
@pytest.mark.parametrize(
    ("scale", "shift"), [(0.01, 0), (100, 0), (1e200, 0), (1e-200, 0), (1, 1e6)]
)
def test_the_bandwidth_follows_the_scale_and_ignores_the_offset(rule, scale, shift):
    expected = series("kde", z(1000), bandwidth=rule)["bandwidth"]
    got = series("kde", z(1000) * scale + shift, bandwidth=rule)["bandwidth"]
    assert got / scale == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("values", "bounds"),
    [
        (stats.expon.ppf(plotting_positions(500)), [0, None]),
        (-stats.expon.ppf(plotting_positions(500)), [None, 0]),
        (plotting_positions(500), [0, 1]),
        (100 - stats.expon.ppf(plotting_positions(500)), [None, 100]),
        (z(500) + 10, [None, None]),
        (np.array([0.1, 1, 2]), [None, None]),
    ],
)
def test_natural_limits_reflect_only_where_the_data_presses_on_them(values, bounds):
    got = series("kde", values)
    assert got["bounds"] == bounds
    assert_faithful(values, got)


def test_a_bandwidth_wider_than_the_bounds_keeps_all_the_mass():
    x, density = curve(series("kde", [0.2, 0.3], bandwidth=3, bounds=[0, 1]))
    assert (x[0], x[-1]) == (0, 1)
    assert density == pytest.approx(np.ones(512), rel=1e-3)


def test_bounds_in_every_spelling():
    content = b"x\n1\n2\n4\n"
    assert series("kde", content, bounds="data")["bounds"] == [1, 4]
    assert series("kde", content, bounds="0,")["bounds"] == [0, None]
    assert series("kde", content, bounds="null,9")["bounds"] == [None, 9]
    assert series("kde", content, bounds="2,9")["reason"]["code"] == "outside_bounds"
    assert "below" in refusal("kde", content, bounds="9,2")


def test_a_log_scale_gives_the_density_of_ln_x_at_positions_in_the_datas_units():
    values = SAMPLES["lognormal"]
    x, density = curve(series("kde", values, scale="log"))
    logs, expected = curve(series("kde", values, transform="log"))
    assert (x, density) == (pytest.approx(np.exp(logs)), pytest.approx(expected))
    assert curve(series("kde", values, scale="log", range=[3, 30]))[0][[0, -1]].tolist() == [3, 30]


def test_a_violin_is_a_kde_and_a_box():
    values = SAMPLES["lognormal"]
    parts = series("boxplot", values, scale="log") | series("kde", values, scale="log")
    assert series("violin", values, scale="log") == parts


def test_the_geyser_has_two_peaks():
    assert peaks(series("kde", reference_file("classic/geyser.csv"), x="duration")) == 2


def test_heaps_at_round_prices_do_not_draw_the_bandwidth_to_zero():
    rng = np.random.default_rng(1)
    steps = rng.choice([1, 5000, 25_000], 300_000)
    prices = np.round(rng.lognormal(13, 0.5, len(steps)) / steps) * steps
    assert series("kde", prices)["bandwidth"] >= 0.6 * 5000


@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize(
    ("values", "step"), [([9.99, 19.99], 10), ([0.3, 0.1 + 0.2, 0.4, 0.4, 0.5, 0.5], 0.1)]
)
def test_a_few_repeated_values_do_not_become_spikes(values, step, scale):
    got = series("kde", np.repeat(values, 20) * scale, point_masses=False)
    assert got["bandwidth"] == pytest.approx(0.6 * step * scale)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("view", [None, (1, 3)])
def test_the_curve_is_the_same_at_any_scale(scale, view):
    x, density = curve(series("kde", SAMPLES["toy"], range=view))
    got = curve(series("kde", SAMPLES["toy"] * scale, range=view and np.multiply(view, scale)))
    assert (got[0] / scale, got[1] * scale) == (pytest.approx(x), pytest.approx(density))


def test_a_bandwidth_in_the_wrong_units_for_a_log_scale_has_a_reason():
    got = series("kde", [1e5, 9e5], scale="log", bandwidth=50_000)
    assert "ln x" in got["reason"]["message"]


@pytest.mark.parametrize("adjust", [0.75, 1])
def test_a_large_sample_summed_by_cells_keeps_the_accuracy(adjust):
    values = np.random.default_rng(1).lognormal(3, 1.2, 200_000)
    got = series("kde", values, adjust=adjust)
    x, density = curve(got)
    assert np.abs(density - exact(values, got, x))[::4].max() <= 0.001 * density.max()
    assert np.trapezoid(density, x) == pytest.approx(1, rel=0.01)
