"""Every statistic. Its route, OpenAPI entry, formats and place in `summary` follow from here."""

from typing import Any, NamedTuple

from ogive.charts import curves, distributions, relations, strips
from ogive.report import Chart, Layout
from ogive.statistics.base import Statistic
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


class Entry(NamedTuple):
    statistic: type[Statistic[Any]] | type[Distribution]
    chart: Chart
    layout: Layout = Layout()


_ENTRIES = [
    Entry(Describe, strips.describe, Layout(default_table="series", points_in_row="quantile")),
    Entry(Histogram, curves.histogram),
    Entry(Ecdf, curves.ecdf),
    Entry(Kde, curves.kde),
    Entry(QQ, distributions.qq, Layout(keys=("family",))),
    Entry(Fit, distributions.fit, Layout(keys=("family",))),
    Entry(Regression, relations.regression),
    Entry(Pmf, curves.pmf),
    Entry(Boxplot, strips.boxplot),
    Entry(Violin, strips.violin),
    Entry(Dotplot, strips.dotplot),
    Entry(Interval, strips.interval),
    Entry(Distribution, distributions.distribution, Layout(keys=("family",), arrays=("draws",))),
    Entry(Smooth, relations.smooth),
    Entry(Risk, relations.risk),
    Entry(Correlation, relations.correlation),
    Entry(Histogram2d, relations.histogram2d),
]

REGISTRY = {entry.statistic.name: entry for entry in _ENTRIES}
STATISTICS = {name: entry.statistic for name, entry in REGISTRY.items()}
