from ogive.statistics import correlation, histogram2d, regression, risk, smooth
from ogive.statistics.base import Operation

DECLARED: list[type[Operation]] = [
    regression.Regression,
    smooth.Smooth,
    risk.Risk,
    correlation.Correlation,
    histogram2d.Histogram2d,
]
