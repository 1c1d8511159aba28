import numpy as np
import pytest
from scipy.stats import shapiro

from ogive.core.fitting.shapiro_wilk import shapiro_wilk


@pytest.mark.parametrize("n", [3, 4, 5, 6, 11, 12, 200, 5000])
def test_agrees_with_scipy_in_each_of_roystons_ranges(n):
    x = np.sort(np.random.default_rng(n).standard_t(20, n))
    assert shapiro_wilk(x) == pytest.approx(tuple(shapiro(x)), rel=1e-4)
