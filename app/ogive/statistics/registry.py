"""Every statistic. Its route, OpenAPI entry, formats and place in `summary` follow from here."""

from ogive.statistics import (
    boxplot,
    describe,
    dotplot,
    ecdf,
    histogram,
    kde,
    pmf,
    registry_distributions,
    registry_models,
    violin,
)
from ogive.statistics.base import Operation

_DECLARED: list[type[Operation]] = [
    describe.Describe,
    pmf.Pmf,
    histogram.Histogram,
    ecdf.Ecdf,
    kde.Kde,
    boxplot.Boxplot,
    violin.Violin,
    dotplot.Dotplot,
    *registry_distributions.DECLARED,
    *registry_models.DECLARED,
]

STATISTICS = {statistic.name: statistic for statistic in _DECLARED}
