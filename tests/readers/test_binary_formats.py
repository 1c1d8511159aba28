import gzip
import io
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from ogive.data.table import Wanted
from ogive.readers import sandbox
from ogive.readers.files import is_packed
from tests.readers.binary_files import npy, ods, ods_row, written, xls, xlsx
from tests.readers.reading import contents, labels, read, values, why_refused
from tests.service import ask, refusal, series

PLAIN = {"k": ["a", None], "v": [1.5, None], "n": [1, 2], "b": [True, False]}
FORMS = [
    ("parquet", {}),
    ("ipc", {}),
    ("ipc", {"compression": "zstd"}),
    ("ipc_stream", {}),
    ("ipc_stream", {"compression": "lz4"}),
]


@pytest.mark.parametrize(("form", "options"), FORMS)
def test_parquet_and_arrow_are_known_by_their_bytes(form, options):
    content = written(pl.DataFrame(PLAIN), form, **options)
    assert contents(content) == contents(gzip.compress(content)) == PLAIN
    assert is_packed(content)
    assert values(read(content, Wanted(["n"])).column("v")) == PLAIN["v"]
    assert "damaged" in why_refused(content[: len(content) // 2])


@pytest.mark.parametrize("form", ["parquet", "ipc"])
@pytest.mark.parametrize(
    ("cell", "dtype", "kind", "value", "label"),
    [
        (date(1970, 1, 3), None, "date", 2, "1970-01-03"),
        (datetime(1970, 1, 1, 0, 1), None, "date", 60, "1970-01-01 00:01:00"),
        (time(0, 1), None, "date", 60, "00:01:00"),
        (timedelta(minutes=1), None, "number", 60, "60"),
        (Decimal("1.50"), None, "number", 1.5, "1.50"),
        (2**64 - 1, pl.UInt64, "number", 2.0**64, str(2**64 - 1)),
        (-128, pl.Int8, "number", -128, "-128"),
        ("NA", pl.Categorical, "empty", None, None),
        ("$5", None, "text", 5, "$5"),
        (b"a", None, "text", "?", "a"),
        (b"\xff", None, "text", "?", "ff"),
        (None, None, "empty", None, None),
    ],
)
def test_every_type_of_column_has_numbers_and_labels(form, cell, dtype, kind, value, label):
    frame = pl.DataFrame({"^a.*$": pl.Series([cell, None], dtype=dtype)})
    (column,) = read(written(frame, form)).columns
    assert (column.kind, values(column), labels(column)) == (kind, [value, None], [label, None])


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (np.array([1.5, np.nan]), {"x": [1.5, None]}),
        (np.array([1, 2], ">i2"), {"x": [1, 2]}),
        (np.array([0.5], np.float16), {"x": [0.5]}),
        (np.array([True, False]), {"x": [1, 0]}),
        (np.array(["1970-01-03", "NaT"], "M8[D]"), {"x": [2, None]}),
        (np.array([[1, 2], [3, 4]]), {"column_1": [1, 3], "column_2": [2, 4]}),
        (np.array([[1, 2], [3, 4]], order="F"), {"column_1": [1, 3], "column_2": [2, 4]}),
        (np.array([("a", 1.5)], [("k", "U3"), ("v", "f4")]), {"k": ["a"], "v": [1.5]}),
    ],
)
def test_a_numpy_file_is_a_vector_a_matrix_or_records(array, expected):
    assert contents(npy(array)) == expected


@pytest.mark.parametrize(
    "array", [np.array([{}]), np.zeros((2, 2, 2)), np.array([1j]), np.array(1)]
)
def test_pickles_and_arrays_that_are_no_table_are_refused(array):
    assert "never read" in why_refused(npy(array))


@pytest.mark.parametrize("form", ["parquet", "ipc", "ipc_stream"])
@pytest.mark.parametrize("text", ["QQ", "a label too long to be inlined QQ"])
def test_text_that_is_not_utf8_is_refused(form, text):
    content = written(pl.DataFrame({"k": [text]}), form, compression="uncompressed")
    assert "damaged" in why_refused(content.replace(b"QQ", b"\xff\xfe"))


def test_numpy_text_that_is_not_unicode_is_refused():
    assert "damaged" in why_refused(npy(np.array(["ab"]))[:-4] + b"\xff" * 4)


def test_a_sheet_is_laid_out_as_text_is():
    rows = [["Title"], [], [None, "k", "v"], [None, "a", 1], [None, "b", 2], [None, "Total", 3]]
    found = contents(xlsx(one=[*rows, [], ["Source: us"]]))
    assert (found["k"], found["v"]) == (["a", "b"], [1, 2])


def test_a_sheet_keeps_every_digit_of_its_numbers_and_the_text_of_its_labels():
    rows = [["k", "v"], ["007", 1 / 3], [7, 1.25e-12], ["NA", "n/a"]]
    table = read(xlsx(one=rows))
    assert labels(table.column("k")) == ["007", "7", None]
    assert values(table.column("v")) == [1 / 3, 1.25e-12, None]


def test_a_sheets_own_numbers_are_not_subject_to_a_decimal_mark():
    assert contents(xlsx(one=[["v"], [1.234], ["2,5"], [3.5]]))["v"] == [1.234, 2.5, 3.5]


def test_a_sheets_dates_and_times_are_numbers():
    rows = [["d", "m", "t"], [date(1970, 1, 3), datetime(1970, 1, 1, 0, 1), time(0, 1)]]
    assert contents(xlsx(one=rows)) == {"d": [2], "m": [60], "t": [60]}


def test_the_sheet_that_holds_the_named_columns_is_used_or_else_asked_for():
    book = xlsx(notes=[["Read me"]], a=[["u", "v"], [1, 2]], b=[["u", "w"], [3, 4]])
    assert ask("describe", book, x="w")["source"]["sheet"] == "b"
    assert "sheet= among 'a', 'b'" in refusal("describe", book, x="u")
    assert "sheet= among 'a', 'b'" in refusal("describe", book)
    assert "column 'ww'. Choose from" in refusal("describe", book, x="ww")
    assert "no sheet 'c'" in refusal("describe", book, sheet="c")
    assert series("describe", book, x="u", sheet="B")["sum"] == 3
    assert series("describe", book, x="u", sheet="2")["sum"] == 1
    assert ask("inspect", book)["source"]["sheets"] == ["notes", "a", "b"]


def test_an_open_document_sheet_is_read():
    assert contents(ods(ods_row(1.5) + ods_row(2, rows=2))) == {"x": [1.5, 2, 2]}


def test_a_reader_process_that_has_died_is_replaced():
    book = xlsx(one=[["v"], [1]])
    read(book)
    for child in sandbox._readers.idle:
        child.kill()
        child.wait()
    assert contents(book) == {"v": [1]}


def test_percentages_and_errors_in_a_workbook_read_as_they_do_once_saved_as_text():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["built_in", "custom", "quoted"])
        for column, code in enumerate([9, "0.0%;[Red]-0.0%", '0"%"']):
            style = book.add_format({"num_format": code})
            sheet.write_column(1, column, [0.07, 0.12345], style)
            for row, result in enumerate([1, "#DIV/0!", "#N/A"], 3):
                sheet.write_formula(row, column, "=A2", style, result)
    points = [7, 12.345, 100, "?", None]
    expected = {"built_in": points, "custom": points, "quoted": [0.07, 0.12345, 1, "?", None]}
    assert contents(stream.getvalue(), skip_footer=0) == expected
    assert read(stream.getvalue()).columns[0].numbers.unit == "%"
    shown = ods_row(0.25).replace('"float"', '"percentage"')
    assert contents(ods(shown * 2)) == {"x": [25, 25]}


@pytest.mark.parametrize("dates_from_1904", [False, True])
def test_an_xls_sheet_reads_as_it_does_once_saved_as_text(dates_from_1904):
    columns = {
        "key": ["General", "007", 7, "NA"],
        "exact": ["0.0", 1 / 3, "#DIV/0!", "#N/A"],
        "share": ["0.0%", 0.07, 0.12345, None],
        "quoted": ['0"%"', 7, 8, 9],
        "flag": ["General", True, False, True],
        "day": ["dd/mm/yyyy", date(1970, 1, 3), date(1970, 2, 1), None],
        "moment": ["yyyy-mm-dd hh:mm", datetime(1970, 1, 1, 0, 1), datetime(1970, 1, 2), None],
        "clock": ["hh:mm", time(0, 1), time(23, 59, 59), time(0)],
        "worked": ["[h]:mm", 1.25, 0.5, 400],
    }
    book = xls(columns, dates_from_1904)
    assert labels(read(book).column("key")) == ["007", "7", None]
    assert read(book).column("share").numbers.unit == "%"
    assert contents(book, skip_footer=0) == {
        "key": [7, 7, None],
        "exact": [1 / 3, "?", None],
        "share": [7, 12.345, None],
        "quoted": [7, 8, 9],
        "flag": [1, 0, 1],
        "day": [2, 31, None],
        "moment": [60, 86_400, None],
        "clock": [60, 86_399, 0],
        "worked": [30 * 3600, 12 * 3600, 400 * 86_400],
    }
    assert "damaged" in why_refused(book[:700])


def test_a_sheet_that_is_only_a_chart_is_passed_over():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$A$2:$A$3"})
        book.add_chartsheet("Picture").set_chart(chart)
        book.add_worksheet("Data").write_column(0, 0, ["v", 1, 2])
    assert contents(stream.getvalue()) == {"v": [1, 2]}


def test_a_number_that_an_exporter_has_padded_is_read():
    source, stream = zipfile.ZipFile(io.BytesIO(xlsx(one=[["v"], [41]]))), io.BytesIO()
    with zipfile.ZipFile(stream, "w") as padded:
        for name in source.namelist():
            padded.writestr(name, source.read(name).replace(b"<v>41", b"<v>  41"))
    assert contents(stream.getvalue()) == {"v": [41]}


@pytest.mark.parametrize(
    "code", ["m:ss.000", "ss.00", "[h]", "[mm]", "[ss]", "h:mm", "[$-409]h:mm AM/PM"]
)
def test_any_format_of_time_makes_an_xls_cell_seconds(code):
    assert contents(xls({"t": [code, 0.001, 0.5, 1.25]}))["t"] == [86.4, 43_200, 108_000]


@pytest.mark.parametrize("code", ["General", '0 "hours"', "[White]0.0", "0.0\\h", "#,##0 [$CHF]"])
def test_letters_that_only_decorate_an_xls_number_make_no_time_of_it(code):
    assert contents(xls({"v": [code, 0.5, 2]}))["v"] == [0.5, 2]


def test_an_xls_moment_that_shows_only_its_time_keeps_its_date():
    assert contents(xls({"t": ["h:mm", 25_569.5, 25_570.25]}))["t"] == [43_200, 108_000]
