"""Every statistic. Its route, OpenAPI entry, formats and place in `summary` follow from here."""

from typing import Any, NamedTuple

from ogive.charts.plots import (
    bars,
    comparisons,
    curves,
    distributions,
    models,
    outcomes,
    profile,
    relations,
    strips,
)
from ogive.report import ChartFunction, ResultLayout
from ogive.statistics.base import Statistic
from ogive.statistics.boxplot import Boxplot
from ogive.statistics.compare import Compare
from ogive.statistics.correlation import Correlation
from ogive.statistics.crosstab import Crosstab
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
from ogive.statistics.profile import Profile
from ogive.statistics.qq import QQ
from ogive.statistics.regression import Regression
from ogive.statistics.risk import Risk
from ogive.statistics.roc import Roc
from ogive.statistics.smooth import Smooth
from ogive.statistics.survival import Survival
from ogive.statistics.violin import Violin


class Entry(NamedTuple):
    statistic: type[Statistic[Any]] | type[Distribution]
    chart: ChartFunction
    layout: ResultLayout = ResultLayout()
    is_quick: bool = False
    """Whether its default method takes under 20 ms on any 100,000 numbers, in up to 32 columns."""


_BOX = "q1 median q3 *_fence *_whisker *_notch"
_DENSITY = "x bounds.* value"

_ENTRIES = [
    Entry(
        Describe,
        strips.describe,
        ResultLayout(
            "series", points_in_row="quantile", on_x="mean min q? median max mode value quantile.*"
        ),
        is_quick=True,
    ),
    Entry(Histogram, curves.histogram, ResultLayout(on_x="left right"), is_quick=True),
    Entry(Ecdf, curves.ecdf, ResultLayout(on_x="x"), is_quick=True),
    Entry(Kde, curves.kde, ResultLayout(on_x=_DENSITY, without_points="masses"), is_quick=True),
    Entry(
        QQ,
        distributions.qq,
        ResultLayout(keys=("family",), on_x="theoretical sample lower upper"),
        is_quick=True,
    ),
    Entry(Fit, distributions.fit, ResultLayout(keys=("family",), on_x="x"), is_quick=True),
    Entry(
        Regression,
        models.regression,
        ResultLayout(
            on_x="x", on_y="observed fitted p*:*lower p*:*upper", without_points="coefficients"
        ),
        is_quick=True,
    ),
    Entry(Pmf, bars.pmf, ResultLayout(on_x="value"), is_quick=True),
    Entry(Boxplot, strips.boxplot, ResultLayout(on_x=f"{_BOX} value"), is_quick=True),
    Entry(
        Violin,
        strips.violin,
        ResultLayout(on_x=f"{_BOX} {_DENSITY}", without_points="masses"),
        is_quick=True,
    ),
    Entry(Dotplot, strips.dotplot, ResultLayout(on_x="x"), is_quick=True),
    Entry(Interval, strips.interval, ResultLayout(on_x="mean median estimate *lower *upper")),
    Entry(
        Distribution, distributions.distribution, ResultLayout(keys=("family",), arrays=("draws",))
    ),
    Entry(Smooth, relations.smooth, ResultLayout(on_x="x", on_y="y fitted")),
    Entry(Risk, relations.risk),
    Entry(Correlation, relations.correlation),
    Entry(
        Histogram2d,
        relations.histogram2d,
        ResultLayout(on_x="x_left x_right", on_y="y_bottom y_top"),
    ),
    Entry(
        Profile,
        profile.profile,
        ResultLayout("series", on_x="left right min q? median max mean", has_small_bars=True),
    ),
    Entry(
        Compare,
        comparisons.compare,
        ResultLayout("series", keys=("label",), on_x="value reference_value"),
    ),
    Entry(Crosstab, outcomes.crosstab),
    Entry(Roc, outcomes.roc, ResultLayout(on_x="threshold")),
    Entry(Survival, outcomes.survival),
]

REGISTRY = {entry.statistic.name: entry for entry in _ENTRIES}
STATISTICS = {name: entry.statistic for name, entry in REGISTRY.items()}
