"""The docs' Vega-Lite recipes give charts that draw."""

import shutil

import pytest
import vl_convert

from tests.clients.recipes import recipe, run
from tests.service import ROOT


@pytest.mark.skipif(not all(map(shutil.which, ["curl", "jq"])), reason="It needs curl and jq")
@pytest.mark.parametrize(
    ("name", "text", "areas"),
    [("edited.vl.json", "What homes sell for", 1), ("own.vl.json", "Old Town", 4)],
)
def test_a_recipes_chart_is_drawn_with_its_data(name, text, areas, server, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    run(recipe(name, server), tmp_path)
    svg = vl_convert.vegalite_to_svg((tmp_path / name).read_text(), allowed_base_urls=[server])
    assert f">{text}<" in svg
    assert svg.count("mark-area") == areas
