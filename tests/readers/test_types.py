import pytest

from tests.readers.reading import read, values
from tests.service import ask, client, refusal, series


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("1.5", "number"),
        ("2024-01-31", "date"),
        ("2024-01-31 13:30:00", "datetime"),
        ("2024-01-31T13:30:00Z", "instant"),
        ("31 Jan 2024 13:30 +05:30", "instant"),
        ("13:30", "time"),
        ("30:00:00", "duration"),
        ("true", "boolean"),
        ("Oslo", "label"),
        ("", "empty"),
    ],
)
def test_a_column_of_text_has_the_type_of_its_cells(cell, expected):
    assert read(f"id,v\n1,{cell}\n2,{cell}\n").column("v").type == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1:22.31", "0:58.02"], [82.31, 58.02]),
        (["-1:30:00", "0:15:00"], [-5400, 900]),
        (["0 days 00:00:01.5", "1 day, 2:00:00"], [1.5, 93_600]),
        (["1970/01/01 3:00:00 AM GMT+2", "1970/01/01 1:00:00 AM GMT-5:30"], [3600, 23_400]),
        (["01/Jan/1970:03:00:00 +0200", "Thu, 01 Jan 1970 00:01:00 GMT"], [3600, 60]),
        (["1970-01-01 00:00:01,250", "1970-01-01 00:00:02,000"], [1.25, 2]),
        (["1970-01-01T00:00:01.123456789Z", "NA"], [1.123456789, None]),
        (["1970-01-01", "1970-01-01T00:01"], [0, 60]),
        (["103 b", "45", "7.5 ep", "3*", "2 (p)", "5 m"], [103, 45, 7.5, 3, 2, "?"]),
        (["$5.50", " $-   ", "-"], [5.5, 0, None]),
        (['=""38""', '=""007""'], [38, 7]),
    ],
)
def test_values_are_read_as_programs_write_them(cells, expected):
    text = "k,v\n" + "".join(f'a,"{cell}"\n' for cell in cells)
    assert values(read(text).column("v")) == expected


def test_an_array_inside_records_gives_a_row_for_each_element_when_it_is_named():
    records = [
        {"k": "a", "n": 1, "t": [1, 2], "p": [[0, "0.5"]], "items": [{"v": 7}, {"v": 8}]},
        {"k": "b", "n": 2, "t": [4], "p": [[0, "1"], [1, "2"]], "items": None},
    ]
    assert [each["sum"] for each in ask("describe", records, x="t", by="k")["series"]] == [3, 4]
    assert [series("describe", records, x=x)["sum"] for x in ("n", "p.2", "items.v")] == [
        3,
        3.5,
        15,
    ]
    assert "differ in length" in refusal("correlation", records, x="t", y="p.2")


@pytest.mark.parametrize(("charset", "written"), [("windows-1251", "cp1251"), ("latin1", "utf-8")])
def test_a_declared_charset_is_used_unless_it_is_a_default(charset, written):
    content, declared = "Цена\n5\n".encode(written), f"text/csv; charset={charset}"
    for sent in (
        {"content": content, "headers": {"content-type": declared}},
        {"files": {"file": ("a.csv", content, declared)}},
    ):
        assert client.post("/v1/inspect", **sent).json()["columns"][0]["name"] == "Цена"
