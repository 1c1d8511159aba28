import pytest

from tests.readers.reading import contents, read, why_refused
from tests.service import ask, refusal

ROWS = "Oslo,12,3.5\nLima,7,4.25\nPune,30,1.5\n"
TEXT = "city,count,rate\n" + ROWS
TABLE = {"city": ["Oslo", "Lima", "Pune"], "count": [12, 7, 30], "rate": [3.5, 4.25, 1.5]}


@pytest.mark.parametrize(
    "above",
    [
        "",
        "\n\n",
        "Rates by city\n\n",
        "Rates by city,,\n,,\n",
        "Rates, 2024\n",
        "Rates by city, region, year, and source\n",
        'The "best" rates, 5" wide\n',
        '"A title on\ntwo lines",,\n',
        "# made by hand, in 2024\n# rows,3\n",
        "# a comment\n" * 500,
        "Exported by,Ann\nDate,2024-01-31\nRows,3\n\n",
        "-BEGIN HEADER-\nLatitude 13.7 Longitude 17.8\nMissing: -999\n-END HEADER-\n",
        "Place,Measures,\n",
        "Place,Measures,Measures\n",
        "sep=,\n",
        "```csv\n",
    ],
)
def test_what_stands_above_the_header_is_left_out(above):
    assert contents(above + TEXT) == TABLE


@pytest.mark.parametrize(
    "below",
    [
        "\n\n",
        ",,\n" * 300,
        "Source: Statistics Office, 2024\n",
        "Note: a, b, c, d, e\n",
        "\nFigures are provisional\n",
        "All figures here are provisional,,\n",
        "* provisional\n(1) revised\n",
        "Total,49,9.25\n",
        "TOTAL:,49,\n\nSource: us\n",
        "Total of all cities,49,9.25\n",
        "Insgesamt,49,\n",
        "Summary,49,9.25\n",
        "Total,49,9.25\nUnaudited,,\n",
        "Total,49,9.25\nMean,16.33,3.08\n",
        "\nMean,16.3,3.1\nMedian,12,3.5\n",
        "Count,3,3\n",
        "Median,12,3.5\n",
        "Std dev,12.1,1.42\n",
        "Closing balance,149,\n",
        "(3 rows)\n",
        "```\n",
        '"',
        '"\n',
        "\x1a",
    ],
)
def test_notes_and_totals_below_the_data_are_left_out(below):
    assert contents(TEXT + below) == TABLE


@pytest.mark.parametrize(
    "within", ["\n", "   \n", ",,\n", "# checked up to here\n", "city,count,rate\n"]
)
def test_blank_rows_comments_and_repeated_headers_among_the_data_are_left_out(within):
    text = TEXT.replace("Lima", within + "Lima")
    assert contents(text) == TABLE
    assert read(text).source.skipped_within == 1


@pytest.mark.parametrize(
    "units", [",people,%", "-,(n),(per 100)", "---,---,---", ",,kg", ",,%", ",-,$", ",-,-", "-,-,-"]
)
def test_a_row_of_units_below_the_header_is_left_out(units):
    assert contents(f"city,count,rate\n{units}\n{ROWS}") == TABLE


def test_what_is_left_out_is_reported():
    answer = ask("describe", f"Title\n\n{TEXT}Total,49,9.25\nSource: us\n".encode(), x="count")
    source = answer["source"]
    assert (source["skipped_above"], source["rows"], source["skipped_below"]) == (2, 3, 2)
    assert [warning["code"] for warning in answer["warnings"]].count("skipped_rows") == 3


def test_a_clean_file_earns_no_warning():
    assert ask("describe", (TEXT + "Oslo,7,1.5\n").encode(), x="rate")["warnings"] == []


@pytest.mark.parametrize(
    ("row", "count"),
    [
        ("Total Wine,5,2.5", 5),
        ("Total Wine,49,2.5", 49),
        ("Max,30,2.5", 30),
        ("Count,5,3", 5),
        ("Norway,49,2.5", 49),
        ("Average,5,2.5", 5),
        ("All Saints,5,2.5", 5),
        ("#1,5,2.5", 5),
        ("# of cities,5,2.5", 5),
        ("*Rome,5,2.5", 5),
        ("Generated waste,,", None),
        ("Rome,,", None),
        ("Rome", None),
        ("Rome,NA,NA", None),
        ("Rome,pending,pending", "?"),
        ("Rome,pending,2.5", "?"),
        (",5,2.5", 5),
    ],
)
def test_a_row_of_data_is_never_taken_for_a_title_note_or_total(row, count):
    assert contents(f"{TEXT}{row}\n")["count"] == [12, 7, 30, count]
    assert contents(f"city,count,rate\n{row}\n{ROWS}")["count"] == [count, 12, 7, 30]


@pytest.mark.parametrize(
    "row",
    [
        "Max,30,4.25",
        "N,3,3",
        "Nordics,49,9.25",
        "Total,5,2.5",
        ",49,9.25",
        "\n,3,",
        "\nMax,7,1",
        "\nRows sent,3,",
    ],
)
def test_a_last_row_that_could_be_either_is_refused_until_the_caller_chooses(row):
    text = f"{TEXT}{row}\n"
    assert "Data row 4 " in why_refused(text)
    assert contents(text, skip_footer=1) == TABLE
    assert len(contents(text, skip_footer=0)["count"]) == 4


def test_a_total_in_a_column_of_years_cannot_be_data():
    assert contents("year,rate\n2020,1.5\n2021,2.5\nTotal,2\n")["rate"] == [1.5, 2.5]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\n2\n3\n", {"x": [1, 2, 3]}),
        ("NA\n2\n3\n", {"x": [None, 2, 3]}),
        ("v\n1\n\n3\n\n", {"v": [1, None, 3]}),
        ("v\nlate\n1\n2\nlost\n", {"v": ["?", 1, 2, "?"]}),
        ("Prices\n\nv\n1\n2\n", {"v": [1, 2]}),
        ("colour\nred\nblue\n", {"colour": ["red", "blue"]}),
        ("a,b\nred,S\nblue,M\n", {"a": ["red", "blue"], "b": ["S", "M"]}),
        ("a,b\n", {"a": [], "b": []}),
        ("a,b\n1,2", {"a": [1], "b": [2]}),
        ("1.5,2\n3,4\n", {"column_1": [1.5, 3], "column_2": [2, 4]}),
        ("A,2\nB,4\n", {"column_1": ["A", "B"], "column_2": [2, 4]}),
        ("# t,v\n1,2\n3,4\n", {"t": [1, 3], "v": [2, 4]}),
        ("#,v\n1,2\n3,4\n", {"#": [1, 3], "v": [2, 4]}),
        ("k,%\nA,1\nB,2\n", {"k": ["A", "B"], "%": [1, 2]}),
        (",k\n0,A\n1,B\n", {"column_1": [0, 1], "k": ["A", "B"]}),
        ("^a$,b\n$1,2\n", {"^a$": [1], "b": [2]}),
        ("x^2,y\n1,2\n", {"x^2": [1], "y": [2]}),
        ("PAR1,y\n1,2\n", {"PAR1": [1], "y": [2]}),
        ("[mm],[kg]\n1,2\n", {"[mm]": [1], "[kg]": [2]}),
        (",v\n0,2\n1,4\n", {"column_1": [0, 1], "v": [2, 4]}),
        (",0,1\n0,2,3\n1,4,5\n", {"column_1": [0, 1], "0": [2, 4], "1": [3, 5]}),
        (" a , b \n1,2\n", {"a": [1], "b": [2]}),
        ("a,b,\n1,2,\n3,4,\n", {"a": [1, 3], "b": [2, 4]}),
        ("a,b\n1,2,\n3,4,\n", {"a": [1, 3], "b": [2, 4]}),
        ("a,b\n1\n3,4\n5,6\n", {"a": [1, 3, 5], "b": [None, 4, 6]}),
        ("a\tb\nr1\t1\t2\nr2\t3\t4\n", {"column_1": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}),
        ("k,2019,2020\nA,5,6\nB,7,8\n", {"k": ["A", "B"], "2019": [5, 7], "2020": [6, 8]}),
        (
            "k,1/22/20,1/23/20\nA,5,6\nB,7,8\n",
            {"k": ["A", "B"], "1/22/20": [5, 7], "1/23/20": [6, 8]},
        ),
        ("nm,400,410\n1,5,6\n2,7,8\n", {"nm": [1, 2], "400": [5, 7], "410": [6, 8]}),
        ("a,b\nND,5\n1,2\n3,4\n", {"a": ["?", 1, 3], "b": [5, 2, 4]}),
        ("a,b\n<1,<1\n1,2\n3,4\n", {"a": ["?", 1, 3], "b": ["?", 2, 4]}),
        ("a,b\nND,ND\n1,2\nND,4\n5,6\n", {"a": ["?", 1, "?", 5], "b": ["?", 2, 4, 6]}),
        ("By,Ann\nOn,Monday\n\nk,v\nA,1\nB,2\n", {"k": ["A", "B"], "v": [1, 2]}),
        ("k,v\n\nA,late\n\nB,2\n\nC,3\n", {"k": ["A", "B", "C"], "v": ["?", 2, 3]}),
        (
            "A,1901,1920\nB,1911,1980\nC,1920,1999\n",
            {"column_1": [*"ABC"], "column_2": [1901, 1911, 1920], "column_3": [1920, 1980, 1999]},
        ),
    ],
)
def test_the_header_is_told_from_the_data(text, expected):
    assert contents(text) == expected


@pytest.mark.parametrize("top", ["land,1950,2016", "5,7,late", "land,1,2"])
def test_a_first_row_that_could_be_names_or_data_is_refused_until_the_caller_chooses(top):
    rows = "A,5.5,1.5\nB,7,2\nC,8,3\n" if top[0] == "l" else "1,5,1\n2,7,2\n3,8,3\n"
    text = f"{top}\n{rows}"
    assert "header=true" in why_refused(text)
    assert read(text, header=True).source.rows == 3
    assert read(text, header=False).source.rows == 4


def test_a_second_row_of_the_header_may_list_years():
    table = read(",m,f,m,f\nland,2019,2019,2020,2020\nA,1,2,3,4\nB,5,6,7,8\n")
    assert (table.source.rows, table.columns[0].name) == (2, "land")


def test_a_long_run_of_rows_without_values_does_not_hide_the_header():
    assert contents("Title\n" + TEXT + "Rome,,\n" * 50)["count"] == [12, 7, 30] + [None] * 50


def test_a_total_mentioned_in_a_remark_is_data():
    assert contents("k,v,remark\nA,1,ok\nB,2,ok\nC,3,total loss\n")["v"] == [1, 2, 3]


def test_rising_numbers_after_a_label_may_be_names():
    assert "header=true" in why_refused("dose,10,20,50\nA,1.5,2,3\nB,5,6.5,7\n")


def test_skip_rows_and_header_say_exactly_where_the_table_starts():
    assert contents("1,2,3\n" * 4 + TEXT, skip_rows=4, header=True) == TABLE
    assert contents(TEXT, skip_rows=2, header=False)["column_2"] == [7, 30]
    assert "no rows" in why_refused(TEXT, skip_rows=99)


def test_two_tables_in_one_file_are_refused_and_either_can_be_chosen():
    text = TEXT + "\ntown,size,age\nBath,1,2\nYork,3,4\n"
    assert "skip_rows=5" in why_refused(text)
    assert contents(text, skip_rows=5)["size"] == [1, 3]
    assert contents(text, skip_rows=0, skip_footer=3) == TABLE


def test_a_header_that_comes_again_after_a_gap_starts_a_new_page():
    assert contents(f"{TEXT}\n{TEXT}")["count"] == TABLE["count"] * 2


def test_settings_above_a_table_are_no_table():
    assert contents("Lat,40\nLon,3\nHeight,10\n\nt,v\n0,1.5\n1,2\n") == {"t": [0, 1], "v": [1.5, 2]}


@pytest.mark.parametrize("text", [TEXT + "Rome,1,234,2.5\n", "k,v\nA,1,5\nB,2,5\n"])
def test_a_row_with_too_many_cells_is_refused(text):
    assert "more cells" in why_refused(text)


def test_a_duplicate_name_is_refused_and_its_columns_are_reached_by_number():
    text = b"X,Y,X,Y\n1,2,3,4\n5,6,7,8\n"
    assert "column_2 or column_4" in refusal("describe", text, x="Y")
    (found,) = ask("describe", text, x="column_4")["series"]
    assert (found["column"], found["sum"]) == ("Y (column_4)", 12)


def test_a_name_is_found_whatever_its_case_spacing_or_composition():
    table = read('"Cafe\u0301\n size",b\n1,2\n')
    assert table.column(" CAFÉ SIZE") is table.columns[0]


def test_rows_that_are_labelled_as_several_summaries_are_refused():
    assert "rows 4, 5 " in why_refused(TEXT + "Min,7,1.5\nMax,30,4.25\n")
    assert contents("figure,v\nmean,2\nmin,1\nmax,3\n")["v"] == [2, 1, 3]


def test_an_unlabelled_row_of_sums_and_means_is_refused():
    assert "totals=" in why_refused(TEXT + ",49,3.08\n")


def test_a_flagged_year_after_a_blank_row_is_data():
    assert contents("year,n\n2020,1\n2021,2\n2022,4\n\n2023*,8\n")["n"] == [1, 2, 4, 8]


def test_a_small_number_that_matches_a_statistic_by_chance_drops_no_row():
    assert contents("who,v\nAnn,1\nBob,2\nCy,3\nMax,3\n")["v"] == [1, 2, 3, 3]
    assert "totals=" in why_refused("who,v\nAnn,1\nBob,2\nCy,3\nCount,3\n")


def test_a_unit_beside_a_total_names_no_statistic():
    assert contents("k,unit,v\nA,min,10\nB,min,25\nC,min,40\nTotal,min,75\n")["v"] == [10, 25, 40]
