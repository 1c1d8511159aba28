import numpy as np
from scipy import stats

from benchmarks.calibration import populations as of
from benchmarks.calibration.case import covers, one_column

EXEMPT = {"hdi.lower": "It describes the sample, and is not a confidence interval."}
PROBS = [0.1, 0.95]


def _student_width(table):
    return (
        2
        * stats.t.isf(0.025, len(table["x"]) - 1)
        * np.std(table["x"], ddof=1)
        / len(table["x"]) ** 0.5
    )


def _case(population, weighted=False, **settings):
    textbook = _student_width if population is of.NORMAL and not weighted else None
    label = "proportion" if population.name.startswith("binary") else "mean"
    quantiles = np.array([population.quantile(p) for p in PROBS])
    checks = [
        covers(label, "mean_lower", population.mean, textbook=textbook, excused_by="heavy_tail"),
        covers("median", "median_lower", population.quantile(0.5), also=["points.lower"]),
        covers("quantiles", "quantiles.lower", quantiles),
    ]
    # Ten weighted rows often count as fewer than the six that a median's interval needs.
    settings.setdefault("may_decline_below", 30 if weighted else 0)
    return one_column(population, checks, {"probs": PROBS}, weighted, **settings)


CASES = [
    *(_case(each) for each in of.ORDINARY if each not in (of.SKEWED, of.RARE, of.ZERO_HEAVY)),
    _case(of.SKEWED, quick=30),
    _case(of.RARE, quick=100),
    _case(of.binary(0.002)),
    _case(of.ZERO_HEAVY, may_decline_below=30),
    _case(of.REVENUE, sizes=(10, 30, 100, 200, 1000, 10_000), may_decline_below=200, quick=200),
    _case(of.lognormal(1.5), may_decline_below=np.inf),
    _case(of.VERY_SKEWED, may_decline_below=np.inf),
    _case(of.NO_VARIANCE, may_decline_below=np.inf, quick=100),
    _case(of.HEAVY_ROWS, weighted=True, quick=100),
    *(_case(each, weighted=True) for each in (of.NORMAL, of.SKEWED, of.RARE, of.RATINGS)),
]
