"""The chart option, facets, colours and legends."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.charts.reading import marks, panels, svg, texts
from tests.service import post, refusal

rng = np.random.default_rng(19)
DATA = {
    "x": rng.normal(size=120) + np.arange(120) % 3 * 5,
    "sex": ["f", "m"] * 60,
    "site": ["a", "b", "c"] * 40,
    "dose": [1, 2, 5, 10, 20] * 24,
    "name": list("abcdefghij") * 12,
}


def titles(by, **chart):
    drawn = panels("kde", DATA, x="x", by=by, chart=chart)
    return [" ".join(each["title"]["text"]) for each in drawn if len(drawn) > 1]


def test_a_second_by_column_makes_facets_unless_the_option_says_otherwise():
    assert titles(["sex", "site"]) == ["site: a", "site: b", "site: c"]
    assert titles(["sex", "site"], facet="sex") == ["sex: f", "sex: m"]
    assert titles(["sex", "site"], facet=False) == []
    assert titles("sex", facet=True) == ["sex: f", "sex: m"]
    assert "'sex'" in refusal("kde", DATA, x="x", by="sex", format="svg", chart={"facet": "sx"})


def test_facets_share_their_axes_and_one_legend():
    drawn = panels("kde", DATA, x="x", by=["sex", "site"])
    for channel in "xy":
        domains = [each["layer"][0]["encoding"][channel]["scale"]["domain"] for each in drawn]
        assert domains == domains[:1] * 3
    assert texts(svg("kde", DATA, x="x", by=["sex", "site"]), "legend-label") == ["f", "m"]


@pytest.mark.parametrize("name", ["boxplot", "violin", "describe", "interval"])
def test_no_legend_repeats_the_axis(name):
    assert texts(svg(name, DATA, x="x", by="site"), "legend-label") == []


def test_only_ordered_groups_get_an_ordered_palette():
    def scale(by):
        return panels("kde", DATA, x="x", by=by)[0]["layer"][0]["encoding"]["color"]["scale"]

    assert scale("dose")["range"] == "ordinal"
    assert len(set(map(str, scale("name")["range"]))) == 10


@pytest.mark.parametrize("by", ["sex", ["sex", "site"]])
@pytest.mark.parametrize("size", [{"width": 350}, {"width": 1200, "height": 500}])
def test_the_picture_has_the_size_asked_for_and_its_text_is_not_shrunk(by, size):
    picture = svg("kde", DATA, x="x", by=by, chart=size | {"title": "Sites"})
    assert {side: int(picture.get(side)) for side in size} == size
    assert float(picture.get("viewBox").split()[2]) < 1.05 * size["width"]
    assert "Sites" in texts(picture, "title-text")


def test_a_dark_png_is_dark_to_its_edges():
    chart = {"theme": "dark", "width": 700}
    png = post("kde", DATA, x="x", by=["sex", "site"], format="png", chart=chart).content
    image = Image.open(io.BytesIO(png)).convert("RGBA")
    assert image.width == 1400
    assert image.getpixel((0, 0)) == image.getpixel((1399, 0)) == (0x17, 0x1C, 0x22, 255)


def test_the_same_request_gives_the_same_svg():
    first, second = (post("qq", DATA, x="x", format="svg").content for _ in range(2))
    assert b"url(#" in first
    assert first == second


def test_an_unknown_view_is_refused_with_the_choices():
    assert "stacked" in refusal("histogram", DATA, x="x", format="svg", chart={"view": "pie"})


def test_points_that_thinning_forced_in_are_rings():
    (panel,) = panels("qq", rng.normal(size=50_000), max_points=200)
    rings, dots = ([row["sample"] for row in marks(panel, kind)] for kind in ("point", "circle"))
    assert max(rings) > max(dots)
    assert min(map(abs, rings)) > 1.5


@pytest.mark.skipif(
    not (Path("/usr/share/fonts/opentype/noto").exists() and shutil.which("rsvg-convert")),
    reason="It needs fonts-noto-core, fonts-noto-cjk and librsvg2-bin",
)
@pytest.mark.parametrize("pair", ["東京", "서울", "عص", ("क्षेत्र (km)", "श्रेत्र (km)")])
def test_a_png_draws_each_script_and_not_empty_boxes(pair):
    def ink(label):
        png = post("kde", [1, 2, 4], format="png", chart={"title": label, "width": 240}).content
        return Image.open(io.BytesIO(png)).crop((0, 0, 100, 60)).tobytes()

    assert ink(pair[0]) != ink(pair[1])


def test_more_groups_than_colours_get_a_panel_each_but_rows_stay_together():
    data = DATA | {"name": [f"n{i % 24}" for i in range(120)]}
    assert len(panels("qq", data, x="x", by="name")) == 24
    assert len(panels("boxplot", data, x="x", by="name")) == 1
