import io
import re
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from ogive.data.table import Wanted
from tests.readers.binary_files import edited, npy, ods, workbook, xlsx, zipped
from tests.readers.reading import contents, labels, read, values, why_refused
from tests.service import ask, refusal, series, store, warning_codes


def parquet(table, **options):
    pq.write_table(table, stream := io.BytesIO(), **options)
    return stream.getvalue()


def arrow(table):
    with pa.ipc.new_file(stream := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    return stream.getvalue()


def periods(frequency):
    return pa.array(pd.Series(pd.PeriodIndex(["2024-04-01", None], freq=frequency)))


MOMENT = datetime(1970, 1, 1, 0, 1, tzinfo=UTC)


@pytest.mark.parametrize("write", [parquet, arrow])
@pytest.mark.parametrize(
    ("array", "expected", "label"),
    [
        *((periods(each), "date", "2024-04-01") for each in "MQWD"),
        (periods("Y"), "date", "2024-01-01"),
        (periods("h"), "datetime", "2024-04-01 00:00:00"),
        (pa.array([uuid.UUID(int=1).bytes, None], pa.uuid()), "label", str(uuid.UUID(int=1))),
        (pa.array([b"north", None]), "label", "north"),
        (pa.array(["007", None]), "label", "007"),
        (pa.array(pd.arrays.IntervalArray.from_tuples([(0, 1.5), None])), "label", "(0.0, 1.5]"),
        (
            pa.array([MOMENT, None], pa.timestamp("us", "+05:30")),
            "instant",
            "1970-01-01 00:01:00+00:00",
        ),
        (pa.array([Decimal("1.5"), None], pa.decimal256(50, 2)), "number", "1.5"),
        (pa.array([0.7, None], pa.float32()), "number", "0.7"),
        (pa.array(np.array([0.7, np.nan], "f2")), "number", "0.7"),
        (pa.array([5, None], pa.duration("s")), "duration", "5"),
        (pa.array([5, None], pa.time32("s")), "time", "00:00:05"),
    ],
)
def test_a_column_keeps_the_type_that_its_file_declares(write, array, expected, label):
    (column,) = read(write(pa.table({"k": array}))).columns
    assert (column.type, labels(column)) == (expected, [label, None])


def test_the_bins_of_pandas_are_labels():
    pd.DataFrame({"k": pd.cut([5, 30, 99], [0, 18, 65])}).to_feather(stream := io.BytesIO())
    assert contents(stream.getvalue()) == {"k": ["(0, 18]", "(18, 65]", None]}


@pytest.mark.parametrize(
    "array", [pa.array([[1], [2]]), pa.array([(1, 2, 3)] * 2, pa.month_day_nano_interval())]
)
def test_a_type_that_is_not_known_is_refused_for_its_column_alone(array):
    content = arrow(pa.table({"k": array, "v": [1, 2]}))
    assert series("describe", content)["sum"] == 3
    assert "is not read" in refusal("describe", content, x="v", by="k")
    assert "is not read" in ask("inspect", content)["columns"][0]["problem"]
    assert "is not read" in refusal("describe", dataset=store(content), x="v", by="k")


def test_float32_is_the_decimal_that_it_shows():
    content = npy(np.array([0.7, -99.9, 0.3], "f4"))
    assert contents(content, na=["-99.9"]) == {"x": [0.7, None, 0.3]}


def test_an_index_that_pandas_left_unnamed_is_left_out_unless_named():
    content = parquet(pa.Table.from_pandas(pd.DataFrame({"v": [1, 2, 3]}, index=[9, 4, 7])))
    assert contents(content) == {"v": [1, 2, 3]}
    assert series("describe", content, x="__index_level_0__")["sum"] == 20


def test_an_old_timestamp_may_be_far_off():
    table = pa.table({"t": [datetime(9999, 12, 31)]})
    content = parquet(table, use_deprecated_int96_timestamps=True, store_schema=False)
    assert contents(content) == {"t": [253_402_214_400]}


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
def test_numpy_keeps_nanoseconds_and_text_of_any_script():
    array = np.array([(250, "São".encode())], [("время", "m8[ns]"), ("k", "S4")])
    assert contents(npy(array)) == {"время": [2.5e-7], "k": ["São"]}


@pytest.mark.parametrize("form", ["sav", "dta"])
def test_spss_and_stata_files_have_their_value_labels_and_missing_codes(form, tmp_path):
    missing = 99 if form == "sav" else "a"
    frame = pd.DataFrame({"sex": [1, 2, 1], "mood": [1, 3, missing], "day": date(1970, 1, 3)})
    codes = {"missing_ranges" if form == "sav" else "missing_user_values": {"mood": [missing]}}
    named = {"sex": {1: "male", 2: "female"}, "mood": {1: "sad"}}
    write = getattr(pyreadstat, f"write_{form}")
    write(frame, tmp_path / "a", variable_value_labels=named, **codes)
    content = (tmp_path / "a").read_bytes()
    assert contents(content) == {
        "sex": ["male", "female", "male"],
        "mood": [1, 3, None],
        "day": [2] * 3,
    }
    assert labels(read(content).column("mood")) == ["sad", "3", None]
    assert series("describe", content, x="sex")["sum"] == 4
    assert series("describe", dataset=store(content), x="sex")["sum"] == 4
    assert "damaged" in why_refused(content[:200])


@pytest.mark.parametrize(
    ("form", "options"), [("xport", {}), ("sas7bdat", {}), ("sav", {"compress": True})]
)
def test_sas_and_compressed_spss_files_are_read(form, options, tmp_path):
    frame = pd.DataFrame({"k": ["a", "b"], "v": [1.5, None], "day": date(1970, 1, 3)})
    getattr(pyreadstat, f"write_{form}")(frame, tmp_path / "a", **options)
    table = {"k": ["a", "b"], "v": [1.5, None], "day": [2, 2]}
    assert contents((tmp_path / "a").read_bytes()) == table


def test_a_zip_archive_is_read_as_the_table_in_it():
    files = {"d/a.csv": "v\n1\n2\n", "__MACOSX/d/._a.csv": "\0\5", "about.pdf": "%PDF-1.4"}
    assert contents(zipped(files)) == {"v": [1, 2]}
    assert series("describe", zipped(files | {"b.xlsx": xlsx(s=[["w"], [5]])}), x="w")["sum"] == 5
    assert "zip archive" in why_refused(zipped({"inner.zip": zipped(files)}))


@pytest.mark.parametrize("prefix", [b"", b"x:"])
def test_a_percentage_is_found_however_its_cell_is_written(prefix):
    def fill(sheet, style):
        sheet.write_column(0, 0, ["v", 0.25], style("0%"))
        sheet.write_dynamic_array_formula("A3:A3", "=0.8", style("0%"), 0.8)

    def with_prefix(name, xml):
        if prefix and "worksheets/sheet" in name:
            return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")
        return xml

    assert contents(edited(workbook(fill), with_prefix)) == {"v": [25, 80]}


@pytest.mark.parametrize("hours", [[24, 48, 72], [1, 2, 3], [-1.5, 2, 0.25]])
@pytest.mark.parametrize("date_1904", [False, True])
def test_the_format_of_a_cell_makes_it_a_duration(hours, date_1904):
    def fill(sheet, style):
        sheet.write_column(0, 0, ["v", *(each / 24 for each in hours)], style("[h]:mm"))

    column = read(workbook(fill, date_1904=date_1904)).column("v")
    assert (column.type, values(column)) == ("duration", [3600 * each for each in hours])


def test_an_open_document_sheet_has_times_and_merged_keys():
    time = '<table:table-cell office:value-type="time" office:time-value="PT{}H30M00S"/>'
    key = '<table:table-cell office:value-type="string" office:string-value="{}"/>'
    rows = [key.format("k") + key.format("t"), key.format("a") + time.format("01")]
    rows.append("<table:covered-table-cell/>" + time.format("30"))
    book = ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))
    assert contents(book) == {"k": ["a", "a"], "t": [5400, 109_800]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("05:30", "duration"), ("05:30.0", "duration"), ("00:05", "time"), ("00:05:30", "time")],
)
def test_an_open_document_time_that_shows_no_hours_is_a_duration(text, expected):
    cell = f'office:value-type="time" office:time-value="PT00H05M30S"><text:p>{text}</text:p>'
    book = ods(f"<table:table-row><table:table-cell {cell}</table:table-cell></table:table-row>")
    (column,) = read(book).columns
    assert (column.type, values(column)) == (expected, [330])


def test_each_row_has_its_merged_key_but_no_amount_counts_twice():
    index = pd.MultiIndex.from_product([["N", "S"], [2020, 2021], ["a", "b"]], names=[*"ryq"])
    pd.DataFrame({"v": 5}, index).to_excel(stream := io.BytesIO(), engine="xlsxwriter")
    found = contents(stream.getvalue())
    assert (found["r"], found["y"]) == ([*"NNNNSSSS"], [2020, 2020, 2021, 2021] * 2)

    def fill(sheet, style):
        sheet.write_column(0, 0, ["item", "a", "b"])
        sheet.write(0, 1, "paid")
        sheet.merge_range("B2:B3", 30, style("0"))

    assert contents(workbook(fill))["paid"] == [30, None]


@pytest.mark.parametrize("result", [b"<v>0</v>", b"<v></v>", b"<v />", b""])
def test_formulas_that_were_never_calculated_are_named(result):
    book = xlsx(one=[["a", "b"], [1, "=A2*2"], [2, "=A3*2"]])
    book = edited(book, lambda _, xml: xml.replace(b"</f><v>0</v>", b"</f>" + result))
    assert "never calculated" in refusal("describe", book, x="b")
    assert series("describe", book, x="a")["sum"] == 3


def test_hidden_rows_are_named():
    def fill(sheet, _):
        sheet.write_column(0, 0, ["v", 1, 2])
        sheet.set_row(1, options={"hidden": True})

    assert "hidden_rows" in warning_codes(ask("describe", workbook(fill)))


def test_a_damaged_sheet_spoils_no_other():
    book = xlsx(a=[["u"], [1]], b=[["v"], [2]])
    book = edited(book, lambda name, xml: xml[:-60] + b"<<" if "sheet1.xml" in name else xml)
    assert values(read(book, Wanted(["v"])).column("v")) == [2]
    assert series("describe", book, sheet="b")["sum"] == 2
    assert "damaged" in refusal("describe", book, x="u")
