import numpy as np
import pytest

from tests.references import plotting_positions, z
from tests.service import series


@pytest.mark.parametrize("values", [[3] * 20, [0] * 99 + [50]])
def test_equal_quantiles_make_one_stack(values):
    got = series("dotplot", values)
    assert (got["points"]["x"], got["points"]["stack"]) == ([values[0]] * 20, list(range(1, 21)))
    assert got["width"] > 0


def test_dots_are_quantiles_within_half_a_width_of_their_stack():
    values = np.exp(z(999))
    got = series("dotplot", values, dots=50)
    quantile, x, stack = map(np.array, got["points"].values())
    assert quantile == pytest.approx(np.quantile(values, plotting_positions(50)))
    assert np.abs(quantile - x).max() <= got["width"] / 2
    assert np.all(np.diff(quantile[stack == 1]) >= got["width"])


def test_a_log_axis_changes_no_quantile():
    x = [12.5, 15, 22.4, 30, 90, 140.8, 300, 810]
    linear, log = (series("dotplot", x, scale=scale)["points"] for scale in ("linear", "log"))
    assert log["quantile"] == linear["quantile"]
