import io
from datetime import UTC, datetime

import polars as pl
import pytest

from tests.service import ask, refusal, series, warning_codes

# Each x is a power of two, so a sum says which rows passed.
LOG = b"""x,status,tier,ok,ts,id
1,200,paid,True,2026-03-01T00:00:00Z,007
2,404,test,False,2026-03-01T23:30:00Z,7
4,500,,True,2026-03-02T10:00:00Z,9007199254740992
8,,paid,False,,9007199254740993
16,503,free,,2026-03-03T00:00:00Z,12
"""


def passed(where, data=LOG, **options):
    options |= {
        "where": pl.Series([where]).struct.json_encode()[0] if isinstance(where, dict) else where
    }
    return series("describe", data, x="x", **options)["sum"] or 0


@pytest.mark.parametrize(
    ("where", "total"),
    [
        ("status>=500", 20),
        (["status>=500", "status<503"], 4),
        ("status != 200", 30),
        (["tier!=test", "tier!=paid"], 20),
        ("tier!=", 27),
        ("status=", 8),
        ("status=5e2", 4),
        ("ok=true", 5),
        ("ok!=TRUE", 26),
        ("ts=2026-03-02T11:00+01:00", 4),
        ("ts=2026-03-02T11:00 01:00", 4),
        ("ts>=2026-03-02", 20),
        ("ts<2026-04", 23),
        ("id=007", 1),
        ("id=7", 2),
        ("id=9007199254740993", 8),
        ({"status": {"gte": 404, "lt": 503}}, 6),
        ({"tier": {"not": ["test", None]}}, 25),
        ({"tier": []}, 0),
        ({"tier": {"not": []}}, 31),
        ({"ok": True}, 5),
    ],
)
def test_a_value_is_compared_as_its_columns_type(where, total):
    assert passed(where) == total


def test_a_number_finds_a_padded_cell_that_has_no_other_spelling():
    assert passed("month=7", b"x,month\n1,07\n2,08\n4,11\n") == 1


def test_text_with_no_offset_is_in_the_time_zone_and_wall_clock_data_is_not_shifted():
    assert passed("ts>=2026-03-02", timezone="Europe/Berlin") == 22
    local = LOG.replace(b"Z,", b",")
    assert passed("ts>=2026-03-02", local, timezone="Europe/Berlin") == 20
    assert passed("ts>=2026-03-01T23:00Z", local, timezone="Europe/Berlin") == 20


def test_iso_text_matches_a_parquet_timestamp():
    file = io.BytesIO()
    moments = [datetime(2026, 3, 1, hour, 0, 0, 123_000, tzinfo=UTC) for hour in (13, 14)]
    pl.DataFrame({"x": [1, 2], "ts": moments}).write_parquet(file)
    assert passed("ts=2026-03-01T14:00:00.123Z", file.getvalue()) == 2


def test_times_of_day_are_compared_as_times():
    assert passed("at>=9:30", b"x,at\n1,08:00\n2,09:30\n4,14:00\n") == 6


def test_a_column_whose_name_holds_a_sign_is_found_first():
    data = {"x": [1, 2], "a": [9, 1], "a>b": [3, 4], "ok!": ["y", "n"], "t:1h": ["p", "q"]}
    assert (passed("a>b=4", data), passed("a>b<4", data), passed("ok!=y", data)) == (2, 1, 1)
    assert ask("describe", data, x="x", by="t:1h")["series"][0]["group"] == {"t:1h": "p"}


@pytest.mark.parametrize(
    ("where", "message"),
    [
        (["tier=Paid", "tier=free"], "No row of column 'tier' has 'Paid' (the nearest is 'paid')."),
        ("status!=502", "No row of column 'status' has '502' (the nearest is '503')."),
    ],
)
def test_a_listed_value_that_no_row_has_is_named_with_the_nearest(where, message):
    (warning,) = ask("histogram", LOG, x="x", where=where)["warnings"]
    assert (warning["code"], warning["message"]) == ("absent_value", message)


def test_values_that_rows_have_bring_no_warning():
    where = ["tier=paid", "status=200", "ok=true", "id=007", "ts=2026-03-01"]
    assert not warning_codes(ask("histogram", LOG, x="x", where=where))


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"where": "status>many"}, "It holds numbers"),
        ({"where": "ts>yesterday"}, "It holds dates"),
        ({"where": "ts>2026"}, "counts seconds since 1970"),
        ({"where": "status"}, "column=value"),
        ({"where": "statsu>1"}, "Did you mean 'status'?"),
        ({"where": '{"status": {"above": 1}}'}, "where"),
        ({"timezone": "../../etc/passwd"}, "IANA"),
        ({"timezone": "Europe/Atlantis"}, "IANA"),
    ],
)
def test_a_condition_that_cannot_be_read_is_refused(options, advice):
    assert advice in refusal("describe", LOG, x="x", **options)


def test_a_cell_that_cannot_be_compared_is_refused_if_it_decides_a_row():
    data = b"x,ms,g\n1,10,a\n2,oops,b\n4,30,a\n8,40,a\n16,50,a\n"
    assert "Column 'ms', row 2" in refusal("describe", data, x="x", where="ms>5")
    assert passed("ms>5", data, invalid="drop") == passed(["ms>5", "g=a"], data) == 29


def test_dropping_is_not_offered_when_it_would_drop_every_row():
    assert "invalid=drop" not in refusal("describe", LOG, x="tier")
    assert "invalid=drop" not in refusal("describe", [0, -1], transform="log")


@pytest.mark.parametrize(
    ("where", "bounds"),
    [
        ("ts=2026-03-01", ">=2026-03-01 with <2026-03-02"),
        ("ts<=2026-12", ">=2026-12 with <2027-01"),
        ("ts>2026-02", ">=2026-02 with <2026-03"),
        ("ts<2026-03-02", None),
        ("day<=2026-03-01", None),
        ("midnight=2026-03-01", None),
    ],
)
def test_a_day_or_month_that_stands_for_its_start_is_pointed_out(where, bounds):
    data = {"x": [1, 2], "ts": ["2026-03-01T00:00Z", "2026-03-01T09:00Z"]}
    data |= {"day": ["2026-03-01"] * 2, "midnight": ["2026-03-01T00:00Z", "2026-03-02T00:00Z"]}
    warnings = ask("pmf", data, x="x", where=where)["warnings"]
    found = [each["message"] for each in warnings if each["code"] == "start_of_period"]
    assert [message.rpartition(" is ")[2] for message in found] == [f"{bounds}."] * bool(bounds)


def test_a_year_is_not_matched_as_a_count_of_seconds():
    assert "write one as" in refusal("pmf", LOG, x="x", where="ts=2026")


@pytest.mark.parametrize("condition", [{"in": [1]}, {"ge": 1}, {"gte": None}])
def test_an_unknown_condition_is_refused_with_the_known_ones(condition):
    assert "gt, gte" in refusal("pmf", {"x": [1]}, where={"x": condition})
