import gzip
import json

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ogive.api.payload import unpack
from ogive.problems import RequestError
from ogive.readers import tally
from ogive.readers.json import columns as json_columns
from ogive.readers.json import numbers as json_numbers
from ogive.readers.json import records as json_records
from ogive.readers.json.syntax import Span, members
from ogive.readers.options import FileOptions
from tests.readers.reading import EVERYTHING, contents, labels, read, values, why_refused
from tests.service import client, refusal, series


@pytest.fixture(params=["small", "large"], scope="module", autouse=True)
def path(request):
    """Every test runs again with the readers of long text applied to short text."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "large":
            patch.setattr(json_numbers, "LEAST_BYTES_FOR_POLARS", 0)
            patch.setattr(tally, "_BLOCK", 5)
            patch.setattr(json_columns, "LEAST_BYTES_FOR_POLARS", 0)
            patch.setattr(json_records, "_LEAST_BYTES_FOR_STRUCTS", 0)
        yield


def read_body(text):
    return unpack(text.encode(), "").read(FileOptions(), EVERYTHING)


SOUND = ["0", "-0", "10", "-1.5", "0.05", "100.001", "1e5", "1E+05", "2e-03", "null", "9" * 25]
UNSOUND = [
    *[
        "",
        " ",
        "+1",
        "01",
        "-01",
        "00",
        "1.",
        ".5",
        "-.5",
        "1.e3",
        "1e",
        "-",
        "1 2",
        "1e999",
        "--1",
    ],
    *["NaN", "nan", "inf", "Infinity", "-Infinity", "nul", "NULL", "0x1", "1_0", "1\x1f", "\x0c1"],
    *["9" * 400, "true", "false", "[2]", "[]", "{}", '"a"', "\ufeff1", "1e+", "1+1", "]"],
]


def check_against_orjson(array, wrapper):
    try:
        items = orjson.loads(array)
    except orjson.JSONDecodeError:
        with pytest.raises(RequestError):
            read_body(wrapper % array)
        return
    if items and isinstance(items[0], dict | list):
        return  # Records, or rows.
    expected = [
        None if item is None else float(item) if type(item) in (int, float) else "?"
        for item in items
    ]
    if all(type(item) is bool or item is None for item in items):
        expected = [item if item is None else float(item) for item in items]
    assert values(read_body(wrapper % array).columns[0]) == expected


@pytest.mark.parametrize("item", SOUND + UNSOUND)
def test_any_one_item_in_any_place_meets_the_verdict_of_orjson(item):
    for array in (f"[{item}]", f"[{item},1]", f"[1,{item}]", f"[1e1, {item}, null]"):
        check_against_orjson(array, '{"data":%s}')


@settings(max_examples=150)
@given(
    items=st.lists(
        st.sampled_from(SOUND * 12 + UNSOUND) | st.floats(allow_nan=False).map(repr), max_size=8
    ),
    comma=st.sampled_from([",", ", ", ",\n  ", " ,", ",\r\n\t"]),
    padding=st.sampled_from(["", " ", "\n  "]),
    wrapper=st.sampled_from(['{"data":%s}', '{ "bins": 3, "data" : {"v": %s } ,"x":["v"]}\n']),
)
def test_an_array_meets_the_verdict_of_orjson(items, comma, padding, wrapper):
    check_against_orjson(f"[{padding}{comma.join(items)}{padding}]", wrapper)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(['"a"', '"a"', ",", ",", ", ", '"', '""', '","', " ", "1", "\t"])))
def test_a_jumble_of_strings_and_commas_meets_the_verdict_of_orjson(pieces):
    text = f"[{''.join(pieces)}]"
    try:
        items = orjson.loads(text)
    except orjson.JSONDecodeError:
        assert "malformed" in why_refused(f'{{"a":{text}}}')
    else:
        assert labels(read(text).columns[0]) == [str(item).strip() or None for item in items]


@given(st.lists(st.none() | st.text('ab, "\\é]', min_size=1).map(lambda t: f"k{t}k")))
def test_an_array_of_strings_keeps_every_one(strings):
    for separators in ((",", ":"), (", ", ": ")):
        text = json.dumps({"data": strings}, separators=separators, ensure_ascii=False)
        assert labels(read_body(text).columns[0]) == strings


@pytest.mark.parametrize(
    "text",
    [
        *[
            '{"data":[1]}x',
            '{"data":[1],}',
            '{"data":[1]',
            '{"data":[1],"bins":03}',
            "[1,2",
            "[1,2]]",
        ],
        *['{"data":{"a":[1],"b":[1,]}}', '{"data":["a""b"]}', '{"data":["a",,"b"]}', '["a","b"'],
        *['{"data":[1,,2],"data":[1]}', '[{"a":1},]', '{"a":1}\n{"a":', "{'a': [1]}", "// c\n[1]"],
    ],
)
def test_malformed_json_is_a_400(text):
    assert "JSON" in refusal("describe", text.encode(), status=400)


@pytest.mark.parametrize("text", ["[1,NaN]", '{"data":[1, -Infinity]}', '[{"a":NaN}]'])
def test_nan_and_infinity_are_refused_with_what_to_write_instead(text):
    assert "write null" in refusal("describe", text.encode(), status=400)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[true,false,null]", {"x": [1, 0, None]}),
        ('[1.5,true,2,"2",3,"NA",[2]]', {"x": [1.5, "?", 2, "?", 3, None, "?"]}),
        ('["1.234","$2","n/a",""]', {"x": [1.234, 2, None, None]}),
        ('{"a":[1,2],"b":["u"]}', {"a": [1, 2], "b": ["u"]}),
        ('[{"a":1},{"a":2},{"a":1.5}]', {"a": [1, 2, 1.5]}),
        ('[{"a":1},{"b":2},{"b":3,"a":4}]', {"a": [1, None, 4], "b": [None, 2, 3]}),
        ('[{"a":{"b":1}},{"a":null}]', {"a.b": [1, None]}),
        ('{"a":1}\r\n\r\n{"a":2.5,"data":"u"}\r\n', {"a": [1, 2.5], "data": [None, "u"]}),
        ('{"a":1,"b":"u"}\n', {"a": [1], "b": ["u"]}),
        ('{"count":2,"results":[{"a":1},{"a":2}]}', {"a": [1, 2]}),
        ('{"a":1}\r{"a":2}\r', {"a": [1, 2]}),
        ("[]", {"x": []}),
    ],
)
def test_json_files_of_every_shape_are_tables(text, expected):
    assert contents(text) == expected


@pytest.mark.parametrize("data", [[1.5, True], [1.5, [2]], [[1, 2], [3, 4]], [{"a": 1}, 2], 5])
def test_what_is_not_a_number_is_never_made_one(data):
    assert refusal("describe", data)


def test_labels_keep_every_digit_of_a_big_integer():
    big = [2**53 + 1, 2**53, 10**30 + 1]
    assert labels(read(json.dumps(big)).columns[0]) == list(map(str, big))
    assert labels(read(json.dumps([{"k": k} for k in big])).columns[0]) == list(map(str, big))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_is_read_as_windows_saves_it(encoding):
    assert series("describe", '{"data":{"é":[1,3]},"x":"é"}'.encode(encoding))["mean"] == 2
    assert contents('[{"é":1}]'.encode(encoding)) == {"é": [1]}


def test_deep_nesting_is_refused():
    for depth in (20, 100_000):
        nest = "[" * depth + "]" * depth
        assert "MAX_JSON_DEPTH" in why_refused(f"[1,{nest}]")
        assert "MAX_JSON_DEPTH" in why_refused(f'[{{"a":{nest}}}]')
        assert "MAX_JSON_DEPTH" in refusal("describe", f'{{"data":[1],"probs":{nest}}}'.encode())


@pytest.mark.parametrize(
    "kind", ["text/csv", "application/x-www-form-urlencoded", "multipart/form-data"]
)
def test_a_request_object_is_one_whatever_its_content_type_and_may_be_gzipped(kind):
    body = b'{"data":[1,2,6],"probs":[0.5]}'
    for content in (body, gzip.compress(body)):
        response = client.post("/v1/describe", content=content, headers={"content-type": kind})
        assert response.json()["series"][0]["points"]["value"] == [2]


@pytest.mark.parametrize(
    "body", [b"x=price&by=city", b'{"x":"price"}', b'{"x":["price"],"by":"k"}']
)
def test_options_without_data_are_told_how_to_send_some(body):
    form = {"content-type": "application/x-www-form-urlencoded"}
    response = client.post("/v1/describe", content=body, headers=form)
    assert response.status_code == 422
    assert '"data"' in response.json()["detail"]


def test_a_cut_off_upload_is_a_400():
    form = {"content-type": "multipart/form-data; boundary=b"}
    body = b'--b\r\nContent-Disposition: form-data; name="file"\r\n\r\nv\n1\n2\n'
    assert client.post("/v1/describe", content=body, headers=form).status_code == 400
    assert client.post("/v1/describe", content=body + b"\r\n--b--", headers=form).status_code == 200
    assert "cut off" in refusal("describe", gzip.compress(b"v\n1\n2\n")[:-9], status=400)


@pytest.mark.parametrize(
    "text",
    [
        '[["a", "b"], [1, 2], [3, 4]]',
        '{"a": {"0": 1, "1": 3}, "b": {"1": 4, "0": 2}}',
        '{"0": {"a": 1, "b": 2}, "1": {"a": 3, "b": 4}}',
        '{"ok": true, "result": {"count": 2, "rows": [{"a": 1, "b": 2}, {"a": 3, "b": 4}]}}',
    ],
)
def test_a_file_may_hold_its_table_as_pandas_and_web_services_write_it(text):
    assert contents(text) == {"a": [1, 3], "b": [2, 4]}


@pytest.mark.parametrize("option", [b'"edges": [0, 4]', b'"bins": 2'])
def test_an_option_among_the_columns_is_neither_data_nor_ignored(option):
    assert "under data" in refusal("histogram", b'{"x": [1, 2, 4], %b}' % option)
    assert series("histogram", b'{"x": [1, 2], "width": [3, 4]}', x="width")["n"] == 2


@pytest.mark.parametrize(
    "text",
    [
        b'{"columns": ["a", "b"], "index": [0, 1], "data": [[1, 2], [3, 4]]}',
        b'{"rows": [[1, 2], [3, 4]], "columns": [{"name": "a", "type": "int"}, {"name": "b"}]}',
        b'{"result": {"column_names": ["a", "b"], "data": [[1, 2], [3, 4]]}}',
    ],
)
def test_rows_may_stand_beside_their_names(text):
    assert series("describe", text, x="b")["sum"] == 6


def test_of_several_arrays_of_records_the_one_with_the_named_columns_is_used():
    text = b'{"out": {"months": [{"m": 1, "v": 2}], "hours": [{"t": 3, "v": 4}, {"t": 5, "v": 6}]}}'
    assert series("describe", text, x="t")["sum"] == 8
    assert "sheet= among 'out.months', 'out.hours'" in refusal("describe", text, x="v")
    assert series("describe", text, x="v", sheet="out.hours")["sum"] == 10
    assert "no sheet 'days'" in refusal("describe", text, x="t", sheet="days")


def test_rows_beside_names_give_way_to_records_and_never_hide_options():
    text = b'{"fields": ["a"], "bounds": [[0], [90]], "records": [{"a": 1}, {"a": 3}]}'
    assert series("describe", text, x="a")["sum"] == 4
    assert "'columns'" in refusal("describe", b'{"data": [[1]], "columns": ["a"], "weights": "a"}')


def test_the_tables_of_one_file_share_the_limit_on_values(monkeypatch):
    monkeypatch.setattr("tests.service.settings.max_values", 150)
    sparse = [{f"k{i}": 1} for i in range(10)]
    assert "OGIVE_MAX_VALUES" in why_refused(orjson.dumps({"a": sparse, "b": sparse}))


@pytest.mark.parametrize("tail", ["", ", null", ",", ", 01"])
def test_an_array_read_in_pieces_is_judged_as_a_whole(monkeypatch, tail):
    monkeypatch.setattr(json_numbers, "_PIECE_BYTES", 30_000)
    text = f"[{', '.join(map(str, range(60_000)))}{tail}]".encode()
    found = json_numbers.flat_numbers(Span.of(text))
    if tail in ("", ", null"):
        np.testing.assert_array_equal(found, np.array(json.loads(text), float))
    else:
        assert found is None


def test_nested_options_beside_long_data_are_split_as_by_a_parser():
    request = {"a": {"b": {"é]": [{}, "}"]}}, "data": [1.5] * 300_000, "c": [[1], "\\"]}
    found = members(Span.of(json.dumps(request, ensure_ascii=False).encode()))
    assert {name: json.loads(bytes(span.view)) for name, span in found.items()} == request
