import numpy as np
import pytest
from scipy.special import betaincinv

from ogive.core.fitting.order_limits import order_limits
from ogive.core.thinning import ranks_keeping_tails


@pytest.mark.parametrize("n", [1, 2, 21, 25, 100, 20_000, 10**6])
@pytest.mark.parametrize("level", [0.1, 0.5, 0.8, 0.95, 0.99, 0.999999])
def test_limits_are_within_a_thousandth_of_the_bands_width_and_exact_at_the_ends(n, level):
    i = ranks_keeping_tails(n, 300) + 1.0
    exact = betaincinv(i, n + 1 - i, [[(1 - level) / 2], [(1 + level) / 2]])
    errors = np.abs(order_limits(i, n, level) - exact) / (exact[1] - exact[0])
    assert errors.max() < 1e-3
    assert max(errors[:, :10].max(), errors[:, -10:].max()) < 1e-8
