"""The size of a difference in terms that have no unit."""

import math

from ogive.core.comparisons.arms import TwoArms
from ogive.core.comparisons.auc import Area, area_interval, area_under_curve, placements
from ogive.core.results import Estimate
from ogive.core.uncertainty.critical import t_critical, z_critical


def superiority(both: TwoArms, level: float) -> Estimate:
    """The chance that a row of the level exceeds one of the reference.

    With clusters or pairs, the placements are summed within each (Obuchowski 1997).
    """
    first, second = both.arms
    area = area_under_curve(first.sample, second.sample)
    if not first.clusters:
        return area_interval(area, level)
    if (smaller := min(first.independent_n, second.independent_n)) <= 1:
        return Estimate(area.estimate, math.nan, math.nan)
    a = first.error(placements(first["x"].values, second.sample))
    b = second.error(placements(second["x"].values, first.sample))
    widening = (t_critical(both.df(a, b), level) / z_critical(level)) ** 2
    variance = max(a.variance + b.variance - 2 * both.covariance(a, b), 0.0) * widening
    return area_interval(Area(area.estimate, variance, smaller), level)


def hedges_g(both: TwoArms) -> float:
    """The difference of means over the pooled SD, less its bias (Hedges 1981)."""
    first, second = (arm.sample.moments for arm in both.arms)
    m, n = (arm.effective_n for arm in both.arms)
    df = m + n - 2
    if df < 2 or not first.population_std + second.population_std > 0:
        return math.nan
    pooled = math.hypot(
        first.population_std * math.sqrt(m / df), second.population_std * math.sqrt(n / df)
    )
    return (first.mean - second.mean) / pooled * (1 - 3 / (4 * df - 1))


def cohens_h(first: float, second: float) -> float:
    """The difference of two proportions on the scale 2 arcsin √p (Cohen 1988)."""
    return 2 * (math.asin(math.sqrt(first)) - math.asin(math.sqrt(second)))
