import numpy as np
import pytest
from scipy import optimize, stats

from tests.service import ask, post, refusal, series, warning_codes

RNG = np.random.default_rng(3)


def levels(*samples, **columns):
    sizes = list(map(len, samples))
    return {"x": np.concatenate(samples) * 1.0, "g": np.arange(len(sizes)).repeat(sizes)} | columns


def compared(*samples, columns=None, **options):
    return series("compare", levels(*samples, **columns or {}), x="x", factor="g", **options)


def successes(count, n):
    return np.arange(n) < count


def test_no_conversion_in_30_against_12_in_300_is_not_significant():
    got = compared(successes(12, 300), successes(0, 30))
    assert (got["measure"], got["value"], got["reference_value"]) == ("proportion", 0, 0.04)
    assert got["p_value"] > 0.2
    assert got["difference"]["lower"] < 0 < got["difference"]["upper"]
    assert got["ratio"]["lower"] == 0
    assert got["ratio"]["upper"] > 1


def test_nor_is_the_revenue_of_those_visitors():
    revenue = successes(12, 300) * RNG.lognormal(3, 0.5, 300)
    assert stats.ttest_ind(revenue, np.zeros(30), equal_var=False).pvalue < 0.05
    assert compared(revenue, np.zeros(30))["p_value"] > 0.2


@pytest.mark.parametrize("field", ["difference", "ratio"])
def test_the_limits_of_proportions_are_where_the_score_is_critical(field):
    def score(limit):
        def first(q):
            return q + limit if field == "difference" else q * limit

        def loss(q):
            return -stats.binom.logpmf([56, 48], [70, 80], [first(q), q]).sum()

        top = 1 - limit if field == "difference" else 1 / limit
        q = optimize.minimize_scalar(loss, bounds=(0.1, top), options={"xatol": 1e-10}).x
        p, slope = first(q), 1 if field == "difference" else limit
        variance = (p * (1 - p) / 70 + slope**2 * q * (1 - q) / 80) * 150 / 149
        return (0.8 - first(0.6)) / variance**0.5

    got = compared(successes(48, 80), successes(56, 70))[field]
    assert [score(got["lower"]), score(got["upper"])] == pytest.approx(
        [1.959964, -1.959964], rel=1e-5
    )


def test_a_limit_of_the_ratio_of_means_makes_the_scaled_reference_just_differ():
    reference, level = stats.norm.ppf(np.arange(1, 400) / 400, [[10], [12]], [[2], [3]])
    for limit in list(compared(reference, level)["ratio"].values())[1:]:
        p_value = stats.ttest_ind(level, limit * reference, equal_var=False).pvalue
        assert p_value == pytest.approx(0.05, abs=1e-4)


DRAWS = {
    "normal": lambda rng, n: rng.normal(5, 1, n),
    "zero-heavy": lambda rng, n: rng.lognormal(0, 1, n) * (rng.random(n) < 0.6),
    "binary": lambda rng, n: 1.0 * (rng.random(n) < 0.2),
    "ratings": lambda rng, n: rng.integers(1, 6, n),
}
DESIGNS = [{}, {"weights": "w"}, {"cluster": "c"}, {"paired": "id"}, {"covariate": "z"}]
DESIGNS += [{"denominator": "w"}, {"measure": "median"}, {"measure": "median", "paired": "id"}]


@pytest.mark.parametrize("design", DESIGNS, ids=lambda each: " ".join(each) or "plain")
@pytest.mark.parametrize("population", DRAWS)
def test_the_test_rejects_just_when_the_intervals_leave_out_no_change(population, design):
    rng = np.random.default_rng(len(population))
    columns = {"w": rng.lognormal(0, 0.5, 100), "c": np.arange(100) % 17, "z": rng.normal(size=100)}
    columns["id"] = np.arange(100) % 70
    samples = DRAWS[population](rng, 70), DRAWS[population](rng, 30)
    samples[1][:9] = samples[1].max()
    p_value = compared(*samples, columns=columns, **design)["p_value"]
    for alpha in (0.99 * p_value, min(1.01 * p_value, 0.9999)):
        got = compared(*samples, columns=columns, level=1 - alpha, **design)
        for field, neutral in [("difference", 0), ("ratio", 1)][: 1 + (got["reference_value"] > 0)]:
            lower, upper = got[field]["lower"], got[field]["upper"]
            is_inside = (lower is None or lower <= neutral) and (upper is None or neutral <= upper)
            assert is_inside == (got["p_value"] >= alpha), field


def test_exchanging_the_levels_turns_the_answer_round():
    samples = RNG.lognormal(size=40), RNG.lognormal(1, 1, 90)
    for options in ({}, {"measure": "quantile", "prob": 0.7}):
        there, back = compared(*samples, **options), compared(*samples, reference=1, **options)
        assert back["p_value"] == pytest.approx(there["p_value"], rel=1e-4)
        assert back["difference"]["lower"] == pytest.approx(-there["difference"]["upper"])
        assert back["ratio"]["lower"] == pytest.approx(1 / there["ratio"]["upper"])
        assert back["superiority"]["lower"] == pytest.approx(1 - there["superiority"]["upper"])


def test_deciles_superiority_and_effect_size():
    reference, level = RNG.normal(size=300).round(1), RNG.normal(0.5, 2, 200).round(1)
    got, p = compared(reference, level), np.arange(1, 10) / 10
    assert got["points"]["difference"] == pytest.approx(
        np.quantile(level, p) - np.quantile(reference, p)
    )
    wins = stats.mannwhitneyu(level, reference).statistic
    assert got["superiority"]["estimate"] == pytest.approx(wins / 60_000)
    pooled = stats.ttest_ind(level, reference).statistic * (1 / 300 + 1 / 200) ** 0.5
    assert got["effect_size"] == pytest.approx(pooled * (1 - 3 / (4 * 498 - 1)))


def test_a_quantile_with_too_few_rows_beyond_it_has_an_open_end():
    data = levels(RNG.random(2000), RNG.random(100))
    answer = ask("compare", data, x="x", factor="g", measure="quantile", prob=0.99)
    difference = answer["series"][0]["difference"]
    assert difference["lower"] < 0
    assert difference["upper"] is None
    assert "open_end" in warning_codes(answer)


def test_totals_for_each_user_equal_their_rows_in_clusters():
    user = RNG.integers(0, 60, 400)
    spend = RNG.normal(10, 1, 60)[user] + RNG.normal(size=400)
    rows = series("compare", {"x": spend, "g": user % 2, "u": user}, factor="g", cluster="u")
    totals = {"x": np.bincount(user, spend), "g": np.arange(60) % 2, "visits": np.bincount(user)}
    users = series("compare", totals, factor="g", denominator="visits")
    assert users["difference"] == pytest.approx(rows["difference"])
    assert users["ratio"] == pytest.approx(rows["ratio"])


def test_one_row_of_totals_for_each_level_is_a_proportion():
    data = {"g": [0, 1], "x": [40, 65], "visitors": [1000, 1100]}
    answer = ask("compare", data, x="x", factor="g", denominator="visitors")
    expected = compared(successes(40, 1000), successes(65, 1100))
    assert answer["series"][0]["difference"] == pytest.approx(expected["difference"])
    assert "totals_as_trials" in warning_codes(answer)


def test_a_covariate_narrows_the_interval():
    before = RNG.normal(size=400)
    samples = (before + RNG.normal(0, 0.3, 400)).reshape(2, 200)
    plain, adjusted = (
        compared(*samples, columns={"z": before}, **options)["difference"]
        for options in ({}, {"covariate": "z"})
    )
    assert adjusted["upper"] - adjusted["lower"] < 0.4 * (plain["upper"] - plain["lower"])


def test_a_level_with_one_cluster_has_no_test():
    clusters = {"c": np.append(np.arange(50) % 10, [99] * 20)}
    for options in ({}, {"measure": "median"}):
        got = compared(RNG.random(50), RNG.random(20), columns=clusters, cluster="c", **options)
        assert (got["p_value"], got["difference"]["lower"], got["reason"]) == (None, None, None)


def test_rows_with_no_partner_are_left_out_and_repeated_ones_are_a_reason():
    data = levels([1, 2, 4, 9], [2, 4, 5], id=[1, 2, 3, 4, 3, 1, 2])
    answer = ask("compare", data, x="x", factor="g", paired="id")
    (got,) = answer["series"]
    assert (got["n"], got["reference_n"], got["difference"]["estimate"]) == (
        3,
        3,
        pytest.approx(4 / 3),
    )
    assert "unpaired" in warning_codes(answer)
    got = series("compare", data | {"id": [1, 1, 3, 4, 3, 1, 2]}, x="x", factor="g", paired="id")
    assert got["reason"]["code"] == "repeated_pair"


def test_the_reference_is_the_control_or_the_first_and_the_same_in_every_group():
    data = {"x": RNG.random(12), "g": ["A", "B", "Control"] * 3 + ["A", "B", "B"]}
    data["site"] = ["north"] * 9 + ["south"] * 3
    found = ask("compare", data, factor="g", by="site")["series"]
    assert [(each["label"], each["reference"]) for each in found] == [
        (label, "Control") for label in "ABAB"
    ]
    assert [each["reason"] and each["reason"]["code"] for each in found[1:3]] == [
        None,
        "no_reference",
    ]
    assert series("compare", data, factor="g", where="g!=Control")["reference"] == "A"
    assert "no row has 'Z'" in refusal("compare", data, factor="g", reference="Z")


@pytest.mark.parametrize("words", [("no", "yes"), (False, True), ("not bought", "sold")])
def test_an_outcome_in_words_is_a_proportion(words):
    outcomes = np.append(successes(5, 40), successes(20, 50))
    data = {"x": [words[int(each)] for each in outcomes], "g": [False] * 40 + [True] * 50}
    got = series("compare", data, x="x", factor="g", reference=False)
    assert (got["measure"], got["value"], got["reference_value"]) == ("proportion", 0.4, 0.125)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"measure": "median", "covariate": "z"}, "covariate"),
        ({"measure": "quantile", "prob": 0.9, "denominator": "z"}, "denominator"),
        ({"measure": "quantile"}, "prob"),
        ({"prob": 0.9}, "prob"),
        ({"paired": "z", "counts": "z"}, "paired"),
        ({"by": "g"}, "factor"),
    ],
)
def test_a_combination_with_no_sound_method_is_refused_by_name(options, named):
    assert named in refusal("compare", levels([1, 2], [3, 4], z=[1] * 4), factor="g", **options)


@pytest.mark.parametrize("transform", ["log", "log10"])
def test_the_ratio_after_a_logarithm_is_that_of_geometric_means_in_any_unit(transform):
    before, after = RNG.lognormal(0, 1, 40), RNG.lognormal(0.5, 1, 40)
    seconds, ms = (compared(k * before, k * after, transform=transform) for k in (1, 1000))
    assert seconds["ratio"]["estimate"] == pytest.approx(stats.gmean(after) / stats.gmean(before))
    assert seconds["ratio"] == pytest.approx(ms["ratio"])


def test_dates_have_a_difference_and_no_ratio():
    data = {"x": [f"2026-03-{day:02}" for day in (1, 2, 3, 11, 12, 13)], "g": list("aaabbb")}
    got = series("compare", data, x="x", factor="g")
    assert (got["difference"]["estimate"], got["ratio"]["estimate"]) == (10, None)
    assert "2026-03-12,2026-03-02" in post("compare", data, x="x", factor="g", format="csv").text


def test_a_reference_that_is_no_level_is_refused_with_the_levels():
    data = {"x": [1, 2, 3, 4], "d": ["2026-01-05", "2026-01-06", "2026-02-05", "2026-02-06"]}
    assert "'2026-02-01'" in refusal("compare", data, x="x", factor="d:1mo", reference="2026-02")
