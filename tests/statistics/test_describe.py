import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.references import in_r, reference_file
from tests.service import ask, refusal, series, store, warning_codes


@pytest.mark.parametrize("n", [4, 5, 101, 20_000])
def test_agrees_with_pandas(n):
    x = pd.Series(np.random.default_rng(n).lognormal(0, 1, n).round(2))
    got = series("describe", x.tolist(), probs=[0.99, 0, 0.3, 1])
    q1, q3 = x.quantile([0.25, 0.75])
    expected = {
        "sum": x.sum(),
        "mean": x.mean(),
        "std": x.std(),
        "variance": x.var(),
        "sem": x.sem(),
        "q1": q1,
        "median": x.median(),
        "q3": q3,
        "range": x.max() - x.min(),
        "mad": (x - x.median()).abs().median(),
        "skewness": x.skew(),
        "kurtosis": x.kurt(),
        "distinct": x.nunique(),
        "outliers": (~x.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))).sum(),
    }
    assert {name: got[name] for name in expected} == pytest.approx(expected, rel=1e-10)
    assert got["mode"] == (x.mode()[0] if x.duplicated().any() else None)
    assert got["points"]["value"] == pytest.approx(x.quantile([0.99, 0, 0.3, 1]).tolist())


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=30))
def test_mad_is_the_median_distance_from_the_median(values):
    assert series("describe", values)["mad"] == np.median(np.abs(values - np.median(values)))


def test_a_large_offset_costs_no_accuracy():
    assert series("describe", [1e9 + 0.1, 1e9 + 0.2, 1e9 + 0.3])["variance"] == pytest.approx(
        0.01, 1e-6
    )


def test_equal_values_have_no_spread_and_no_shape():
    answer = ask("describe", [0.7] * 30)
    (got,) = answer["series"]
    assert (got["mean"], got["std"], got["skewness"], got["kurtosis"]) == (0.7, 0, None, None)
    assert {warning["field"] for warning in answer["warnings"]} == {"skewness", "kurtosis"}


def test_integers_that_float64_cannot_tell_apart_are_refused():
    assert "float64" in refusal("describe", [2**60 + 1, 2**60 + 2, 2**60 + 3])
    assert series("describe", [2**60 + 1, 2**61 + 1])["mean"] == 1.5 * 2**60


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_std_survives_where_the_variance_cannot(scale):
    answer = ask("describe", [scale, 3 * scale])
    assert answer["series"][0]["std"] / scale == pytest.approx(math.sqrt(2))
    assert answer["series"][0]["variance"] is None
    assert "variance" in {warning["field"] for warning in answer["warnings"]}


def test_counts_may_total_billions():
    got = series("describe", {"x": [10, 20], "k": [2e9, 2e9]}, counts="k")
    assert (got["n"], got["median"], got["mad"]) == (4_000_000_000, 15, 5)


def test_weighted_medians():
    assert series("describe", {"x": [10, 20], "w": [3, 3]}, weights="w")["median"] == 15
    got = series("describe", {"x": [10, 20, 30, 40], "w": [1, 1, 1, 5]}, weights="w")
    assert (got["median"], got["sum"]) == (pytest.approx(37.857143), None)


@given(
    st.lists(st.tuples(st.integers(-50, 50), st.integers(1, 9)), min_size=1, max_size=12),
    st.fractions(0, 1, max_denominator=20),
)
def test_a_weighted_quantile_is_the_mean_of_the_step_function_over_its_window(rows, p):
    x, w = zip(*sorted(rows), strict=True)
    size = Fraction(sum(w) ** 2, sum(each**2 for each in w))
    start = (size - 1) * p / size
    steps = [Fraction(sum(w[:i]), sum(w)) for i in range(len(w) + 1)]
    exact = size * sum(
        value * max(min(high, start + 1 / size) - max(low, start), 0)
        for value, low, high in zip(x, steps, steps[1:], strict=False)
    )
    got = series("describe", {"x": x, "w": w}, weights="w", probs=[float(p)])
    assert got["points"]["value"] == pytest.approx([float(exact)], abs=1e-9)


@pytest.mark.parametrize(
    "name",
    ["Lew", "Lottery", "Mavro", "Michelso", "NumAcc1", "NumAcc2", "NumAcc3", "NumAcc4", "PiDigits"],
)
def test_nist_sets_are_as_accurate_as_float64_input_allows(name):
    content = reference_file(f"nist/{name}.csv")
    values = [Fraction(float(line)) for line in content.split()[1:]]
    mean = sum(values) / len(values)
    variance = sum((value - mean) ** 2 for value in values) / (len(values) - 1)
    got = series("describe", content)
    assert got["mean"] == pytest.approx(float(mean), rel=4e-16)
    assert got["std"] == pytest.approx(math.sqrt(variance), rel=2e-15)


def test_king_county_quartiles():
    got = series("describe", reference_file("classic/king_county.csv"), x="price")
    assert (got["q1"], got["median"], got["q3"]) == (321_950, 450_000, 645_000)


def test_a_sample_large_enough_to_be_sorted_in_halves_has_every_quantile_right():
    x, probs = np.random.default_rng(0).normal(size=400_001).round(3), np.linspace(0, 1, 1001)
    got = series("describe", x, probs=probs)
    assert got["points"]["value"] == pytest.approx(np.quantile(x, probs))
    assert got["distinct"] == len(np.unique(x))


def test_the_weighted_sem_is_that_of_a_survey_mean():
    rng = np.random.default_rng(2)
    w = rng.lognormal(size=200)
    data = {"x": rng.normal(size=200) * w, "w": w}
    got = series("describe", data, weights="w")
    design = "svydesign(~1, weights = ~w, data = data.frame(w))"
    expected = in_r(f"library(survey); SE(svymean(x, {design}))", **data)
    assert ([got["sem"]], got["sem_method"]) == (pytest.approx(expected), "design")
    kish = series("describe", data, weights="w", weighted_variance="kish")["sem"]
    assert kish == pytest.approx(got["std"] * math.sqrt(w @ w) / w.sum())


@pytest.mark.parametrize(
    ("x", "w"), [([10, 20, 1000], [60, 35, 5]), ([10, 20, 30, 1000], [33, 33, 33, 1])]
)
def test_a_few_heavy_rows_have_no_shape(x, w):
    answer = ask("describe", {"x": x, "w": w}, weights="w")
    assert (answer["series"][0]["skewness"], answer["series"][0]["kurtosis"]) == (None, None)
    assert {each["field"] for each in answer["warnings"] if each["code"] == "too_few"} == {
        "skewness",
        "kurtosis",
    }


READINGS = np.random.default_rng(0).normal(15, 3, 98).round(1).tolist()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (READINGS, [-999, -999]),
        (READINGS, [-99.9, -99.9, 9999]),
        (READINGS, [9.96921e36]),
        ([1, 2, 3, 4, 5] * 9, [98, 99, 99]),
        ([1, 2, 3, 4, 5] * 9, [9, 9]),
        (list(range(18, 90)), [-1, -1]),
        (list(range(0, 500_000, 5000)), [-999]),
    ],
)
def test_codes_for_missing_are_named_with_advice_that_works(values, codes):
    (warning,) = ask("describe", values + codes)["warnings"]
    advised = [part.split()[0].rstrip("&") for part in warning["message"].split("na=")[1:]]
    got = series("describe", values + codes, na=advised)
    assert (got["mean"], got["missing"]) == (pytest.approx(np.mean(values)), len(codes))


@pytest.mark.parametrize(
    "values",
    [
        range(100),
        range(-9, 10),
        [-1, 0, 1] * 5,
        [0, 0, 99, 99],
        [49, 99, 199, 499, 999, 999],
        [9],
        [2, 5, 9, 9],
    ],
)
def test_ordinary_nines_are_not_taken_for_codes(values):
    assert "missing_code" not in warning_codes(ask("describe", list(values)))


@pytest.mark.parametrize("span", [10, 1000, 3000, 10**9])
def test_the_mode_and_distinct_count_hold_however_rare_ties_are(span):
    values = np.random.default_rng(span).integers(0, span, 300)
    distinct, counts = np.unique(values, return_counts=True)
    mode = distinct[counts.argmax()] if counts.max() > 1 else None
    got = series("describe", values)
    assert (got["mode"], got["distinct"]) == (mode, len(distinct))


@pytest.mark.parametrize("groups", [3, 400])
def test_a_group_has_the_description_that_it_has_alone(groups):
    """Neighbours differ in length, scale and ties, or end and start with the same value."""
    rng = np.random.default_rng(groups)
    kinds = [
        lambda n: rng.lognormal(size=n),
        lambda n: -rng.lognormal(size=n).round(1) - 1e6,
        lambda n: rng.integers(0, 2, n) * 1.0,
        lambda n: np.ones(n),
        lambda n: rng.normal(size=n) * 1e200,
        lambda n: rng.normal(size=n) * 1e-200,
    ]
    parts = [kinds[rng.integers(6)](rng.choice([1, 2, 3, 4, 9, 50, 2500])) for _ in range(groups)]
    keys = np.arange(groups).repeat([len(part) for part in parts])
    together = ask("describe", {"x": np.concatenate(parts), "g": keys}, by="g")["series"]
    for part, got in zip(parts, together, strict=True):
        assert got["mad"] == pytest.approx(np.median(np.abs(part - np.median(part))), 1e-9, 0)
    for part, got in zip(parts[:40], together, strict=False):
        alone = series("describe", part) | {"column": "x", "group": got["group"]}
        noise = 1e-12 * min(np.abs(part).max(), 1)
        for name, value in alone.items():
            is_number = isinstance(value, float)
            assert got[name] == (pytest.approx(value, 1e-9, noise) if is_number else value), name


def test_a_column_that_is_named_twice_is_described_twice():
    first, second = ask("describe", {"a": [1, 2, 6]}, x=["a", "a"])["series"]
    assert (first["mean"], first["mad"]) == (second["mean"], second["mad"]) == (3, 1)


def test_empty_groups_do_not_count_against_the_limit_on_points(configure):
    configure(max_response_points=10)
    assert len(ask("describe", {"a": [1, None, None], "g": [1, 2, 3]}, by="g")["series"]) == 3


def test_filtered_groups_of_a_dataset_agree_with_an_upload_if_one_is_empty_or_named_twice():
    rng = np.random.default_rng(0)
    g, x = rng.integers(0, 6, 300), rng.integers(1, 20, 300) * 1.0
    x[g == 2], x[(g == 4) & (x < 3)] = np.nan, -999
    data, options = {"x": x, "g": g, "k": np.arange(300)}, {"by": "g", "where": "k>20"}
    stored = ask("describe", dataset=store(data), x=["x", "x"], **options)
    uploaded = ask("describe", data, x="x", **options)
    assert stored["series"] == 2 * uploaded["series"]
    assert stored["series"][2]["reason"]["code"] == "no_data"
    assert [(each["code"], each["series"]) for each in uploaded["warnings"]] == [
        ("missing_code", 4)
    ]
