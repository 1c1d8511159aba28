import json
import re
from functools import cache
from importlib.metadata import distribution
from urllib.parse import quote

import numpy as np
import pytest
from jsonschema_rs import Draft7Validator

from ogive.statistics.registry import STATISTICS
from ogive.statistics.summary import SUMMARISED
from tests.charts.reading import drawn_text
from tests.service import post, refusal
from tests.statistics.test_conformance import AWKWARD, BASE, awkward, columns, flattened, table

NASTY = ["<script>alert(1)</script>", "a\\'\"] + datum.x", "line\nbreak\x01", "constructor"]


@cache
def vega_lite():
    path = distribution("altair").locate_file("altair/vegalite/v6/schema/vega-lite-schema.json")
    # Its references hold characters that a URI may not.
    text = re.sub(r'(?<="\$ref": "#)(\\.|[^"])+', _as_uri, path.read_text(encoding="utf-8"))
    return Draft7Validator(json.loads(text))


def _as_uri(reference):
    return quote(json.loads(f'"{reference[0]}"'))


def chart(name, data=None, **options):
    response = post(name, data, format="vega-lite", **options)
    assert response.status_code == 200, response.text
    spec = response.json()
    assert vega_lite().is_valid(spec)
    assert not any("url" in path for path in flattened(spec))
    return spec


@pytest.mark.parametrize("name", STATISTICS)
def test_every_example_is_a_valid_chart_that_draws(name):
    chart(name, **STATISTICS[name].example)
    assert drawn_text(name, **STATISTICS[name].example)


@pytest.mark.parametrize("name", SUMMARISED)
def test_groups_and_columns_are_named_as_text_whatever_they_hold(name):
    x, by = NASTY[1], "a.b[0]"
    data = dict(zip([x, "y"], table(BASE[:40], name).values(), strict=True)) | {by: NASTY * 10}
    options = json.loads(json.dumps(columns(name)).replace('"x",', json.dumps(x) + ","))
    options |= {"by": by} | ({"x": x} if options["x"] == "x" else {})
    options |= {"x": f"{x}@2,4"} if name == "crosstab" else {}
    chart(name, data, **options)
    text = " ".join(drawn_text(name, data, **options))
    assert all(label in text for label in [by, NASTY[0], "line break", "constructor"])


@pytest.mark.parametrize("name", SUMMARISED)
def test_awkward_data_still_makes_a_valid_chart(name):
    for values in [[], *(awkward(case, name) for case in AWKWARD)]:
        chart(name, table(values, name), max_points=20, **columns(name))


def test_a_series_that_is_not_drawn_is_named_with_its_reason():
    text = drawn_text("kde", {"x": [1, 1, 2, 5], "g": ["flat", "flat", "b", "b"]}, by="g")
    assert any("flat is not drawn" in line and "two different" in line for line in text)


def test_each_column_and_each_statistic_of_a_summary_has_a_panel():
    assert len(chart("kde", table(BASE))["concat"]) == 2
    assert len(chart("summary", BASE, statistics=["ecdf", "qq", "boxplot"])["concat"]) == 3


def test_the_chart_holds_the_answers_points_on_a_log_axis():
    points = post("kde", BASE, scale="log").json()["series"][0]["points"]
    line = chart("kde", BASE, scale="log")["layer"][-1]
    assert [row["density"] for row in line["data"]["values"]] == points["density"]
    assert line["encoding"]["x"]["scale"]["type"] == "log"


def test_dates_get_a_time_axis():
    days = np.datetime64("2019-06-01") + np.arange(200) * np.timedelta64(9, "D")
    content = "day,y\n" + "".join(f"{day},{i % 7 + i}\n" for i, day in enumerate(days))
    assert "2022" in drawn_text("smooth", content.encode(), x="day")
    assert "2022" in drawn_text("histogram", content.encode(), x="day")


def test_a_png_is_a_png():
    response = post("violin", BASE, format="png")
    assert (response.headers["content-type"], response.content[:4]) == ("image/png", b"\x89PNG")


@pytest.mark.parametrize(
    "limit", [{"max_chart_points": 100}, {"max_chart_series": 1}, {"max_chart_seconds": 1e-4}]
)
def test_a_chart_past_a_limit_is_refused_and_the_next_is_drawn(limit, configure, monkeypatch):
    configure(**limit)
    assert next(iter(limit)).upper() in refusal("kde", table(BASE), format="svg")
    monkeypatch.undo()
    assert "density" in drawn_text("kde", BASE)
