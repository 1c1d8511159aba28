"""Every statistic. Its route, OpenAPI entry, formats and place in `summary` follow from here."""

from ogive.statistics.base import Operation
from ogive.statistics.boxplot import Boxplot
from ogive.statistics.correlation import Correlation
from ogive.statistics.describe import Describe
from ogive.statistics.distribution import Distribution
from ogive.statistics.dotplot import Dotplot
from ogive.statistics.ecdf import Ecdf
from ogive.statistics.fit import Fit
from ogive.statistics.histogram import Histogram
from ogive.statistics.histogram2d import Histogram2d
from ogive.statistics.interval import Interval
from ogive.statistics.kde import Kde
from ogive.statistics.pmf import Pmf
from ogive.statistics.qq import QQ
from ogive.statistics.regression import Regression
from ogive.statistics.risk import Risk
from ogive.statistics.smooth import Smooth
from ogive.statistics.violin import Violin

_DECLARED: list[type[Operation]] = [
    Describe,
    Histogram,
    Ecdf,
    Kde,
    QQ,
    Fit,
    Regression,
    Pmf,
    Boxplot,
    Violin,
    Dotplot,
    Interval,
    Distribution,
    Smooth,
    Risk,
    Correlation,
    Histogram2d,
]

STATISTICS = {statistic.name: statistic for statistic in _DECLARED}
