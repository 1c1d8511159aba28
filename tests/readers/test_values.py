from datetime import UTC, date, datetime

import polars as pl
import pytest

from ogive.data.labels import encode_labels
from tests.readers.reading import contents, labels, read, values, why_refused
from tests.service import ask, refusal, series, warning_codes


def table_of(cells, delimiter=","):
    return f"k{delimiter}v\n" + "".join(f'a{delimiter}"{cell}"\n' for cell in cells)


def column_of(cells, delimiter=",", **options):
    return read(table_of(cells, delimiter), **options).column("v")


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["1,5", "2", "-0,25", "1,5e3"], [1.5, 2, -0.25, 1500], None),
        (["1,234.5", "2,000", "1,234,567"], [1234.5, 2000, 1234567], None),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7], None),
        (["1.234.567", "2.000"], [1234567, 2000], None),
        (["1 234,5", "2\xa0000", "3\u202f000"], [1234.5, 2000, 3000], None),
        (["1'234.5", "2’000"], [1234.5, 2000], None),
        (["12,34,567", "1,000"], [1234567, 1000], None),
        (["1,234", "2,500", "987"], [1234, 2500, 987], None),
        (["0,123", "2,500"], [0.123, 2.5], None),
        (["$5", "-$1,200.50", "$-2", "($3)", "$(4)", "6"], [5, -1200.5, -2, -3, -4, 6], "$"),
        (["5,50 €", "−2 €", "(3 €)"], [5.5, -2, -3], "€"),
        (["5,5 EUR", "1,5e1 EUR"], [5.5, 15], "EUR"),
        (["CHF 5", "CHF 1'000.50"], [5, 1000.5], "CHF"),
        (["12.5%", "7 %", "3"], [12.5, 7, 3], "%"),
        (["(1,200.5)", "−3", "4-", "+5", " 6 "], [-1200.5, -3, -4, 5, 6], None),
        (["1", "NA", "n/a", "NULL", "#N/A", " - ", "..", "?", "—", "NaN"], [1] + [None] * 9, None),
        (["1", "2", "3", "4", "<5", "1 2", "5)", "#DIV/0!"], [1, 2, 3, 4, *"????"], None),
        (["1.5", "2.5", "3,5"], [1.5, 2.5, "?"], None),
        (["1,5", "2,5", "3.5"], [1.5, 2.5, "?"], None),
        (["TRUE", "false", "NA"], [1, 0, None], None),
    ],
)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_numbers_are_read_however_they_are_written(cells, expected, unit, delimiter):
    column = column_of(cells, delimiter)
    assert (values(column), column.numbers.unit) == (expected, unit)


def test_a_column_is_judged_on_all_its_rows():
    assert values(column_of(["1,234"] * 500 + ["2,5"]))[0] == 1.234
    assert values(column_of(["1,234"] * 500 + ["1,234,567"]))[0] == 1234
    assert values(column_of(["1.234"] * 500 + ["2,5"], ";"))[0] == 1234
    assert values(column_of(["1.234"] * 500 + ["2,5"], ","))[0] == 1234
    assert column_of(["1"] * 500 + ["$2"]).numbers.unit == "$"


@pytest.mark.parametrize(
    ("cells", "delimiter"),
    [
        (["1,234", "2,500"], ","),
        (["1,234", "2,500"], ";"),
        (["1.234", "2.500"], ";"),
        (["1.234", "2.500", "987"], "\t"),
        (["1,234", "2,500", "7", "5000"], ";"),
    ],
)
def test_a_column_that_reads_two_ways_is_refused_until_decimal_is_sent(cells, delimiter):
    assert "decimal=" in why_refused(table_of(cells, delimiter))
    mark = cells[0][1]
    assert values(column_of(cells, delimiter, decimal=mark))[0] == 1.234
    assert values(column_of(cells, delimiter, decimal={",": ".", ".": ","}[mark]))[0] == 1234


def test_the_rest_of_the_file_settles_a_column_that_reads_two_ways():
    assert contents("a;b\n1,234;0,5\n2,500;1\n")["a"] == [1.234, 2.5]
    assert contents("a;b\n1,234;0.5\n2,500;1\n")["a"] == [1234, 2500]
    assert contents("a\tb\n1.234\t0,5\n2.500\t1\n")["a"] == [1234, 2500]
    assert contents("a\tb\n1.234\t5\n2.500\t1\n")["a"] == [1.234, 2.5]


@pytest.mark.parametrize("cells", [["$5", "€6"], ["$5", "US$6"], ["5%", "$6"]])
def test_mixed_units_are_refused(cells):
    assert "mixes" in why_refused(table_of(cells))


def test_na_adds_spellings_of_missing_and_matches_numbers_by_value():
    assert values(column_of(["1", "-99.0", "lost", "2"], na=["-99", "lost"])) == [1, None, None, 2]
    assert series("describe", [1, -99, 3], na=-99)["mean"] == 2


def test_a_grouping_key_keeps_its_text():
    text = b"k,v\n007,1\n7,2\nNA,3\n,4\n NA ,5\n"
    found = ask("describe", text, x="v", by="k", keep_na=True)["series"]
    assert {s["group"]["k"]: s["sum"] for s in found} == {"007": 1, "7": 2, "NA": 8, None: 4}


@pytest.mark.parametrize(
    "others", ["male female", "M F", "YES NO", "MALE FEMALE", "None Na", "1 2"]
)
@pytest.mark.parametrize("missing", ["NA", " NA ", "N/A", "null", "NaN"])
def test_na_is_missing_among_labels(others, missing):
    assert labels(column_of([*others.split(), missing])) == [*others.split(), None]


@pytest.mark.parametrize("others", ["DE ZA", "EU", "EMEA APAC Other", "US GB Unknown"])
def test_na_is_a_label_among_the_codes_of_countries_and_regions(others):
    assert labels(column_of([*others.split(), "NA", "N/A"])) == [*others.split(), "NA", None]


def test_an_unknown_option_is_not_taken_for_one_that_only_shares_letters():
    assert "Did you mean" not in refusal("describe", [1, 2], event="a")


@pytest.mark.parametrize(
    ("cells", "names", "codes"),
    [
        (["b", "10", "9", None, " ", "a"], ["9", "10", "a", "b"], [3, 1, 0, 4, 4, 2]),
        (["é", "e\u0301"], ["é"], [0, 0]),
        ([5, -1, None, 5], ["-1", "5"], [1, 0, 2, 1]),
        ([2**62 + 1, 2**62, 0], ["0", str(2**62), str(2**62 + 1)], [2, 1, 0]),
        ([2.0, 0.5, float("nan"), -0.0, 0.0], ["0", "0.5", "2"], [2, 1, 3, 0, 0]),
        ([True, False], ["false", "true"], [1, 0]),
        (["a"] * 9001 + ["b", "a"], ["a", "b"], [0] * 9001 + [1, 0]),
        ([None], [], [0]),
        ([float("nan")], [], [0]),
        ([], [], []),
    ],
)
def test_labels_are_ordered_by_value_then_text_with_blanks_last(cells, names, codes):
    found = encode_labels(pl.Series(cells))
    assert (found.names, found.codes.tolist()) == (names, codes)


def test_without_x_a_column_with_stray_words_or_two_readings_is_named_in_a_warning():
    answer = ask("describe", b'a,b,c\n1,1,"1,234"\n2,late,"2,500"\n2,3,"3,000"\n')
    assert [each["column"] for each in answer["series"]] == ["a"]
    assert {"mostly_numeric", "ambiguous_column"} <= warning_codes(answer)
    assert "decimal=" in refusal("describe", b'k,c\na,"1,234"\nb,"2,500"\n')


DAY = (date(2024, 1, 31) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    "written",
    [
        *["2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024", "1/31/24"],
        *["31 Jan 2024", "31-JAN-24", "January 31, 2024", "31st January 2024", "2024-Jan-31"],
    ],
)
def test_a_date_counts_days_since_1970(written):
    column = column_of([written, "NA", written, "soon"])
    assert (column.kind, column.numbers.unit) == ("date", "days since 1970-01-01")
    assert values(column) == [DAY, None, DAY, "?"]


@pytest.mark.parametrize("written", ["2024-01", "Jan 2024", "01/2024"])
def test_a_month_is_its_first_day(written):
    assert values(column_of([written])) == [DAY - 30]


@pytest.mark.parametrize(
    "written",
    [
        *["2024-01-31 13:30:00", "2024-01-31T13:30:00", "2024-01-31T13:30:00.000Z"],
        *["2024-01-31T19:00+05:30", "2024-01-31 10:00:00-0330", "1/31/2024 1:30 PM"],
    ],
)
def test_a_moment_counts_seconds_since_1970_in_utc(written):
    column = column_of([written])
    assert values(column) == [datetime(2024, 1, 31, 13, 30, tzinfo=UTC).timestamp()]
    assert column.numbers.unit == "seconds since 1970-01-01"


def test_a_time_of_day_counts_seconds_since_midnight():
    assert values(column_of(["00:01", "12:00:30 am", "13:00"])) == [60, 30, 46800]


def test_day_and_month_are_settled_by_the_column_or_the_caller_and_never_guessed():
    assert "date_order=dmy or date_order=mdy" in why_refused(table_of(["01/02/2024"]))
    assert "date_order" in why_refused(table_of(["13/02/2024", "02/13/2024"]))
    assert values(column_of(["01/02/2024", "13/02/2024"])) == [DAY + 1, DAY + 13]
    assert values(column_of(["01/02/2024"], date_order="mdy")) == [DAY - 29]
    assert values(column_of(["2024-01-31", "2024-02-31"])) == [DAY, "?"]
    assert labels(column_of(["01/02/2024"])) == ["01/02/2024"]


DAILY = b"day,v\n" + b"".join(b"%d/01/2024,%d\n" % (day, 2 * day) for day in range(1, 32))


@pytest.mark.parametrize("statistic", ["histogram", "regression", "smooth"])
def test_a_date_works_as_x_with_its_unit_stated(statistic):
    answer = ask(statistic, DAILY, x="day", **({} if statistic == "histogram" else {"y": "v"}))
    assert answer["source"]["units"] == {"day": "days since 1970-01-01"}
    points = answer["series"][0]["points"]
    assert max(points.get("x") or points["right"]) == pytest.approx(DAY, abs=5)


def test_a_no_break_space_makes_no_second_label():
    assert contents("k,v\nOld Town,1\nOld\u00a0Town,2\n")["k"] == ["Old Town"] * 2


@pytest.mark.parametrize(
    "spans", [["08:00-09:00", "09:00-10:00"], ["2009-10", "2010-11"], ["2010/11", "2011/12"]]
)
def test_a_span_of_hours_or_a_fiscal_year_is_a_label(spans):
    assert contents("when,v\n" + "".join(f"{span},1\n" for span in spans))["when"] == spans


def test_months_and_offsets_that_look_like_spans_are_dates():
    assert contents("t,v\n2010-11,1\n2010-12,1\n")["t"] == [14914, 14944]
    for moment in ("T08:00-01:00", " 08:00-01:00", " 08:00 -0100"):
        assert contents(f"t,v\n1970-01-01{moment},1\n")["t"] == [9 * 3600]
