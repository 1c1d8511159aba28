"""Each picture holds the numbers of the answer."""

import numpy as np
import pytest

from tests.charts.reading import drawn_text, marks, panels, svg, texts
from tests.service import ask, series

rng = np.random.default_rng(19)
MINUTES = np.datetime64("2026-03-01T00:00:00") + np.arange(0, 48 * 3600, 60)
LOGS = {
    "ts": [f"{time}Z" for time in MINUTES],
    "ms": rng.lognormal(4, 0.5, len(MINUTES)),
    "path": ["/a", "/b", "/c"] * (len(MINUTES) // 3),
}
X = rng.normal(size=200)
MODEL = {"a": X, "b": rng.normal(size=200), "y": 2 * X + rng.normal(size=200)}


def test_describe_by_time_draws_a_line_for_each_percentile_and_a_panel_for_each_group():
    options = {"x": "ms", "by": ["path", "ts:1h"], "probs": [0.5, 0.99]}
    drawn, answer = panels("describe", LOGS, **options), ask("describe", LOGS, **options)
    assert [each["title"]["text"] for each in drawn] == [["path: /a"], ["path: /b"], ["path: /c"]]
    p99 = [row for row in marks(drawn[1], "line") if row["name"] == "p99"]
    expected = [each["points"]["value"][1] for each in answer["series"][48:96]]
    assert [row["value"] for row in p99] == expected
    assert [row["time"] for row in p99] == (MINUTES[::60].astype(int) * 1000).tolist()


def test_a_share_for_each_day_is_a_line_in_its_band():
    options = {"x": "ms", "by": "ts:1d", "at": [60]}
    (panel,) = panels("ecdf", LOGS, **options)
    expected = [each["points"] for each in ask("ecdf", LOGS, **options)["series"]]
    assert [[row["p"]] for row in marks(panel, "line")] == [each["p"] for each in expected]
    assert [[row["lower"]] for row in marks(panel, "area")] == [each["lower"] for each in expected]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("histogram", {"x": "ts", "by": "path", "width": "1h"}),
        ("pmf", {"x": "path", "by": "ts:1h"}),
        ("describe", {"x": "ms", "by": ["ts:1h", "path"], "chart": {"view": "counts"}}),
    ],
)
def test_counts_over_time_are_stacked(name, options):
    (panel,) = panels(name, LOGS, **options)
    spans = [(bar["bottom"], bar["top"]) for bar in marks(panel, "rect")]
    assert sorted(spans) == [(0, 20)] * 48 + [(20, 40)] * 48 + [(40, 60)] * 48


def test_a_regression_has_its_coefficients_and_its_residuals():
    fit = series("regression", MODEL, x=["a", "b"])
    (panel,) = panels("regression", MODEL, x=["a", "b"])
    limits = [(row["lower"], row["upper"]) for row in marks(panel, "rule") if row]
    assert limits == [(each["lower"], each["upper"]) for each in fit["coefficients"][1:]]
    (panel,) = panels("regression", MODEL, x=["a", "b"], chart={"view": "residuals"})
    assert [row["residual"] for row in marks(panel, "circle")] == fit["residuals"]["residual"]
    assert "Influence" in drawn_text("regression", MODEL, x="a", chart={"view": "diagnostics"})


def test_the_intervals_of_an_ab_test_fill_their_axis():
    data = {"x": ["A", "B"] * 5000, "y": (rng.random(10_000) < 0.1).astype(float)}
    (panel,) = panels("regression", data)
    low, high = panel["layer"][0]["encoding"]["x"]["scale"]["domain"]
    assert all(row["upper"] - row["lower"] > (high - low) / 4 for row in marks(panel, "rule"))


def test_prices_get_one_panel_and_no_poisson():
    prices = rng.lognormal(13, 0.4, 300).round(-3)
    picture = svg("fit", prices, family="all")
    assert "lognormal" in texts(picture, "legend-label")
    assert not any("poisson" in text or "binomial" in text for text in picture.itertext())


def test_a_binomial_fit_shows_odds_ratios_on_a_log_axis():
    data = MODEL | {"y": np.where(MODEL["y"] + rng.normal(0, 2, 200) > 0, "yes", "no").tolist()}
    fit = series("regression", data, x=["a", "b"])
    (panel,) = panels("regression", data, x=["a", "b"])
    ratios = [each["ratio"]["estimate"] for each in fit["coefficients"][1:]]
    assert [row["estimate"] for row in marks(panel, "circle")] == ratios
    assert panel["layer"][1]["encoding"]["x"]["scale"]["type"] == "log"


def test_a_mixed_model_shows_each_groups_effect_in_order():
    data = MODEL | {"g": [f"g{i % 8}" for i in range(200)], "y": MODEL["y"] + np.arange(200) % 8}
    effects = series("regression", data, x="a", random="g")["group_effects"]["effect"]
    (panel,) = panels("regression", data, x="a", random="g", chart={"view": "effects"})
    assert [row["effect"] for row in marks(panel, "circle")] == sorted(effects, reverse=True)


def test_a_point_mass_is_a_share_beside_the_curve():
    _, masses = panels("kde", np.append(np.zeros(300), rng.lognormal(3, 0.5, 200)))
    assert marks(masses, "circle") == [{"value": 0, "probability": 0.6}]


@pytest.mark.parametrize("family", ["normal", "poisson"])
def test_the_bars_behind_a_fit_are_the_shares_of_rounded_values(family):
    values = rng.poisson(6, 500)
    (panel,) = panels("fit", values, family=family)
    shares = {round(bar["x"] + 0.5): bar["pdf"] for bar in marks(panel, "rect") if bar["pdf"]}
    assert shares == pytest.approx({v: np.mean(values == v) for v in np.unique(values).tolist()})


def test_values_with_no_date_are_counted_under_a_chart_over_time():
    data = {"x": [1, 2, 3, 4, 5], "t": ["2026-01-01", "2026-01-02", "2026-01-03", None, None]}
    assert "2 values with no date are not drawn." in drawn_text("describe", data, x="x", by="t:1d")


def test_the_interval_of_a_proportion_is_in_percent_and_has_no_median():
    text = drawn_text("interval", [1] * 30 + [0] * 70)
    assert "30%" in text
    assert not any("edian" in each for each in text)


def test_a_band_that_would_fill_a_zoomed_ecdf_is_left_out_and_named():
    options = {"x": "ms", "range": [220, 400]}
    assert not marks(*panels("ecdf", LOGS, **options), "area")
    assert "band=pointwise" in " ".join(drawn_text("ecdf", LOGS, **options))
    assert marks(*panels("ecdf", LOGS, band="pointwise", **options), "area")


def test_a_coefficient_is_hollow_only_if_its_interval_holds_zero():
    data = MODEL | {"a": X * 1e4, "kind": ["p", "q"] * 100}
    options = {"x": ["a", "b", "kind"], "y": "y"}
    (panel,) = panels("regression", data, **options)
    unsure = [c["term"] for c in series("regression", data, **options)["coefficients"][1:]
              if c["p_value"] > 0.05]  # fmt: skip
    assert "a" not in unsure
    assert [row["term"] for row in marks(panel, "point")] == unsure != []
    assert "kind against p" in " ".join(drawn_text("regression", data, **options))


def test_buckets_cut_at_edges_are_named_in_words():
    picture = svg("boxplot", MODEL, x="y", by="a@-0.5,1")
    assert {"below -0.5", "-0.5 to 1", "from 1"} <= set(texts(picture, "axis-label"))
    assert "before 2026-03-02" in drawn_text("boxplot", LOGS, x="ms", by="ts@2026-03-02")
    assert "wait.." in drawn_text("boxplot", {"x": [1, 2], "g": ["wait..", "go"]}, x="x", by="g")


def test_a_filter_that_names_no_row_is_a_footnote():
    assert "has '/d'" in " ".join(drawn_text("boxplot", LOGS, x="ms", where="path!=/d"))


@pytest.mark.parametrize("name", ["describe", "interval"])
def test_a_line_over_time_breaks_where_data_is_missing_for_long(name):
    hours = np.arange(len(MINUTES)) // 60
    kept = (hours < 10) | (hours == 20) | (hours >= 30)
    data = {column: np.array(values)[kept].tolist() for column, values in LOGS.items()}
    panel = panels(name, data, x="ms", by="ts:1h")[0]
    runs = {row["time"]: row["run"] for row in marks(panel, "line")}
    assert [*runs.values()] == [0] * 10 + [1] + [2] * 18
    assert len(marks(panel, "rule")) == (1 if name == "interval" else 0)  # The lone hour's interval


def test_a_single_percentile_over_time_is_named():
    assert "p99" in " ".join(drawn_text("describe", LOGS, x="ms", by="ts:1h", probs=0.99))
