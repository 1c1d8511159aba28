import numpy as np
import pytest

from ogive.core.sample import Sample
from ogive.core.spread_rows import largest, thinned_rows


@pytest.mark.parametrize("weighted", [False, True])
def test_thinned_rows_have_the_true_tails_by_their_weights(weighted):
    random = np.random.default_rng(5)
    x = random.standard_normal(200_000)
    data = Sample(x, weights=random.uniform(1, 5, len(x)) if weighted else None)
    extremes = np.concatenate([largest(x, 50), largest(-x, 50)])
    rows, weight = thinned_rows(data, extremes, 2000, x)
    assert len(rows) <= 2000
    assert set(extremes) <= set(rows)
    assert weight.sum() == pytest.approx(200_000)
    assert weight[np.abs(x[rows]) > 3].sum() / 200_000 == pytest.approx(0.0027, abs=0.0007)
