"""Tests of the four assumptions behind least squares.

RESET is Ramsey's (1969). The Breusch–Pagan test is studentised as by Koenker (1981). Each test is
meant to keep its level when only another assumption fails. So where the variance seems to change,
RESET is also made as a robust score test (Wooldridge 1991) and the larger p-value is given.
On skewed errors a row of leverage h distorts its neighbours' squared residuals, so for its p-value
the Breusch–Pagan statistic is divided by 1 + 3h, a factor that was set by simulation.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

from ogive.core.models.design import Design, products
from ogive.core.models.durbin_watson import durbin_watson
from ogive.core.models.fitted_model import FittedModel
from ogive.core.models.least_squares import Solution
from ogive.core.models.new_values import ErrorDistribution, level_for_assumptions, normality_test
from ogive.core.models.results import ModelChecks
from ogive.core.models.scan import Scan
from ogive.core.models.serial import is_sorted
from ogive.core.results import Floats, HypothesisTest, Note

_RESIDUAL, _SQUARE, _CUBE, _RESIDUAL_SQUARE, _ONE, _SIZE = range(6)
"""The auxiliary variables: powers of the residuals and the fitted values, 1, and |residual|."""

_NEGLIGIBLE = 1e-10
"""The share of a sum of squares below which a difference of such sums is rounding error."""

_METHODS = "reset", "shapiro_wilk", "breusch_pagan", "durbin_watson"
_WHY_UNDEFINED = {
    "linearity": "RESET needs spare rows, and powers of the fit that the model does not yet hold",
    "normality": "it needs at least three residuals that are not all equal",
    "homoscedasticity": "it needs a predictor that varies, and residuals of more than one size",
    "independence": "it needs two more rows than terms, neither tallied nor sorted by y",
}

Sums = list[list[float]]


class VarianceTest(NamedTuple):
    statistic: float
    df: float

    def p_value(self, inflation: float = 1.0) -> float:
        return float(chdtrc(self.df, self.statistic / inflation))


class AuxiliaryRegressions:
    """Of the residuals on powers of the fit, and of the residuals' sizes on the model's columns."""

    def __init__(self, design: Design, solution: Solution) -> None:
        self._design, self._solution = design, solution
        self._trend = solution.effects.copy()
        """Takes the orthonormal columns to the fitted values, centred and of unit length."""
        self._trend[: design.intercept] = 0
        length = math.sqrt(self._trend @ self._trend)
        is_flat = length <= 1e-14 * math.sqrt(design.frame.length)
        self._trend *= 0 if is_flat else 1 / length

    def _variables(self, basis: Floats, residuals: Floats) -> Floats:
        table, fitted = np.empty((6, len(residuals))), self._trend @ basis
        table[_RESIDUAL], table[_ONE] = residuals, 1
        np.multiply(fitted, fitted, out=table[_SQUARE])
        np.multiply(fitted, table[_SQUARE], out=table[_CUBE])
        np.multiply(residuals, residuals, out=table[_RESIDUAL_SQUARE])
        np.abs(residuals, out=table[_SIZE])
        return table

    def measure(self, basis: Floats, residuals: Floats, weights: Floats | None) -> Floats:
        """The variables' products with the others of their test, and then with the columns."""
        table = self._variables(basis, residuals)
        weighted = table if weights is None else table * weights
        sums = np.zeros((6, 6 + len(basis)))
        sums[:3, :3] = products(weighted[:3], table[:3])
        sums[3:, 3:5] = products(weighted[3:], table[3:5])
        sums[1:, 6:] = products(weighted[1:], basis)
        return sums

    def _sums(self, sums: Scan) -> tuple[Sums, Sums]:
        """The variables' products: whole, and beyond what the model's columns explain."""
        total, projections = sums.measured[:, :6], sums.measured[:, 6:]
        return total.tolist(), (total - projections @ projections.T).tolist()

    def breusch_pagan(self, sums: Scan) -> VarianceTest:
        """n R² for the squared residuals on the model's terms and a constant."""
        (total, beyond_model), u = self._sums(sums), _RESIDUAL_SQUARE
        by_constant, added = _add_regressors(total, beyond_model, u, (_ONE,))
        variation = total[u][u] - total[u][_ONE] ** 2 / total[_ONE][_ONE]
        df = self._solution.rank + len(added) - 1
        if not df or variation <= _NEGLIGIBLE * total[u][u]:
            return VarianceTest(math.nan, math.nan)
        share = max(1 - (beyond_model[u][u] - by_constant) / variation, 0.0)
        return VarianceTest(self._design.frame.effective_n * share, df)

    def scale(self, sums: Scan, variance: VarianceTest) -> tuple[Floats, float] | None:
        """The effects of |residual| and its mean, unless the variance passes for constant."""
        if not variance.p_value() < 2 * level_for_assumptions(self._design.frame):
            return None
        return sums.measured[_SIZE, 6:], sums.measured[_SIZE, _ONE] / self._design.frame.n

    def reset(self, sums: Scan, is_robust: bool) -> HypothesisTest:
        total, beyond_model = self._sums(sums)
        explained, added = _add_regressors(total, beyond_model, _RESIDUAL, (_SQUARE, _CUBE))
        df = self._design.frame.effective_n - self._solution.rank - len(added)
        if not added or df <= 0:
            return HypothesisTest("reset", math.nan, math.nan)
        # Where the powers fit exactly, F is as large as rounding lets one tell.
        f = explained / len(added) / (max(sums.rss - explained, 1e-15 * sums.rss) / df)
        test = HypothesisTest("reset", f, float(fdtrc(len(added), df, f)))
        if is_robust and (robust := self._robust_reset(sums, added)).p_value > test.p_value:
            return robust
        return test

    def _robust_reset(self, sums: Scan, added: list[int]) -> HypothesisTest:
        basis, residuals, leverage, copies = sums.sample
        powers = self._variables(basis, residuals)[added] - sums.measured[added, 6:] @ basis
        scores = powers * residuals / np.sqrt(np.maximum(1 - leverage, 1e-9))
        total = sums.measured[_RESIDUAL, added]
        statistic = float(total @ np.linalg.lstsq((scores * copies) @ scores.T, total)[0])
        return HypothesisTest("robust_reset", statistic, float(chdtrc(len(added), statistic)))


def _add_regressors(
    total: Sums, left: Sums, target: int, extra: tuple[int, ...]
) -> tuple[float, list[int]]:
    """The further sum of squares of `target` that `extra` explain, and which of them are new."""
    explained, added = 0.0, []
    for k in extra:
        pivot = left[k]
        if pivot[k] > _NEGLIGIBLE * total[k][k]:
            explained += pivot[target] ** 2 / pivot[k]
            added.append(k)
            left = [
                [value - row[k] * other / pivot[k] for value, other in zip(row, pivot, strict=True)]
                for row in left
            ]
    return explained, added


def no_checks() -> ModelChecks:
    return ModelChecks(*(HypothesisTest(method, math.nan, math.nan) for method in _METHODS))


def check(
    fit: FittedModel,
    auxiliary: AuxiliaryRegressions,
    variance: VarianceTest,
    errors: ErrorDistribution,
    is_classical: bool,
) -> ModelChecks:
    frame, checks = fit.design.frame, no_checks()
    leverage = _typical_leverage(fit)
    # Rows of high leverage pull the fit to them, and so hide their variance.
    is_robust = not is_classical and variance.p_value() < 0.4 + leverage / 3
    checks.homoscedasticity.statistic = variance.statistic
    checks.homoscedasticity.p_value = variance.p_value(1 if is_classical else 1 + 3 * leverage)
    checks.linearity = auxiliary.reset(fit.sums, is_robust and not frame.sampled)
    checks.normality = normality_test(fit.ranked) if is_classical else errors.normality
    if frame.weights is None:
        test = durbin_watson(fit, is_robust)
        if is_classical or not (test.p_value < 0.05 and _is_only_sorted(fit)):
            checks.independence = test
    if frame.sampled:
        message = "Sampling weights leave no p-values, and no test of normality or independence."
        return _without_p_values(checks, vars(checks), fit, Note("weighted", message, "checks"))
    for name, test in vars(checks).items():
        if math.isnan(test.p_value):
            message = f"There is no check of {name}: {_WHY_UNDEFINED[name]}."
            fit.notes.append(Note("check_undefined", message, "checks"))
    if fit.covariance.kind in ("serial", "cr1", "cr2") and not is_classical:
        message = (
            "The other checks need independent rows, so only that of independence has a p-value."
        )
        names = "linearity", "normality", "homoscedasticity"
        return _without_p_values(checks, names, fit, Note("dependent_rows", message, "checks"))
    return checks


def _typical_leverage(fit: FittedModel) -> float:
    """Σ h² / Σ h."""
    _, _, leverage, copies = fit.sums.sample
    return float(leverage**2 @ copies / (leverage @ copies))


def _is_only_sorted(fit: FittedModel) -> bool:
    """A y that follows a predictor closely is in order when that predictor is."""
    trends = (abs(np.sign(np.diff(x.values)).mean()) for x in fit.design.predictors)
    return is_sorted(fit.design.frame["y"].values) and max(trends) < 0.9


def _without_p_values(
    checks: ModelChecks, names: Iterable[str], fit: FittedModel, why: Note
) -> ModelChecks:
    fit.notes.append(why)
    return replace(
        checks, **{name: replace(getattr(checks, name), p_value=math.nan) for name in names}
    )
