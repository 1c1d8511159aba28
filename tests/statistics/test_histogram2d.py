import numpy as np
import pytest

from tests.service import ask, refusal, series


@pytest.mark.parametrize("bins", ["auto", "sturges", 10, [7, 30]])
def test_counts_agree_with_the_edges_as_returned(bins):
    x, y = np.random.default_rng(0).normal(size=(2, 20_000)).round(1)
    cells = series("histogram2d", {"x": x, "y": y}, bins=bins)["points"]
    across = np.unique(cells["x_left"] + cells["x_right"])
    up = np.unique(cells["y_bottom"] + cells["y_top"])
    counts = np.histogram2d(x, y, [across, up])[0]
    densities = np.histogram2d(x, y, [across, up], density=True)[0]
    assert cells["count"] == counts[counts > 0].tolist()
    assert cells["density"] == pytest.approx(densities[counts > 0])
    assert sum(cells["count"]) == len(x)


def test_decimal_values_fall_in_the_bins_that_start_with_them():
    tenths = [i / 10 for i in range(11)]
    cells = series("histogram2d", {"x": tenths, "y": tenths}, bins=10)["points"]
    assert (cells["x_left"], cells["count"]) == (tenths[:-1], [1] * 9 + [2])


def test_whole_numbers_get_a_cell_apiece():
    cells = series("histogram2d", {"x": [1, 1, 2, 5], "y": [3, 3, 4, 4]})["points"]
    assert (cells["x_left"], cells["y_top"]) == ([0.5, 1.5, 4.5], [3.5, 4.5, 4.5])


def test_groups_share_the_grid():
    data = {"x": [0, 1, 9, 10], "y": [0, 1, 3, 4], "g": list("aabb")}
    first, second = ask("histogram2d", data, by="g", bins="2")["series"]
    assert (first["points"]["x_right"], second["points"]["x_left"]) == ([5], [5])


def test_a_grid_past_the_limit_is_refused():
    assert "OGIVE_MAX_BINS" in refusal("histogram2d", {"x": [1, 2], "y": [1, 2]}, bins=1000)
