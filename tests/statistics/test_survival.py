import numpy as np
import pytest

from tests.service import ask, refusal, series, warning_codes

RNG = np.random.default_rng(4)


def test_a_row_censored_at_a_time_is_at_risk_at_that_time():
    got = series("survival", {"x": [1, 2, 2, 3, 4], "e": [1, 1, 0, 1, 0]}, event="e")
    assert got["points"]["x"] == [0, 1, 2, 3, 4]
    assert got["points"]["survival"] == pytest.approx([1, 0.8, 0.6, 0.3, 0.3])
    assert got["points"]["at_risk"] == [5, 5, 4, 2, 1]
    assert (got["events"], got["median"]["estimate"]) == (3, 3)


@pytest.mark.parametrize("w", [[5, 5, 1, 5, 1], [4, 2, 1, 3, 7]])
def test_whole_weights_give_the_curve_of_repeated_rows(w):
    data = {"x": [1, 2, 2, 3, 4], "e": [1, 1, 0, 1, 0]}
    weighted = series("survival", data | {"w": w}, event="e", weights="w")
    repeated = series("survival", {name: np.repeat(v, w) for name, v in data.items()}, event="e")
    assert weighted["points"]["survival"] == pytest.approx(repeated["points"]["survival"])


def test_with_nothing_censored_the_median_is_the_usual_one():
    x = RNG.exponential(size=40)
    got = series("survival", {"x": x, "e": [True] * 40}, event="e")
    assert got["median"]["estimate"] == pytest.approx(np.median(x))
    assert (got["points"]["survival"][-1], got["points"]["lower"][-1]) == (0, 0)
    assert 0 < got["points"]["upper"][-1] < 0.15


def test_with_no_events_the_band_is_the_binomial_one_and_there_is_no_median():
    answer = ask("survival", {"x": [12] * 50, "e": ["no"] * 50}, event="e", at=[6, 13])
    (got,) = answer["series"]
    assert got["points"]["lower"] == [pytest.approx(0.025 ** (1 / 50)), None]
    assert got["median"] == {"estimate": None, "lower": None, "upper": None}
    assert warning_codes(answer) == {"median_not_reached", "beyond_follow_up"}


def test_thinned_steps_stay_near_the_whole_curve():
    data = {"x": RNG.exponential(size=5000), "e": RNG.random(5000) < 0.7}
    whole, few = (series("survival", data, event="e", max_points=n)["points"] for n in (6000, 512))
    steps = np.take(few["survival"], np.searchsorted(few["x"], whole["x"], "right") - 1)
    assert np.abs(steps - whole["survival"]).max() < 0.003


def test_a_coding_that_does_not_say_which_is_the_event_is_refused():
    for codes in ([1, 2, 2], ["churned", "retained", "retained"]):
        assert "positive" in refusal("survival", {"x": [1, 2, 3], "e": codes}, event="e")
    got = series("survival", {"x": [1, 2, 3], "e": ["active", "churned", "active"]}, event="e")
    assert (got["positive"], got["events"]) == ("churned", 1)


def test_negative_times_and_dates_are_refused():
    assert "row 2" in refusal("survival", {"x": [1, -2], "e": [1, 1]}, event="e")
    assert "dates" in refusal("survival", b"x,e\n2026-01-02,1\n2026-02-03,0\n", event="e")
