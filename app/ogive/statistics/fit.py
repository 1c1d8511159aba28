from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ogive.core.families.catalogue import FAMILIES, FamilyName
from ogive.core.fitting.estimator import Estimator, Method
from ogive.core.fitting.fit import FittedFamily, fit
from ogive.core.fitting.p_values import TABULATED, Bootstrap
from ogive.core.lazy import lazy
from ogive.core.results import CURVE_POINTS, Note
from ogive.core.sample import Sample
from ogive.data.table import Table
from ogive.query.groups import Group
from ogive.settings import enforce
from ogive.statistics.base import Outcome
from ogive.statistics.rounding import RoundingOptions
from ogive.statistics.variables import OneVariable
from ogive.statistics.weighted_variance import VarianceOptions

_LEAST_REPLICATE = 1000
"""A fit to a few values costs about as much as one to this many."""
_ADVICE = {
    "no_match": "Try method=mle.",
    "needs_mle": "Send method=mle for one.",
    "needs_bootstrap": "Send bootstrap=999, or method=mle, for one.",
    "overdispersed": "If it is known, send it as 'trials'.",
}


class Fit(RoundingOptions, VarianceOptions, OneVariable):
    """Families of distributions fitted to the data: one series for each, best AIC first."""

    name = "fit"
    result = FittedFamily
    example = {"data": [12, 15, 17, 18, 21, 24, 29, 35, 48, 80], "max_points": 20}

    family: Annotated[list[Literal[FamilyName, "all"]], Field(min_length=1, max_length=50)] = [
        "normal",
        "lognormal",
    ]
    """The families to fit, or `all`."""
    method: Method = "mle"
    """Maximum likelihood, or the method of moments."""
    trials: Annotated[int, Field(ge=1, le=10**15)] | None = None
    """The binomial's n, where it is known. Default: it is estimated."""
    bootstrap: Annotated[int, Field(ge=19, le=99_999)] | None = None
    """Samples to simulate, such as 999, for p-values that do not rest on large-sample theory.
    The normal, lognormal and exponential need none."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Seeds the bootstrap."""

    @model_validator(mode="after")
    def _trials_are_binomial(self) -> Self:
        if self.trials is not None and not {"binomial", "all"}.intersection(self.family):
            raise ValueError("'trials' belongs to family=binomial")
        return self

    @lazy
    def estimators(self) -> list[Estimator]:
        names = FAMILIES if "all" in self.family else dict.fromkeys(self.family)
        return [
            Estimator(
                FAMILIES[name],
                self.method,
                self.trials if name == "binomial" else None,
                self.weighted_variance,
            )
            for name in names
        ]

    @lazy
    def bootstrapped_families(self) -> int:
        """How many of the families may need the bootstrap."""
        if self.method == "moments":
            return len(self.estimators)
        return sum((each.family.name, "mle") not in TABULATED for each in self.estimators)

    def select(self, table: Table, notes: list[Note]) -> list[Group[Sample]]:
        groups = super().select(table, notes)
        if self.bootstrap:
            sizes = (max(g.data.n, _LEAST_REPLICATE) for g in groups if not g.data.sampled)
            enforce(
                "max_bootstrap_values",
                self.bootstrap * self.bootstrapped_families * sum(sizes),
                f"values to simulate (bootstrap × families × n, and n counts as at least "
                f"{_LEAST_REPLICATE:,}); ask for fewer samples or families",
            )
        return groups

    def compute(self, data: Sample) -> Outcome:
        bootstrap = Bootstrap(self.bootstrap, self.seed) if self.bootstrap else None
        # To be ranked with a family of counts, the others must give whole numbers a probability.
        has_counts = any(each.family.discrete for each in self.estimators) and data.is_whole
        rounding = self.rounding(data, without_ties=has_counts)
        return fit(data, self.estimators, rounding, self.max_points or CURVE_POINTS, bootstrap)

    def advice(self, code: str, data: Sample) -> str | None:
        return _ADVICE.get(code)
