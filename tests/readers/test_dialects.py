import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ogive.data.table import Wanted
from ogive.readers.text.text_body import TextBody
from tests.readers.reading import contents, labels, read, values, why_refused
from tests.service import client, series

TABLE = {"city": ["São Tomé", "Lima", "Pune"], "n": [12, 7, 30], "rate": [3.5, 4.25, 1.5]}
TEXT = "city,n,rate\nSão Tomé,12,3.5\nLima,7,4.25\nPune,30,1.5\n"


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "\r\r\n"),
        TEXT.replace("\n", "\r\n", 2),
        TEXT.replace(",", "\t"),
        TEXT.replace(",", ", "),
        TEXT.replace(",", " | "),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace(",", "\t").replace(".", ","),
        '"city", "n", "rate"\n"São Tomé", "12", "3.5"\n"Lima" , 7, 4.25\n"Pune", 30, 1.5\n',
        "'city','n','rate'\n'São Tomé',12,3.5\n'Lima',7,4.25\n'Pune',30,1.5\n",
        "city       n  rate\nSão Tomé  12  3.5\nLima       7  4.25\nPune      30  1.5\n",
        "A title\n\ncity       n  rate\n--------  --  ----\nSão Tomé  12  3,5\nLima       7  4,25\n"
        "Pune      30  1,5\n",
        '"city" "n" "rate"\n"São Tomé" 12 3.5\n"Lima" 7 4.25\n"Pune" 30 1.5\n',
        '# city n rate\n"São Tomé" 12 3.5\nLima 7 4.25\nPune 30 1.5\n',
        " city | n | rate\n------+---+-----\n São Tomé | 12 | 3.5\n"
        " Lima | 7 | 4.25\n Pune | 30 | 1.5\n(3 rows)\n",
    ],
)
def test_a_table_reads_the_same_in_every_dialect(text):
    assert contents(text) == TABLE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_unicode_and_windows_text_needs_no_option(encoding):
    assert contents(TEXT.encode(encoding)) == TABLE
    assert list(contents("°C,½\n1,2\n".encode(encoding))) == ["°C", "½"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_at_the_very_end(encoding):
    text = "n,city\n" + "1,Lima\n" * 100_000 + "2,São Tomé\n"
    assert contents(text.encode(encoding))["city"][-1] == "São Tomé"


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-16-le", "UTF8", "utf-8-sig"])
def test_any_other_encoding_can_be_named(encoding):
    assert contents("Цена\n5\n".encode(encoding), encoding=encoding) == {"Цена": [5]}


@pytest.mark.parametrize(
    "content", [TEXT.encode("utf-16-le"), b"%PDF-1.4\n1 0 obj\n", b"<html>\n1\n", bytes(range(256))]
)
def test_what_is_no_table_is_refused(content):
    assert "encoding=" in why_refused(content)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("v\n1,5\n2,25\n", {"v": [1.5, 2.25]}),
        ("1,5\n2\n3,25\n", {"x": [1.5, 2, 3.25]}),
        ("Prices, 2020\n\nv\n1,5\n2,25\nSource: us, them\n", {"v": [1.5, 2.25]}),
        ('a b k\n1   2\t"x y"\n3   4\t"z"\n', {"a": [1, 3], "b": [2, 4], "k": ["x y", "z"]}),
        (
            "t                 v\n1970-01-01 00:01  5\n1970-01-01 00:02  6\n",
            {"t": [60, 120], "v": [5, 6]},
        ),
        ("v\n1,234.5\n2,000\n", {"v": [1234.5, 2000]}),
        ("v\n1 234\n2 500\n", {"v": [1234, 2500]}),
        ("net pay\n1 234\n500\n2 500\n", {"net pay": [1234, 500, 2500]}),
        ("v\n5 €\n6 €\n", {"v": [5, 6]}),
        ("a b\n1 234\n2 500\n", {"a": [1, 2], "b": [234, 500]}),
        ("k\nRoom 1\nRoom 2\n", {"k": ["Room 1", "Room 2"]}),
        ("1,5;2,5\n3,5;4,5\n", {"column_1": [1.5, 3.5], "column_2": [2.5, 4.5]}),
        ("1,5 2,5\n3,5 4,5\n", {"column_1": [1.5, 3.5], "column_2": [2.5, 4.5]}),
        ("k,v\na;b;c,1\nd;e;f,2\n", {"k": ["a;b;c", "d;e;f"], "v": [1, 2]}),
        ("k;v\na, b, c;1\nd, e, f;2\n", {"k": ["a, b, c", "d, e, f"], "v": [1, 2]}),
        (
            'k,v\n5" nail,1\n6 ft,2\n3" nut,3\n',
            {"k": ['5" nail', "6 ft", '3" nut'], "v": [1, 2, 3]},
        ),
        ('k,v\n"a \\"b\\" c, d",1\ne,2\n', {"k": ['a "b" c, d', "e"], "v": [1, 2]}),
        (
            "  a   b   c\n  1       3\n  4   5   6\n  7   8   9\n",
            {"a": [1, 4, 7], "b": [None, 5, 8], "c": [3, 6, 9]},
        ),
        ('"a" "b"\n"r1" 1 2\n"r2" 3 4\n', {"column_1": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}),
        ("Body mass  Age\n   3.5  1\n   4.5  2\n", {"Body mass": [3.5, 4.5], "Age": [1, 2]}),
    ],
)
def test_a_delimiter_is_told_from_the_same_character_inside_a_cell(text, expected):
    assert contents(text) == expected


def test_bare_pairs_of_digits_are_one_column_or_two_as_the_caller_says():
    assert "delimiter=" in why_refused("1,5\n2,25\n")
    assert contents("1,5\n2,25\n", delimiter="comma")["column_2"] == [5, 25]
    assert contents("1,5\n2,25\n", delimiter="none") == {"x": [1.5, 2.25]}


def test_ragged_words_that_are_not_aligned_are_refused():
    assert "Line 3" in why_refused("a b c\n1 2 3\n40 600\n7 88 9\n10 11 12\n")
    assert "Line 2" in why_refused("k v\nNew York 5\nLima 6\nOslo 7\n")
    assert "Line 4" in why_refused("k v\nLima 6\nOslo 7\nNew York 5\n")


@pytest.mark.parametrize("above", [1, 300, 30_000])
@pytest.mark.parametrize(
    "notes",
    [
        ['"a', "b"],
        ['"a', "b", '"c', "d"],
        ['"Heavy', "b", 'pipe 8"'],
        ['5" a', "b", '6" c'],
        ['"a'],
    ],
)
@pytest.mark.parametrize("delimiter", ",\t")
def test_a_stray_quotation_mark_never_swallows_rows(above, notes, delimiter):
    notes = ["z"] * above + notes
    rows = "".join(f"{i},{note},{i % 7}\n" for i, note in enumerate(notes))
    table = read(f"id,note,v\n{rows}".replace(",", delimiter), Wanted(["v"]))
    assert values(table.column("v")) == [i % 7 for i in range(len(notes))]
    assert labels(table.column("note")) == notes


@pytest.mark.parametrize("above", [1, 300])
def test_a_cell_may_span_lines_that_hold_delimiters(above):
    text = "id,note\n" + "1,z\n" * above + '2,"Dear Ann\nthanks, Bo"\n3,z\n'
    assert contents(text)["note"][-2:] == ["Dear Ann\nthanks, Bo", "z"]
    assert "quotation" in why_refused(text.replace('Bo"\n3,z', "Bo"))


def test_text_that_curl_has_stripped_of_line_ends_is_refused():
    form = {"content-type": "application/x-www-form-urlencoded"}
    response = client.post("/v1/describe", content=b"123", headers=form)
    assert response.status_code == 422
    assert "--data-binary" in response.json()["detail"]


def test_a_gzipped_file_reads_as_the_file():
    assert series("describe", gzip.compress(TEXT.encode()), x="n")["sum"] == 49


CELLS = st.sampled_from(["Oslo", "São Tomé", "a, b", "c;d", 'e "f"', "g\nh", "007x", "i|j", "k\tl"])
NUMBERS = st.none() | st.integers(-(10**8), 10**8).map(lambda cents: cents / 100)


@given(
    rows=st.lists(st.tuples(CELLS, NUMBERS, st.integers(0, 999)), min_size=2, max_size=30),
    delimiter=st.sampled_from(",;\t|"),
    marks=st.sampled_from(
        [("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ","), ("'", ".")]
    ),
    currency=st.sampled_from(["{}", "£{}", "{} €"]),
    missing=st.sampled_from(["", "NA", "-", "n/a", ".."]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from([[], [["Report"], []], [["# note"]]]),
    below=st.sampled_from([[], [[], ["Source: us"]], [["", "", ""]]]),
)
def test_a_known_table_written_in_a_random_dialect_is_read_back(
    rows, delimiter, marks, currency, missing, quoting, line_end, encoding, above, below
):
    def spell(number):
        if number is None:
            return missing
        return currency.format(f"{number:,.2f}".translate({44: marks[0], 46: marks[1]}))

    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=line_end)
    written = [(label, spell(number), count) for label, number, count in rows]
    writer.writerows([*above, ["label", "amount", "count"], *written, *below])
    table = read(text.getvalue().encode(encoding))
    found = labels(table.column("label")), *(values(table.column(n)) for n in ("amount", "count"))
    assert list(zip(*found, strict=True)) == rows


ODDITIES = [
    *["", "\n", ",,\n", "# note\n", "a,k,b\n", "NA,z,NA\n", "1,z,1,5\n", "1,z\n", "x,z,-\n"],
    *[
        '1,"z\nz",2\n',
        '1,5" z,2\n',
        "Total,,750\n",
        "Source: us\n",
        '1,z,"1,234"\n',
        "007, z ,1e3\n",
    ],
    *[
        '1,"z,2\n3,z,4\n5,"z,6\n',
        " ,z,2\n",
        "1,z,  \n",
        '1,z,"\n',
        '",z,2\n',
        '1,z,"',
        '1,z,"123',
        "#1,z,2\n",
        "TOTAL,z,2\n",
        "\n\n",
        "\r\n",
        " ",
        "1,z,2",
        "nan,z,inf\n",
    ],
]


@pytest.mark.parametrize("oddity", ODDITIES)
@pytest.mark.parametrize("after", ["", "2,y,0.5\n"])
@pytest.mark.parametrize("row", ["1,x,2.5\n", "1.5,x,2.5\n", "one,x,$2.5\n"])
def test_reading_only_the_wanted_columns_changes_no_result(monkeypatch, oddity, after, row):
    text = "a,k,b\n" + row * 300 + oddity + after

    def outcome():
        try:
            table = read(text, Wanted(["b"]))
        except Exception as error:
            return error.detail
        return table.source, table.notes, [(values(c), labels(c), c.kind) for c in table.columns]

    selectively = outcome()
    monkeypatch.setattr(TextBody, "_read_as", lambda *_: False)
    assert outcome() == selectively


@pytest.mark.parametrize("label", ["k\tl", "k|l"])
def test_a_character_in_every_label_is_no_delimiter_if_the_header_lacks_it(label):
    text = "Report\n\nlabel;amount;count\n" + f"{label};1.5;3\n" * 30
    assert contents(text)["amount"] == [1.5] * 30


def test_a_name_with_its_unit_after_a_comma_may_head_decimal_commas():
    assert contents("Weight, kg\n5,5\n6\n7,25\n8,5\n9,5\n") == {
        "Weight, kg": [5.5, 6, 7.25, 8.5, 9.5]
    }
    assert "delimiter=none" in why_refused("Weight, kg\n" + "5,5\n" * 5)
    assert contents("id, age\n" + "5,23\n" * 5 + "6\n")["age"] == [23] * 5 + [None]


def test_commas_in_some_labels_of_aligned_text_are_no_delimiter():
    text = "n    m   place\n" + "1    2   Oslo\n" * 30 + "3    4   Lima,Peru\n5    6   Oslo\n" * 9
    text += "3    4   Lima,Peru\n" * 20
    assert contents(text)["m"] == [2] * 30 + [4, 6] * 9 + [4] * 20


def test_aligned_text_may_have_a_remark_on_some_rows_and_figures_in_its_footer():
    rows = "year  rain\n2020     5\n2021     6\n"
    assert contents(rows + "2022     7  Provisional\n")["rain"] == [5, 6, 7]
    assert "skip_footer" in why_refused(rows + "-99.99 1 2\nFrom us\n")
    assert contents(rows + "-99.99 1 2\nFrom us\n", skip_footer=2)["rain"] == [5, 6]
