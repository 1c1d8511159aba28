"""The Durbin–Watson test that successive residuals are uncorrelated.

d = eᵀAe / eᵀe, where A takes squared differences. Its p-value comes from the beta distribution on
[0, 4] with its mean and variance under this design, which follow from the traces of MA and (MA)²,
with M = I − QQᵀ (Durbin and Watson 1971).
"""

import math

import numpy as np
from scipy.special import betainc

from ogive.core.models.design import products
from ogive.core.models.fitted_model import FittedModel
from ogive.core.results import Floats, HypothesisTest

_ROWS_READ = 50_000
"""Beyond so many rows the design hardly moves the moments, and a part of it is enough."""


def durbin_watson(fit: FittedModel, variance_changes: bool) -> HypothesisTest:
    n, e, rss = fit.design.frame.n, fit.sums.residuals, fit.sums.rss
    d = max(2 - float(2 * (e[1:] @ e[:-1]) + e[0] ** 2 + e[-1] ** 2) / rss, 0.0)
    steps, step_pairs = _steps_of_columns(fit)
    df, roughness = n - len(steps), float(steps.trace())
    trace = 2 * (n - 1) - roughness
    trace_of_square = 6 * n - 8 - 4 * (roughness - step_pairs) + float(np.vdot(steps, steps))
    mean = trace / df
    variance = 2 * (trace_of_square - trace * mean) / (df * (df + 2))
    if df < 2 or variance * df <= 1e-10:
        return HypothesisTest("durbin_watson", d, math.nan)
    if variance_changes:  # d varies more where large residuals come together.
        pairs = e[1:] * e[:-1]
        variance *= min(max(n * float(pairs @ pairs) / rss**2, 1), n / 8 + 1)
    size = mean * (4 - mean) / variance - 1
    a, b, share = size * mean / 4, size * (1 - mean / 4), min(d / 4, 1.0)
    p_value = 2 * float(min(betainc(a, b, share), betainc(b, a, 1 - share)))
    return HypothesisTest("durbin_watson", d, p_value)


def _steps_of_columns(fit: FittedModel) -> tuple[Floats, float]:
    """DᵀD for the differences D between successive rows of Q, and D's summed lagged products."""
    design, rank = fit.design, fit.solution.rank
    steps, pairs, read = np.zeros((rank, rank)), 0.0, 0
    for rows in design.slices()[:: design.frame.length // _ROWS_READ + 1]:
        overlap = min(rows.start, 2)  # Two rows carry the differences across the blocks.
        basis = fit.solution.basis(design, slice(rows.start - overlap, rows.stop))
        differences = basis[:, 1:] - basis[:, :-1]
        steps += products(differences[:, overlap // 2 :], differences[:, overlap // 2 :])
        pairs += float(np.vecdot(differences[:, 1:], differences[:, :-1]).sum())
        read += basis.shape[1] - overlap
    return steps * (design.frame.length / read), pairs * (design.frame.length / read)
