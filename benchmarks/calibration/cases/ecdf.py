import numpy as np

from benchmarks.calibration import populations as of
from benchmarks.calibration.case import covers, one_column


def _simultaneous(population, **settings):
    def truth(series):
        return population.cdf(np.asarray(series["points"].x))

    check = covers("simultaneous band", "points.lower", truth, at_once=True)
    return one_column(population, [check], **settings)


def _pointwise(population, **settings):
    at = [float(population.quantile(p)) for p in (0.02, 0.5, 0.9, 0.995)]
    checks = [
        covers("pointwise band", f"points.lower.{index}", population.cdf(x))
        for index, x in enumerate(at)
    ]
    return one_column(population, checks, {"band": "pointwise", "at": at}, **settings)


# The bands depend on the values only through their order, so these stand for all populations.
CASES = [
    make(population, weighted=weighted, quick=100 if population is of.HEAVY_ROWS else None)
    for make in (_simultaneous, _pointwise)
    for population, weighted in [
        (of.SKEWED, False),
        (of.RATINGS, False),
        (of.SKEWED, True),
        (of.HEAVY_ROWS, True),
    ]
]
