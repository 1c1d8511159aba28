"""A family and a method: what turns a sample into a distribution."""

from typing import Literal, NamedTuple

from ogive.core.families.base import Domain, Estimate, Family, ParameterError
from ogive.core.families.counting import Binomial
from ogive.core.families.discrete import LARGEST_COUNT
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import UndefinedError
from ogive.core.sample import Sample

Method = Literal["mle", "moments"]

_NEEDS: dict[Domain, str] = {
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

    @property
    def free_parameters(self) -> int:
        return len(self.family.parameter_names()) - (self.trials is not None)

    def estimate(self, data: Quadrature) -> Estimate:
        family, sample = self.family, data.sample
        if not _in_domain(sample, family.domain):
            message = f"The {family.name} family needs {_NEEDS[family.domain]}."
            raise UndefinedError("outside_support", message)
        try:
            if self.trials is not None:
                return Binomial.with_trials(data, self.trials)
            if sample.min == sample.max and (self.free_parameters > 1 or not sample.max):
                sample.require_spread()
            # With equal values, the one parameter's estimate is the same by either method.
            if self.method == "mle" or sample.min == sample.max:
                return family.maximum_likelihood(data)
            return family.method_of_moments(data)
        except (ParameterError, ArithmeticError):
            message = f"The {family.name} family's estimates are beyond what float64 can resolve."
            raise UndefinedError("out_of_range", message) from None


def _in_domain(sample: Sample, domain: Domain) -> bool:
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
