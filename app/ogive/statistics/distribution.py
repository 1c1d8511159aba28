import math
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ogive.core.families.base import Family
from ogive.core.families.catalogue import FAMILIES, FamilyName
from ogive.core.families.categorical import Categorical
from ogive.core.families.distribution import DistributionSummary, summarise
from ogive.core.lazy import lazy
from ogive.core.observations import Observations
from ogive.core.results import CURVE_POINTS, UndefinedError
from ogive.query.groups import Group
from ogive.report import Report
from ogive.settings import enforce
from ogive.statistics.base import PointOptions
from ogive.statistics.fields import USUAL_PROBS, Count, NumberList, Probabilities


class Distribution(PointOptions):
    """A distribution's curve, quantiles, moments, probabilities and random draws. Takes no data."""

    name: ClassVar[str] = "distribution"
    result: ClassVar[type] = DistributionSummary
    example: ClassVar[dict[str, Any]] = {
        "family": "gamma",
        "parameters": {"shape": 2, "rate": 0.5},
        "between": [1, 5],
        "draws": 5,
        "max_points": 20,
    }

    family: Literal[FamilyName, "categorical"] = "normal"
    """The family, as `fit` names it, or `categorical`."""
    parameters: dict[str, float] | None = None
    """Each parameter by name, as `fit` returns them; for `categorical`, each label's weight."""
    at: NumberList | None = None
    """Where to evaluate the density and CDF. Default: a grid over 99.9% of the distribution."""
    probs: Probabilities | None = None
    """The quantiles to return. Default: 0.05, 0.25, 0.5, 0.75 and 0.95."""
    between: Annotated[list[float | None], Field(min_length=2, max_length=2)] | None = None
    """Two values, for the probability from one to the other. Null leaves an end open."""
    draws: Count | None = None
    """How many random values to return."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Seeds the draws."""

    @model_validator(mode="after")
    def _options_suit_the_family(self) -> Self:
        if self._has_text_labels and (self.at or self.probs or self.between):
            raise ValueError("'at', 'probs' and 'between' need categories that are numbers")
        if self._ends and self._ends[0] > self._ends[1]:
            raise ValueError("'between' should be in ascending order")
        return self

    @lazy
    def model(self) -> Family | Categorical:
        if self.family == "categorical":
            enforce("max_bins", len(self.parameters or ()), "categories")
            return Categorical(self.parameters or {})
        return FAMILIES[self.family].given(self.parameters or {})

    @property
    def _has_text_labels(self) -> bool:
        return isinstance(self.model, Categorical) and not self.model.is_numeric

    @property
    def _ends(self) -> tuple[float, float] | None:
        if self.between is None:
            return None
        low, high = self.between
        return -math.inf if low is None else low, math.inf if high is None else high

    def report(self) -> Report:
        report, no_data = Report(self.name), Group(None, {}, Observations(0, None, None, None))
        try:
            with np.errstate(all="ignore"):
                summary = summarise(
                    self.model,
                    at=None if self.at is None else np.array(self.at),
                    budget=self.max_points or CURVE_POINTS,
                    probs=np.array([] if self._has_text_labels else self.probs or USUAL_PROBS),
                    between=self._ends,
                    draws=self.draws or 0,
                    seed=self.seed,
                )
            report.add(no_data, summary)
        except ArithmeticError:
            message = "The distribution reaches beyond what float64 can hold."
            why = UndefinedError("out_of_range", message, family=self.family)
            report.add_undefined(no_data, self.result, why)
        return report
