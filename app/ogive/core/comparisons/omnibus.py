"""Tests of all levels at once, and Holm's correction for testing them one by one."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from ogive.core.comparisons.arms import Error
from ogive.core.comparisons.estimators import Mean
from ogive.core.comparisons.means import nearer_to_pooled, shared_skewness
from ogive.core.results import Floats, HypothesisTest


def welch_anova(means: Sequence[Mean], is_textbook: bool) -> HypothesisTest:
    """Welch (1951). On skewed data it must also reject with variances nearer to the pooled one."""
    values, errors = np.array([each.value for each in means]), [each.error for each in means]
    own = _welch_f(values, errors)
    if is_textbook or not (skewness := shared_skewness(means)):
        return HypothesisTest("welch_anova", *own)
    p_value = max(own[1], _welch_f(values, nearer_to_pooled(errors, skewness))[1])
    return HypothesisTest("welch_anova_skew_corrected", own[0], p_value)


def _welch_f(values: Floats, errors: Sequence[Error]) -> tuple[float, float]:
    variances, df = np.array([each[:2] for each in errors]).T
    k, weights = len(values), variances.min() / variances
    shares, values = weights / weights.sum(), values - values[0]
    doubt = float(((1 - shares) ** 2 / df).sum()) / (k * k - 1)
    between = float((np.square(values - shares @ values) / variances).sum()) / (k - 1)
    f = between / (1 + 2 * (k - 2) * doubt)
    return f, float(fdtrc(k - 1, 1 / (3 * doubt), f))


def simes(p_values: Floats) -> HypothesisTest:
    """The least of m p / rank (Simes 1986). It holds for comparisons that share a reference."""
    ordered = np.sort(p_values[np.isfinite(p_values)])
    if not len(ordered):
        return HypothesisTest("simes", math.nan, math.nan)
    scaled = ordered * len(ordered) / np.arange(1, len(ordered) + 1)
    return HypothesisTest("simes", float(ordered[0]), float(scaled.min()))


def holm(p_values: Floats) -> Floats:
    """Holm (1979). A comparison with no p-value does not count."""
    order = p_values.argsort()[: np.isfinite(p_values).sum()]
    adjusted = p_values.copy()
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)
