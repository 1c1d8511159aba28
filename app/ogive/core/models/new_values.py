"""The distribution of a linear model's errors, and the limits that it sets on a new observation.

An error is a scale times a standard error term. Where the variance changes, the scale is the fit
of |residual| on the model's own columns (Glejser 1969), and otherwise it is constant. If the scaled
residuals pass for normal, the limits are Student's. If not, they lie at the residuals' ranks
p(n + 1), between which a further residual falls with chance `level` whatever its distribution.
"""

import inspect
import math

import numpy as np
import scipy  # scipy.stats loads on first use, which spares start-up its cost.

from ogive.core.families.normal import Normal
from ogive.core.fitting.distances import distances
from ogive.core.fitting.p_values import TABULATED, tabulated_p_values
from ogive.core.fitting.quadrature import condense
from ogive.core.lazy import lazy
from ogive.core.models.codings import rounding_step
from ogive.core.models.covariance import squared_lengths
from ogive.core.models.fitted_model import FittedModel, Forecast
from ogive.core.observations import Frame
from ogive.core.results import Floats, HypothesisTest, Ints
from ogive.core.sample import Sample
from ogive.core.spread_rows import spread_rows
from ogive.core.uncertainty.critical import t_critical, z_critical

_MOST_SCALED = 30_000
_LARGEST_FOR_SHAPIRO = 5000
_FEW_FOR_A_SCALE = 100
"""On fewer rows a fitted scale is so rough that dividing by it can itself spoil normality."""
_LEAST_SCALE = 0.15
"""As a share of the mean scale."""
_GOLDEN = (math.sqrt(5) - 1) / 2


class ErrorDistribution:
    def __init__(self, fit: FittedModel, scale: tuple[Floats, float] | None, level: float) -> None:
        """`scale` holds the effects of the fit of |residual|, and the mean of |residual|."""
        self._fit, self._scale, self._level = fit, scale, level
        self._frame = fit.design.frame
        self._df = self._frame.effective_n - fit.solution.rank

    def _fitted_sizes(self, directions: Floats) -> Floats:
        if self._scale is None:
            return np.ones(directions.shape[1])
        effects, mean = self._scale
        return effects @ directions / mean

    @lazy
    def _scaled(self) -> tuple[Sample, Floats, float]:
        """Some rows' residuals over their scales, their fitted sizes, and the least scale."""
        rows, weights = _some_rows(self._frame)
        residuals = self._fit.sums.residuals[rows]
        scales, least = self._fitted_sizes(self._fit.solution.basis(self._fit.design, rows)), 1.0
        if self._scale is not None:  # A straight fit runs too low where the true scale levels off.
            lowest = scales <= np.partition(scales, len(rows) // 10)[len(rows) // 10] + 1e-9
            least = max(min(np.abs(residuals[lowest]).mean() / self._scale[1], 1), _LEAST_SCALE)
        return Sample(residuals / np.maximum(scales, least), None, weights), scales, least

    @lazy
    def normality(self) -> HypothesisTest:
        """Rounding of y is first undone, by spreading the residuals evenly over its step."""
        step = rounding_step(self._frame["y"].values, self._fit.design.response)
        is_rounded = self._frame.n * (step / self._fit.std) ** 2 > 1.5
        if self._frame.sampled or (self._scale is None and not is_rounded):
            return normality_test(self._fit.ranked)
        sample, sizes, least = self._scaled
        shifts = np.zeros(sample.length)
        if is_rounded:
            shifts[sample.values.argsort()] = np.arange(sample.length) * _GOLDEN % 1 - 0.5
        values = sample.values + shifts * step / np.maximum(sizes, least)
        # A scale near 0 is too uncertain to divide by.
        tests = [normality_test(Sample(values[sizes > 0.4]))]
        if self._frame.n < _FEW_FOR_A_SCALE:
            tests.append(normality_test(self._fit.ranked))
        return max(tests, key=lambda test: np.nan_to_num(test.p_value, nan=-1))

    def limits(self, forecast: Forecast) -> tuple[Floats, Floats]:
        scaled, scales = self._fit.ranked, self._fitted_sizes(forecast.directions)
        stretch = math.sqrt(
            self._frame.effective_n / self._df
        )  # Residuals are smaller than errors.
        std = self._fit.std
        if self._scale is not None:
            scaled, _, least = self._scaled
            scales = np.maximum(scales, least)
            std = stretch * math.sqrt(np.average(scaled.values**2, weights=scaled.weights))
            # A scale rests on as many rows as the fitted value does.
            rows = 1 / squared_lengths(forecast.directions)
            few = np.clip(rows - 1, min(2, self._df), self._df)
            z = z_critical(self._level)
            excess = (z * z + 1) / 4 * (1 / few - 1 / self._df)
            scales = scales * (1 + excess + excess * excess)  # About the ratio of two t quantiles.
        if self.normality.p_value >= level_for_assumptions(self._frame):
            return self.normal_limits(forecast, std * scales)
        n = scaled.effective_n
        rank = (1 - self._level) / 2 * (n + 1) - 1
        shares = np.array([max(rank, 0), n - 1 - max(rank, 0)]) / (n - 1)
        low, high = stretch * scaled.quantiles(shares)
        if rank < 0:  # Too few rows to reach so far into the tails.
            reach = t_critical(self._df, self._level) * std
            further = math.log(2 / (1 - self._level)) / math.log(n + 1)  # As an exponential tail.
            low, high = min(low * further, -reach), max(high * further, reach)
        # A distribution with a sharp end loses coverage there in proportion to the fit's error.
        errors = np.nan_to_num(forecast.errors, nan=0.0)
        return forecast.fitted + low * scales - errors, forecast.fitted + high * scales + errors

    def normal_limits(
        self, forecast: Forecast, std: Floats | float | None = None
    ) -> tuple[Floats, Floats]:
        spread = np.hypot(forecast.errors, self._fit.std if std is None else std)
        margins = t_critical(self._df, self._level) * spread
        return forecast.fitted - margins, forecast.fitted + margins


def level_for_assumptions(frame: Frame) -> float:
    """Below this p-value, an assumption is not relied on. On few rows a test misses much."""
    return min(max(0.05, 0.35 - 0.006 * frame.effective_n), 0.2)


def normality_test(sample: Sample) -> HypothesisTest:
    if sample.sampled or sample.n < 3 or sample.min == sample.max:
        return HypothesisTest("shapiro_wilk", math.nan, math.nan)
    if sample.n > _LARGEST_FOR_SHAPIRO:
        data = condense(sample)
        found = distances(Normal.method_of_moments(data).model, data)
        p_value = tabulated_p_values(TABULATED["normal", "moments"], found, sample.n)[1]
        return HypothesisTest("anderson_darling", found.ad, p_value)
    x = sample.x if sample.w is None else sample.x.repeat(sample.w.astype(np.int64))
    # SciPy takes a range below 10⁻¹⁹ for 0.
    x = x / (sample.max - sample.min)
    # Its wrapper, for axes and missing values, takes longer than the test of 1,000 rows.
    result = inspect.unwrap(scipy.stats.shapiro)(x)
    return HypothesisTest("shapiro_wilk", float(result.statistic), float(result.pvalue))


def _some_rows(frame: Frame) -> tuple[Ints, Floats | None]:
    """Every observation with its sampling weight or, past a limit, a fair sample of them."""
    if frame.n > _MOST_SCALED:
        return spread_rows(frame, _MOST_SCALED), None
    rows = np.arange(frame.length)
    if frame.weights is None or frame.sampled:
        return rows, frame.weights
    return rows.repeat(frame.weights.astype(np.int64)), None
