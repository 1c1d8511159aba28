import numpy as np

from benchmarks.calibration.case import covers, one_column
from benchmarks.calibration.populations import NORMAL, RATINGS, SKEWED


def _simultaneous(population, **settings):
    def truth(series):
        return population.cdf(np.asarray(series["points"].x))

    check = covers("simultaneous band", "points.lower", truth, at_once=True)
    return one_column(population, [check], **settings)


CASES = [_simultaneous(NORMAL, quick=100), _simultaneous(RATINGS), _simultaneous(SKEWED)]
