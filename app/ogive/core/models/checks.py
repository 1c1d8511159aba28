"""Tests of the four assumptions behind least squares.

RESET is Ramsey's (1969). The Breusch–Pagan test is studentised as by Koenker (1981). The p-value of
the Durbin–Watson statistic comes from the beta distribution on [0, 4] that has its exact mean and
variance under this design (Durbin and Watson 1971).
"""

import math

import numpy as np
import scipy  # scipy.stats loads on first use, which spares start-up its cost.
from scipy.special import betainc, chdtrc, fdtrc

from ogive.core.families.normal import Normal
from ogive.core.fitting.distances import distances
from ogive.core.fitting.p_values import TABULATED, tabulated_p_values
from ogive.core.fitting.quadrature import condense
from ogive.core.models.design import Design
from ogive.core.models.results import ModelChecks, ModelTest
from ogive.core.models.scan import CUBE, ONE, RESIDUAL, RESIDUAL_SQUARE, SQUARE, Scan
from ogive.core.results import Note
from ogive.core.sample import Sample

_LARGEST_FOR_SHAPIRO_WILK = 5000
_NEGLIGIBLE = 1e-10
"""The share of a sum of squares below which a difference of such sums is rounding error."""

_WHY_UNDEFINED = {
    "linearity": "RESET needs spare rows, and powers of the fit that the model does not yet hold",
    "normality": "it needs at least three residuals that are not all equal",
    "homoscedasticity": "it needs a predictor that varies, and residuals of more than one size",
    "independence": "it needs at least two more rows than terms",
}


def no_test() -> ModelTest:
    return ModelTest(math.nan, math.nan)


def check(design: Design, sums: Scan, residuals: Sample, notes: list[Note]) -> ModelChecks:
    frame, rank = design.frame, sums.projections.shape[1]
    total = sums.gram.tolist()
    beyond_model = (sums.gram - sums.projections @ sums.projections.T).tolist()
    checks = ModelChecks(
        _reset(total, beyond_model, frame.effective_n - rank),
        _normality(residuals),
        _breusch_pagan(total, beyond_model, frame.effective_n, rank),
        no_test() if frame.sampled else _durbin_watson(sums, design),
    )
    if frame.sampled:
        for test in vars(checks).values():
            test.p_value = math.nan
        message = "Sampling weights leave no p-values, and no test of normality or independence."
        notes.append(Note("weighted", message, "checks"))
        return checks
    for name, test in vars(checks).items():
        if math.isnan(test.p_value):
            message = f"There is no check of {name}: {_WHY_UNDEFINED[name]}."
            notes.append(Note("check_undefined", message, "checks"))
    if frame.weights is not None:
        message = "The check of independence takes each row's repeats to follow one another."
        notes.append(Note("counts_in_order", message, "checks"))
    return checks


Sums = list[list[float]]


def _add_regressors(
    total: Sums, left: Sums, target: int, extra: tuple[int, ...]
) -> tuple[float, int]:
    """The further sum of squares of `target` that `extra` explain, and how many of them are new."""
    explained, added = 0.0, 0
    for k in extra:
        pivot = left[k]
        if pivot[k] > _NEGLIGIBLE * total[k][k]:
            explained += pivot[target] ** 2 / pivot[k]
            added += 1
            left = [
                [value - row[k] * other / pivot[k] for value, other in zip(row, pivot, strict=True)]
                for row in left
            ]
    return explained, added


def _reset(total: Sums, beyond_model: Sums, df: float) -> ModelTest:
    explained, added = _add_regressors(total, beyond_model, RESIDUAL, (SQUARE, CUBE))
    if not added or df <= added:
        return no_test()
    # Where the powers fit exactly, F is as large as rounding lets one tell.
    rss = total[RESIDUAL][RESIDUAL]
    f = explained / added / (max(rss - explained, 1e-15 * rss) / (df - added))
    return ModelTest(f, float(fdtrc(added, df - added, f)))


def _breusch_pagan(total: Sums, beyond_model: Sums, n: float, rank: int) -> ModelTest:
    """n R² for the squared residuals on the model's terms and a constant."""
    u = RESIDUAL_SQUARE
    by_constant, added = _add_regressors(total, beyond_model, u, (ONE,))
    variation = total[u][u] - total[u][ONE] ** 2 / total[ONE][ONE]
    df = rank + added - 1
    if not df or variation <= _NEGLIGIBLE * total[u][u]:
        return no_test()
    statistic = n * max(1 - (beyond_model[u][u] - by_constant) / variation, 0.0)
    return ModelTest(statistic, float(chdtrc(df, statistic)))


def _normality(residuals: Sample) -> ModelTest:
    if residuals.sampled or residuals.n < 3 or residuals.min == residuals.max:
        return no_test()
    if residuals.n > _LARGEST_FOR_SHAPIRO_WILK:
        data = condense(residuals)
        found = distances(Normal.method_of_moments(data).model, data)
        null = TABULATED["normal", "moments"]
        return ModelTest(found.ad, tabulated_p_values(null, found, residuals.n)[1])
    # SciPy takes a range below 1e-19 for none.
    x, counts = residuals.x / (residuals.max - residuals.min), residuals.w
    w, p_value = scipy.stats.shapiro(x if counts is None else x.repeat(counts.astype(np.int64)))
    return ModelTest(float(w), float(p_value))


def _durbin_watson(sums: Scan, design: Design) -> ModelTest:
    """d = eᵀAe / eᵀe, whose moments follow from the traces of MA and (MA)², with M = I − QQᵀ."""
    n, steps = design.frame.n, sums.steps[:-1, :-1]
    df = n - len(steps)
    d = float(sums.steps[-1, -1]) / sums.rss
    roughness = float(steps.trace())
    trace = 2 * (n - 1) - roughness
    trace_of_square = 6 * n - 8 - 4 * (roughness - sums.step_pairs) + float(np.vdot(steps, steps))
    mean = trace / df
    variance = 2 * (trace_of_square - trace * mean) / (df * (df + 2))
    if df < 2 or variance * df <= _NEGLIGIBLE:
        return ModelTest(d, math.nan)
    size = mean * (4 - mean) / variance - 1
    a, b, share = size * mean / 4, size * (1 - mean / 4), min(d / 4, 1.0)
    return ModelTest(d, 2 * float(min(betainc(a, b, share), betainc(b, a, 1 - share))))
