"""Ticks, labels and the choice of scale."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from ogive.charts.text import shortened_labels
from ogive.charts.ticks import Clock, linear_ticks, log_ticks, time_ticks
from tests.charts.reading import axis, drawn_text, marks, panels, svg, texts

rng = np.random.default_rng(19)
LATENCY = np.append(rng.lognormal(4, 0.5, 400), 30_000)


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (0, 2e9, "0 500M 1B 1.5B 2B"),
        (0, 0.2, "0 0.05 0.10 0.15 0.20"),
        (-4e4, 4e4, "−40,000 −20,000 0 20,000 40,000"),
        (0, 4e-7, "0 1e−7 2e−7 3e−7 4e−7"),
        (1e6, 1e6 + 2, "1,000,000.0 1,000,000.5 1,000,001.0 1,000,001.5 1,000,002.0"),
    ],
)
def test_numbers_are_short_and_all_differ(low, high, labels):
    assert " ".join(linear_ticks(low, high * (1 + 1e-12), 4, False, False).values()) == labels


def test_every_label_is_the_value_of_its_tick():
    factors = {"k": "e3", "M": "e6", "B": "e9", "T": "e12", "−": "-", ",": ""}
    for _ in range(300):
        low = 10 ** rng.uniform(-12, 18)
        high = low * (1 + 10 ** rng.uniform(-6, 9))
        for ticks in (linear_ticks(-low, high, 6, False, False), log_ticks(low, high, 6)):
            assert 2 <= len(ticks) <= 12
            assert [float(t.translate(str.maketrans(factors))) for t in ticks.values()] == [*ticks]


def test_time_ticks_follow_the_clocks_of_the_zone():
    start = datetime(2026, 3, 28, 23, tzinfo=UTC).timestamp()
    ticks = time_ticks(start, start + 3 * 3600, 3, Clock(1, ZoneInfo("Europe/Berlin")))
    assert [*ticks.values()] == ["00:00\n29 Mar 2026", "01:00", "03:00", "04:00"]
    assert np.diff([*ticks]).tolist() == [3600] * 3


@pytest.mark.parametrize(("offset", "first"), [("Z", "21:00"), ("", "12:00")])
def test_a_time_zone_shifts_instants_but_not_wall_clock_times(offset, first):
    times = [f"2026-03-01T{hour}:00:00{offset}" for hour in range(12, 19)]
    picture = svg("ecdf", {"t": times}, x="t", timezone="Asia/Tokyo")
    assert texts(picture, "axis-label", "Horizontal")[0].startswith(first)


@pytest.mark.parametrize("name", ["histogram", "kde", "ecdf", "boxplot"])
def test_years_have_whole_ticks(name):
    labels = texts(svg(name, [2006, 2007, 2008] * 9), "axis-label", "Horizontal")
    assert "2007" in labels
    assert all(label.isdecimal() for label in labels)


def test_long_labels_stay_distinct_and_keep_what_differs():
    labels = [f"{'Department of ' * 9}{name}{' and others' * 9}" for name in ("Law", "Art", "Arts")]
    shown = shortened_labels(labels, 200)
    assert all(len(text) <= 32 for text in shown.values())
    assert "Law" in shown[labels[0]]
    assert "ts and" in shown[labels[2]]
    assert len(set(shown.values())) == 3


def test_every_bar_is_named():
    names = [f"Country {i}" for i in range(45)]
    assert set(names) <= set(texts(svg("pmf", names), "axis-label"))


@pytest.mark.parametrize("name", ["histogram", "kde", "violin", "ecdf", "boxplot"])
def test_one_timeout_gives_a_log_axis_unless_the_scale_is_chosen(name):
    assert axis(svg(name, LATENCY))[0] == "log"
    assert axis(svg(name, LATENCY, scale="linear"))[0] == "linear"
    assert axis(svg(name, LATENCY[:-1]))[0] == "linear"


@pytest.mark.parametrize("name", ["smooth", "histogram2d"])
def test_one_timeout_gives_a_log_axis_to_y_alone(name):
    picture = svg(name, {"x": np.arange(401), "y": LATENCY})
    assert (axis(picture)[0], axis(picture, "Vertical")[0]) == ("linear", "log")


def test_a_long_tail_with_zeros_is_zoomed_and_says_what_is_out_of_view():
    values = np.append(LATENCY, [0, 0])
    (panel,) = panels("histogram", values)
    bars = marks(panel, "rect")
    beyond = np.count_nonzero(values > max(bar["right"] for bar in bars))
    assert max(bar["top"] for bar in bars) < len(values) / 3
    assert sum(bar["top"] for bar in bars) == len(values) - beyond
    text = " ".join(drawn_text("histogram", values))
    assert f"{beyond} above" in text
    assert "from 0 to 30,000" in text


def test_a_zoomed_ecdf_fills_its_panel():
    (panel,) = panels("ecdf", LATENCY, range=[120, 300])
    low, high = panel["layer"][-1]["encoding"]["y"]["scale"]["domain"]
    assert 0.9 < low < np.mean(LATENCY <= 120) < high < 1.01


def test_large_numbers_that_are_not_years_keep_their_fractions():
    labels = texts(svg("ecdf", np.linspace(100_000, 100_001, 90)), "axis-label", "Horizontal")
    assert "100,000.4" in labels


def test_one_axis_groups_its_digits_in_one_way():
    assert [*log_ticks(90, 20_000, 1).values()] == ["100", "1,000", "10,000"]


def test_a_zoom_past_a_far_code_ends_where_the_other_values_do():
    text = " ".join(drawn_text("histogram", [*range(18, 80)] * 5 + [-999] * 4))
    assert "range=18,79:" in text
