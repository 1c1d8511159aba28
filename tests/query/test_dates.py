"""Buckets, calendar bins, and ISO text in options and in CSV."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.service import ask, post, refusal, series, store


def instants(start, periods, step):
    return pd.date_range(start, periods=periods, freq=step).strftime("%Y-%m-%dT%H:%M:%SZ").tolist()


def sizes(column, by, **options):
    answer = ask("describe", {"x": [1] * len(column), "k": column}, x="x", by=by, **options)
    return {each["group"]["k"]: each["n"] for each in answer["series"]}


def test_the_day_that_summer_time_starts_has_23_hours():
    got = sizes(instants("2026-03-27T23:00", 71, "h"), "k:1d", timezone="Europe/Berlin")
    assert got == {"2026-03-28": 24, "2026-03-29": 23, "2026-03-30": 24}


def test_the_hour_that_repeats_is_two_buckets():
    got = sizes(instants("2026-10-25T00:00", 6, "30min"), "k:1h", timezone="Europe/Berlin")
    hours = ["02:00:00+02:00", "02:00:00+01:00", "03:00:00+01:00"]
    assert list(got.items()) == [(f"2026-10-25T{hour}", 2) for hour in hours]


@pytest.mark.parametrize(
    ("zone", "start", "expected"),
    [
        ("America/Sao_Paulo", "2018-11-03T03:00", {"2018-11-03": 24, "2018-11-04": 23}),
        ("America/Havana", "2026-10-31T04:00", {"2026-10-31": 24, "2026-11-01": 25}),
    ],
)
def test_a_day_is_one_bucket_where_the_clocks_change_at_midnight(zone, start, expected):
    assert sizes(instants(start, sum(expected.values()), "h"), "k:1d", timezone=zone) == expected


@pytest.mark.parametrize(
    ("column", "by", "keys"),
    [
        (
            ["2026-03-01T14:04:59Z", "2026-03-01T14:05:00Z"],
            "k:5m",
            ["2026-03-01T14:00:00Z", "2026-03-01T14:05:00Z"],
        ),
        (["2026-03-01 14:04:59"], "k:1h", ["2026-03-01T14:00:00"]),
        (["2026-03-01", "2026-03-02", None], "k:1w", ["2026-02-23", "2026-03-02", None]),
        (["1969-12-31", "2026-05-02"], "k:1q", ["1969-10-01", "2026-04-01"]),
        (["9999-12-31", "0001-01-01"], "k:1d", ["0001-01-01", "9999-12-31"]),
        ([1e300, 1.5], "k:1e-300", ["1.5", "1e+300"]),
        (["08:10", "09:59"], "k:1h", ["08:00:00", "09:00:00"]),
        ([250, -1, 200], "k:100", ["-100", "200"]),
        ([0.3, 0.7, 0.29], "k:0.1", ["0.2", "0.3", "0.7"]),
        ([17, 18, 65, None], "k@18,65", ["..18", "18..65", "65..", None]),
        (["2026-03-01T14:00Z"], "k@2026-03-01T14:00Z", ["2026-03-01T14:00Z.."]),
        (["02/15/2023", "12/31/2022"], "k", ["12/31/2022", "02/15/2023"]),
        (["$1,200.50", "$300.25"], "k", ["$300.25", "$1,200.50"]),
    ],
)
def test_keys_come_in_order_of_value(column, by, keys):
    assert list(sizes(column, by)) == keys


@pytest.mark.parametrize(
    ("by", "advice"),
    [
        ("day:5", "Give a period"),
        ("day:1h", "a day or more"),
        ("x:1h", "positive width"),
        ("g:2", "holds labels"),
        ("x@5,1", "ascending"),
        (["x:1", "x:2"], "only one way"),
    ],
)
def test_buckets_that_do_not_suit_the_column_are_refused(by, advice):
    data = {"x": [1], "day": ["2026-03-01"], "g": ["a"]}
    assert advice in refusal("describe", data, x="x", by=by)


def test_too_many_distinct_times_point_to_buckets(configure):
    configure(max_groups=50)
    data = {"x": [1] * 1000, "k": instants("2026-03-01", 1000, "s")}
    assert "by=ts:1h" in refusal("describe", data, x="x", by="k")
    assert len(sizes(data["k"], "k", where="k<2026-03-01T00:00:50Z")) == 50


@pytest.mark.parametrize("spread", [False, True])
def test_a_hundred_rows_a_month_give_calendar_bins_of_equal_count(spread):
    months = pd.date_range("2020-01-01", periods=48, freq="MS").repeat(100)
    days = months + pd.to_timedelta(np.arange(4800) % 28 * spread, "D")
    got = series("histogram", days.strftime("%Y-%m-%d").tolist())
    assert (got["period"], got["points"]["count"]) == ("3mo", [300] * 16)


def test_weekly_data_is_not_cut_into_months_of_four_weeks_and_five():
    weeks = pd.date_range("2024-01-01", periods=52, freq="7D").repeat(40)
    assert (
        len(set(series("histogram", weeks.strftime("%Y-%m-%d").tolist())["points"]["count"][1:-1]))
        == 1
    )


def test_a_width_and_a_range_may_be_calendar_text():
    view = {"range": ["2026-03-28", "2026-03-30"], "timezone": "Europe/Berlin"}
    got = series("histogram", instants("2026-03-27", 120, "h"), width="1d", **view)
    assert (got["below"], got["points"]["count"], got["above"]) == (23, [24, 23], 50)
    assert "dates and times" in refusal("histogram", [1, 2], width="1d")


DAYS = pd.date_range("2024-01-01", periods=730).strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("ecdf", "at"),
        ("ecdf", "range"),
        ("kde", "bounds"),
        ("violin", "range"),
        ("risk", "at"),
        ("histogram", "edges"),
    ],
)
def test_iso_text_is_taken_for_any_position(name, option):
    expected = ask(name, DAYS, **{option: [19723, 20453]})
    assert ask(name, DAYS, **{option: ["2024-01-01", "2025-12-31"]}) == expected
    assert (
        post(name, ("x\n" + "\n".join(DAYS)).encode(), **{option: "2024-01-01,2025-12-31"}).json()[
            "series"
        ]
        == expected["series"]
    )


def test_a_position_in_the_wrong_unit_is_refused():
    assert "counts days" in refusal("ecdf", DAYS, at=[2025])
    assert "counts seconds" in refusal(
        "histogram", instants("2026-03-01", 9, "h"), range=[20513, 20514]
    )
    assert "holds numbers" in refusal("ecdf", [1, 2], at=["2026-03-01"])


def test_csv_writes_positions_on_dates_as_iso_text():
    def first_row(name, data, **options):
        return pd.read_csv(io.StringIO(post(name, data, format="csv", **options).text)).iloc[0]

    bar = first_row("histogram", instants("2026-03-01", 48, "h"), width="6h", timezone="Asia/Tokyo")
    assert (bar.left, bar.right, bar["count"]) == (
        "2026-03-01T06:00:00+09:00",
        "2026-03-01T12:00:00+09:00",
        3,
    )
    row = first_row("describe", DAYS)
    assert (row["min"], row["median"], row["range"]) == ("2024-01-01", "2024-12-30T12:00:00", 729)


def test_a_heatmap_has_a_width_range_and_scale_for_each_axis():
    rng = np.random.default_rng(0)
    ms = rng.lognormal(4, 1, 3600)
    data = {"x": instants("2026-03-01", 3600, "s"), "y": ms}
    got = series("histogram2d", data, width="5m", y_scale="log", y_range=[10, 1000], bins=4)
    cells = pd.DataFrame(got["points"])
    expected = np.histogram2d(np.arange(3600), ms, [np.arange(0, 3601, 300), np.logspace(1, 3, 5)])[
        0
    ]
    assert cells["count"].tolist() == expected[expected > 0].tolist()
    assert (got["x_period"], got["outside"]) == ("5m", 3600 - expected.sum())
    assert cells.density.sum() * 300 * got["y_width"] == pytest.approx(expected.sum() / 3600)


def test_summary_entries_have_their_own_names_columns_and_filters():
    dataset = store({"a": [1, 2, 3, 4], "b": [10, 20, 30, 40]})
    entries = {
        "left": {"statistic": "describe", "x": "a", "where": {"b": {"gt": 20}}},
        "right": {"statistic": "describe", "x": "b"},
        "describe": {"where": []},
    }
    results = ask("summary", dataset=dataset, x="a", where="a<3", statistics=entries)["results"]
    assert [each["series"][0]["sum"] for each in results.values()] == [7, 30, 10]
