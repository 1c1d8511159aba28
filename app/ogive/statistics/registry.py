"""Every statistic. Its route, OpenAPI entry, formats and place in `summary` follow from here."""

from ogive.statistics import describe, registry_distributions, registry_models
from ogive.statistics.base import Operation

_DECLARED: list[type[Operation]] = [
    describe.Describe,
    *registry_distributions.DECLARED,
    *registry_models.DECLARED,
]

STATISTICS = {statistic.name: statistic for statistic in _DECLARED}
