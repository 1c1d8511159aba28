import csv
import io

import pytest

from ogive.statistics.registry import STATISTICS
from tests.service import ask, client, post, refusal

DATA = {"x": [1, 2, 4, 3e-5, 7, 9, 12, 20], "y": [2, 3, 5, 1, 9, 9, 14, 19], "g": list("aaaabbbb")}


def rows(statistic, data=None, **options):
    response = post(statistic, data, format="csv", **options)
    assert response.headers["content-type"].startswith("text/csv"), response.text
    return list(csv.DictReader(io.StringIO(response.text, newline="")))


def same_cell(text, value):
    if value is None or isinstance(value, str):
        return text == (value or "")
    return float(text) == value


@pytest.mark.parametrize("name", STATISTICS)
def test_records_and_csv_hold_the_very_points_of_the_json_answer(name):
    example = STATISTICS[name].example
    expected = [
        dict(zip(series["points"], point, strict=True))
        for series in ask(name, **example)["series"]
        for point in zip(*series["points"].values(), strict=True)
    ]
    as_records = post(name, format="records", **example).json()["series"]
    assert [point for series in as_records for point in series["points"]] == expected
    for row, point in zip(rows(name, table="points", **example), expected, strict=True):
        assert all(same_cell(row[field], value) for field, value in point.items())


@pytest.mark.parametrize("name", STATISTICS)
def test_the_series_table_has_a_row_for_each_series(name):
    example = STATISTICS[name].example
    expected = [str(series["n"]) for series in ask(name, **example)["series"]]
    assert [row["n"] for row in rows(name, table="series", **example)] == expected


def test_describe_defaults_to_its_series_with_the_groups_columns():
    got = [(row["column"], row["g"], float(row["min"])) for row in rows("describe", DATA, by="g")]
    assert got == [("x", "a", 3e-5), ("x", "b", 7), ("y", "a", 1), ("y", "b", 9)]


def test_a_named_part_is_a_table():
    got = rows("regression", DATA, by="g", table="coefficients")
    expected = ask("regression", DATA, by="g")["series"]
    assert [(row["g"], float(row["estimate"])) for row in got] == [
        (series["group"]["g"], term["estimate"])
        for series in expected
        for term in series["coefficients"]
    ]
    assert "'coefficients'" in refusal("regression", DATA, format="csv", table="coefficient")
    assert "format=csv" in refusal("regression", DATA, table="coefficients")


def test_nested_fields_get_dotted_names_and_families_tell_rows_apart():
    assert {"ks.p_value", "parameters.mu"} < set(rows("fit", DATA, x="x", table="series")[0])
    assert {row["family"] for row in rows("fit", DATA, x="x")} == {"normal", "lognormal"}


def test_a_series_that_cannot_be_computed_gives_its_reason():
    data = {"x": [1, 1, 1, 2], "g": list("aabb")}
    assert [bool(row["reason"]) for row in rows("kde", data, by="g", table="series")] == [
        True,
        False,
    ]


def test_a_label_that_begins_like_a_formula_stays_text():
    labels = ["=1+1", "+A1", "@SUM(A1)", "-2+3", "-5", "plain"]
    got = rows("describe", {"x": [-1] * 6, "=g": labels}, by="=g")
    assert {row["'=g"] for row in got} == {"'=1+1", "'+A1", "'@SUM(A1)", "'-2+3", "-5", "plain"}
    assert float(got[0]["mean"]) == -1
    assert rows("pmf", ["=x", "=x"])[0]["value"] == "'=x"


def test_a_grouping_column_may_share_a_fields_name():
    (row,) = rows("pmf", {"x": [5], "count": ["many"]}, x="x", by="count")
    assert (row["group.count"], row["count"]) == ("many", "1")


def test_a_summary_is_one_table_that_names_its_statistics():
    got = rows("summary", DATA, x="x", statistics=["describe", "ecdf"])
    assert [row["statistic"] for row in got] == ["describe"] + ["ecdf"] * 8


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("text/csv", "text/csv"),
        ("*/*, text/csv", "text/csv"),
        ("text/csv;q=0.5, application/json", "application/json"),
        ("text/csv;q=0.5, */*", "application/json"),
        ("text/html,application/xml;q=0.9,image/webp,*/*;q=0.8", "application/json"),
        ("application/vnd.ogive.records+json", "application/vnd.ogive.records+json"),
    ],
)
def test_accept_chooses_the_format_unless_format_does(accept, expected):
    def media_type(**options):
        response = client.post(
            "/v1/ecdf", json={"data": [1], **options}, headers={"accept": accept}
        )
        return response.headers["content-type"].partition(";")[0]

    assert (media_type(), media_type(format="json")) == (expected, "application/json")


def test_csv_holds_the_quantiles_and_draws_asked_for():
    assert float(rows("describe", list(range(101)), probs=[0.99])[0]["quantile.0.99"]) == 99
    request = {"family": "poisson", "parameters": {"lambda": 3}, "draws": 4}
    drawn = [float(row["draw"]) for row in rows("distribution", table="draws", **request)]
    assert drawn == ask("distribution", **request)["series"][0]["draws"]


def test_an_answer_with_no_points_gives_the_table_that_it_has():
    terms = [row["term"] for row in rows("regression", DATA, x=["x", "g"], y="y")]
    assert terms == ["intercept", "x", "g[b]"]
    assert [row["probability"] for row in rows("kde", [0, 1, 1, 1] * 10)] == ["0.25", "0.75"]
