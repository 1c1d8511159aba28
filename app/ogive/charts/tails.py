"""Whether a few far values would squeeze all the others into a corner of a linear axis."""

import numpy as np
from numpy.typing import ArrayLike

REFRAMED = "reframed"
"""The code of a warning that a chart's view is not the default one. It becomes a footnote."""
_LEAST_SHARE = 0.08


def is_squeezed(low: float, high: float, least: float, greatest: float) -> bool:
    """Whether the range from `low` to `high` takes too little of the axis to show its shape."""
    return bool(high - low < _LEAST_SHARE * (greatest - least))


def wants_log(values: ArrayLike, weights: ArrayLike | None = None) -> bool:
    """Whether the middle 80% of the values need a logarithmic axis."""
    values = np.asarray(values, float)
    weights = np.ones_like(values) if weights is None else np.asarray(weights, float)
    known = np.isfinite(values) & (weights > 0)
    if np.count_nonzero(known) < 5 or values[known].min() < 0:
        return False
    least, greatest = values[known].min(), values[known].max()
    low, high = np.quantile(
        values[known], [0.1, 0.9], weights=weights[known], method="inverted_cdf"
    )
    return bool(low < high < greatest / 10) and is_squeezed(low, high, least, greatest)
