import pandas as pd
import pytest

from ogive.data.table import Wanted
from ogive.problems import RequestError
from tests.readers.reading import contents, read, values, why_refused
from tests.service import refusal

YEARS = "2020,5\n2021,6\n"
DAYS = "2024-01-01,5\n2024-01-02,6\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Rain, by year\nUnits: mm\nyear,rain\n" + YEARS, ["year", "rain"]),
        ("Station,Oslo\nyear,rain\n" + YEARS, ["year", "rain"]),
        ("time,volts\ns,V\n" + YEARS, ["time", "volts"]),
        ("time,volts\nseconds,V\n" + YEARS, ["time", "volts"]),
        ("day,rate\nunit,USD\ndecimals,4\n" + DAYS, ["day", "rate"]),
        ("HDR,20200131,ACME\nid,name,paid\n1,Ann,5\n2,Bob,6\n", ["id", "name", "paid"]),
        ("t v\n***\n1 5\n2 6\n", ["t", "v"]),
        ("item,Jan,Feb\n,2002=100,\nA,1,5\nB,1,6\n", ["item", "Jan", "Feb"]),
        (
            "date,a,b\nDecimals,1,2\nUnits,kg,m\n2024-01-01,1,5\n2024-01-02,1,6\n",
            ["date", "a", "b"],
        ),
        ("@ATTRIBUTE k {a,b}\n@DATA\n1.5,5\n2.5,6\n", ["column_1", "column_2"]),
        ("; by hand\nt v\n1 5\n2 6\n", ["t", "v"]),
        ("sample,Na\nA,5\nB,6\n", ["sample", "Na"]),
        (
            "id,day,age\n,,Open-Ended Response\n1,2024-01-01,5\n2,2024-01-02,6\n",
            ["id", "day", "age"],
        ),
        ("TOA5,Oslo,CR1000,123,Std.32,a.CR1,4455\nt,n,v\nTS,RN,V\n1,1,5\n2,2,6\n", [*"tnv"]),
        ("tag,n\n#red,5\n#blue,6\n", ["tag", "n"]),
        ('"v"\t"w"\n"1"\t3\t5\n"2"\t4\t6\n'.replace("\t", ","), ["column_1", "v", "w"]),
        ("site,day,v\n5s,20d,14n\nA,2024-01-01,5\nA,2024-01-02,6\n", ["site", "day", "v"]),
        ("k,a,b,c,d\nPlace,Men,Women,Boys,Girls\nA,1,1,1,5\nB,1,1,1,6\n", [*"kabcd"]),
        ("k,v\nCode,D7\nSet,M2\nOut,17-01-2024\nNext,1 May 2024\nQ1,5\nQ2,6\n", ["k", "v"]),
        (
            "Oslo\nAt 59.9 N\nyear  mm  rain\n          (mm)\n2020   1     5\n2020   2     6\n",
            ["year", "mm", "rain"],
        ),
    ],
)
def test_the_names_are_told_from_the_titles_and_details_around_them(text, names):
    found = contents(text)
    assert (list(found), found[names[-1]]) == (names, [5, 6])


def test_a_row_of_units_may_have_only_dashes():
    assert contents("a,b,v,w\n,,-,-\nx,y,1,5\nx,z,2,6\n")["w"] == [5, 6]


def test_a_second_table_may_have_years_for_names():
    assert "more than one table" in why_refused("k,a,b\nA,1,2\nB,3,4\n\nk,2019,2020\nA,5,6\n")


def test_codes_that_start_a_column_of_numbers_are_data():
    text = "k,zip\na,K1A\nb,M5V\nc,H2X\nd,T2P\n" + "e,10001\n" * 30
    assert read(text).source.rows == 34


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Place,Measures\ncity,count\nOslo,5\nLima,6\n", "count"),
        ("Station,Rainfall\nyear,mm\n" + YEARS, "Rainfall"),
        ("Station,Rainfall\nyear,mm\n" + YEARS, "mm"),
        ("#YY WSPD\n#yr m/s\n2020 5\n2021 6\n", "WSPD"),
        ("Report,Sales\nYear,2024\nRows,2\n\ncity,amount\nOslo,5\nLima,6\n", "amount"),
        ("a,b\n1,2\n3,4\n5,6\nt,u,v,w,x\n1,1,1,1,5\n2,2,2,2,6\n", "x"),
        ("land,2020\nA,5\nB,6\n", "2020"),
    ],
)
def test_of_the_rows_that_could_be_the_header_the_one_with_the_requested_names_is(text, name):
    assert values(read(text, Wanted([name])).column(name)) == [5, 6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,c\t2019\nx,y,z\t5\nx,y,w\t6\n", {"a,b,c": ["x,y,z", "x,y,w"], "2019": [5, 6]}),
        ("By A, B, C\nOn 1, 2\nx\ty\n1,5\t2,5\n3,5\t4,5\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        ("k\t\tv\nOslo\t\t1\nCape Town\t2\n", {"k": ["Oslo", "Cape Town"], "v": [1, 2]}),
        (
            "id  name     v\n--  -------  -\n1   Ann Lee  5\n2   Bob\n3   Cy       6\n",
            {"id": [1, 2, 3], "name": ["Ann Lee", "Bob", "Cy"], "v": [5, None, 6]},
        ),
    ],
)
def test_the_header_and_its_rows_are_split_alike(text, expected):
    table = read(text, Wanted([list(expected)[-1]]))
    assert contents(text, header=True) == expected
    assert [column.name for column in table.columns] == list(expected)


@pytest.mark.parametrize("below", ["", "\n", "\nSource: us\n", "Total,,75000\n", "* revised\n\n"])
@pytest.mark.parametrize("cell", ["2.5", "$2.5", '"2,5 €"'])
def test_one_column_of_a_long_file_reads_as_it_does_among_all(below, cell):
    text = "id,k,v\n" + f"1,a,{cell}\n" * 30_000 + below
    one, whole = read(text, Wanted(["v"])), read(text, skip_footer=len(below.split()) and 1)
    assert values(one.column("v")) == values(whole.column("v")) == [2.5] * 30_000
    assert one.source == whole.source
    assert values(one.column("id")) == [1] * 30_000


def test_a_first_row_that_awaits_its_dates_is_data():
    assert read("task,start,end\nA,TBD,TBD\nB,2024-01-01,2024-01-02\n").source.rows == 2


def test_a_header_of_years_that_comes_again_in_a_long_file_is_left_out():
    page = "2019;2020\n" + "5;6\n" * 20_000
    assert values(read(page * 2, Wanted(["2020"])).column("2020")) == [6] * 40_000


def test_details_that_are_wider_than_the_data_never_name_its_columns():
    text = "Site,Lat,Lon\nOslo,59.9,10.7\nyear,rain,\n" + "2020,5,\n" * 30
    assert list(contents(text)) == ["year", "rain"]
    with pytest.raises(RequestError, match="no column 'Lat'"):
        read(text, Wanted(["Lat"])).column("Lat")


def test_early_rows_of_stray_words_are_data():
    assert read("name,age,score\nAnn,5,late\nBob,young,late\n" + "Cy,6,7\n" * 9).source.rows == 11


@pytest.mark.parametrize("rows", [3, 300, 30_000])
def test_a_header_that_comes_again_under_a_title_starts_another_table(rows):
    text = "when,v\n" + "202001,1\n" * rows + "\nAnnual figures\nwhen,v\n" + YEARS
    assert f"skip_rows=0 or skip_rows={rows + 2} " in why_refused(text)
    assert len(contents(text, skip_rows=0)["v"]) == rows
    assert contents(text, skip_rows=rows + 2)["v"] == [5, 6]


def test_a_short_line_of_an_aligned_header_is_placed_by_its_columns():
    text = "Site  Sample Days  CO2\n code  date        (ppm)\n\n" + "MLO   580329   4     5\n" * 3
    assert values(read(text, Wanted(["date"])).column("date")) == [580329] * 3


def test_files_that_were_joined_are_one_table_whatever_row_ends_the_first():
    assert contents("k,a,b\nAnn,1,2\nBob,,\nk,a,b\nCy,3,4\n")["a"] == [1, None, 3]


@pytest.mark.parametrize("rows", [5, 100, 1000])
def test_row_numbers_as_pandas_writes_them_have_no_name(rows):
    frame = pd.DataFrame({"a": [1.5] * rows, "b": 7})
    for text in (frame.to_csv(sep=" "), frame.to_string()):
        assert contents(text) == {"column_1": [*range(rows)], "a": [1.5] * rows, "b": [7] * rows}


def test_a_header_may_hold_more_numbers_than_words():
    names = [
        "Name",
        "Requests",
        "Failures",
        "Fastest",
        "Slowest",
        "50%",
        "66%",
        "75%",
        "90%",
        "99%",
    ]
    text = ",".join(names) + "\n/a,100,0,8,90,20,27,34,48,69\n/b,50,1,12,141,41,51,61,81,111\n"
    assert list(contents(text)) == names


@pytest.mark.parametrize("title", ["Report 2026\n", "Sales by shop, March 2026\nMade up\n\n"])
@pytest.mark.parametrize("delimiter", ";,\t")
def test_an_export_with_no_rows_does_not_take_the_year_of_its_title_for_data(title, delimiter):
    text = title + delimiter.join(["Shop", "Region", "Revenue"]) + "\n"
    assert "no numeric column" in refusal("describe", text.encode())


def test_an_export_with_a_title_and_no_rows_has_its_columns():
    table = read("Report 2026\nShop;Revenue\n")
    assert (table.names, table.source.rows) == (["Shop", "Revenue"], 0)
