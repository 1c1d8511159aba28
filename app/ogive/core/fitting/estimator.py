"""A family and a method: what turns a sample into a distribution."""

import math
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.families.base import Family, ParameterError, ParameterEstimate, ValueDomain
from ogive.core.families.counting import Binomial
from ogive.core.families.discrete import LARGEST_COUNT
from ogive.core.families.normal import Normal
from ogive.core.fitting.likelihood import Likelihood
from ogive.core.fitting.quadrature import Quadrature, condense
from ogive.core.fitting.rounding import Rounding, RoundingCells
from ogive.core.fitting.std_errors import design_errors, information_errors
from ogive.core.results import UndefinedError
from ogive.core.sample import Sample
from ogive.core.uncertainty.standard_error import WeightedVariance

Method = Literal["mle", "moments"]

_ZEROS_OVER_NEXT = 30
_NEEDS: dict[ValueDomain, str] = {
    "positive": "values above 0",
    "non-negative": "values of 0 or more",
    "unit": "values strictly between 0 and 1",
    "count": "whole numbers from 0 to 10^15",
}


class Estimator(NamedTuple):
    family: type[Family]
    method: Method = "mle"
    trials: int | None = None
    """The binomial's n, where it is known."""
    weighted_variance: WeightedVariance = "design"

    @property
    def free_parameters(self) -> int:
        return len(self.family.parameter_names()) - (self.trials is not None)

    def estimate(self, data: Quadrature, cells: RoundingCells | None = None) -> ParameterEstimate:
        """With `cells`, the maximum is that of the rounded values' likelihood."""
        try:
            # Two cells are fitted ever better as the spread shrinks, so they have no maximum.
            if cells and len(cells.low) > 2 and self.method == "mle" and not self.family.discrete:
                return self._from_cells(cells)
            return self._from_values(data)
        except (ParameterError, ArithmeticError):
            message = f"The {self.family.name} family's estimates are beyond what float64 resolves."
            raise UndefinedError("out_of_range", message) from None

    def std_errors(
        self, estimate: ParameterEstimate, sample: Sample, cells: RoundingCells | None
    ) -> list[float]:
        """The estimate's own or, under sampling weights, design-based ones."""
        model, errors, _ = estimate
        # The normal's moments are its maximum likelihood estimates, but for a factor near 1.
        is_likeliest = self.method == "mle" or isinstance(model, Normal)
        if not (sample.sampled and is_likeliest and self.weighted_variance == "design"):
            return list(errors)
        found = design_errors(model, sample, cells, errors)
        if isinstance(model, Binomial):  # An estimated n adds to the error of p.
            found[1] = math.hypot(found[1], model.p * found[0] / model.n)
        return found

    def _from_values(self, data: Quadrature) -> ParameterEstimate:
        family, sample = self.family, data.sample
        if not _in_domain(sample, family.domain):
            message = f"The {family.name} family needs {_NEEDS[family.domain]}."
            raise UndefinedError("outside_support", message)
        if self.trials is not None:
            return Binomial.with_trials(data, self.trials)
        if sample.min == sample.max and (self.free_parameters > 1 or not sample.max):
            sample.require_spread()
        # With equal values, the one parameter's estimate is the same by either method.
        if self.method == "mle" or sample.min == sample.max:
            return family.maximum_likelihood(data)
        return family.method_of_moments(data, self.weighted_variance)

    def _from_cells(self, cells: RoundingCells) -> ParameterEstimate:
        """Climbs from the estimate for exact values, which stands if rounding barely moves it."""
        exact = None
        with suppress(UndefinedError):
            exact = self._from_values(cells.tally)
        start = exact or self._from_values(condense(_spread_over(cells, self.family.domain)))
        model = Likelihood.of_cells(cells).maximum_from(start.model)
        if exact and model is exact.model:
            return ParameterEstimate(model, exact.std_errors)
        return ParameterEstimate(model, information_errors(model, cells, start.std_errors))


def nodes_of(sample: Sample, rounding: Rounding) -> Quadrature:
    return rounding.cells.tally if rounding.cells else condense(sample)


def _spread_over(cells: RoundingCells, domain: ValueDomain) -> Sample:
    """Eight values across each cell, so that ties and rounded zeros do not prevent a first fit."""
    sample, low, high = cells.tally.sample, cells.low, cells.high
    x, w = cells.tally.x, cells.tally.w
    assert w is not None
    # Zeros that far outnumber the next values, as among payments, were not rounded to 0.
    may_be_rounded = w[0] / (high[0] - low[0]) < _ZEROS_OVER_NEXT * w[1] / (x[1] - x[0])
    if domain != "real" and (sample.min > 0 or (sample.min == 0 and may_be_rounded)):
        low = np.maximum(low, 0)
    if domain == "unit" and sample.max <= 1:
        high = np.minimum(high, 1)
    values = low[:, None] + (high - low)[:, None] * (np.arange(0.5, 8) / 8)
    spread = Sample(values.ravel(), weights=w.repeat(8))
    spread.effective_n = sample.effective_n
    return spread


def _in_domain(sample: Sample, domain: ValueDomain) -> bool:
    match domain:
        case "real":
            return True
        case "positive":
            return sample.min > 0
        case "non-negative":
            return sample.min >= 0
        case "unit":
            return sample.min > 0 and sample.max < 1
        case "count":
            return sample.min >= 0 and sample.max <= LARGEST_COUNT and sample.is_whole
