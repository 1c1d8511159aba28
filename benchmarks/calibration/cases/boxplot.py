from benchmarks.calibration.case import covers, one_column
from benchmarks.calibration.populations import (
    HEAVY_ROWS,
    HEAVY_TAILED,
    NORMAL,
    RATINGS,
    ROUNDED,
    SKEWED,
    ZERO_HEAVY,
)

EXEMPT = dict.fromkeys(["lower_fence", "lower_whisker"], "It describes the sample.")


def notches(population, **settings):
    check = covers("notches", "lower_notch", population.quantile(0.5))
    return one_column(population, [check], **settings)


CASES = [
    notches(NORMAL, quick=10),
    *map(notches, (SKEWED, HEAVY_TAILED, RATINGS, ROUNDED, ZERO_HEAVY)),
    notches(SKEWED, weighted=True, may_decline_below=30),
    notches(HEAVY_ROWS, may_decline_below=30),
]
