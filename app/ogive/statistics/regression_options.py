"""The options of `regression`, and which of them go together."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ogive.core.models.specification import Loss, ResponseFamily
from ogive.query.options import Names
from ogive.statistics.fields import Level
from ogive.statistics.new_rows import Cell, NewRows
from ogive.statistics.outcomes import LevelName
from ogive.statistics.variables import TwoVariables

_HIGHEST_DEGREE = 20

_EXCLUDED = {
    ("cluster", "covariance=hc3"): "clustered errors are robust",
    ("cluster", "covariance=serial"): "clustered errors allow for any dependence within a cluster",
    ("counts", "covariance=serial"): "tallies have no order",
    ("random", "covariance=serial"): "for dependent errors on repeated rows, send cluster",
    ("family", "loss"): "a binomial or Poisson model is fitted by likelihood",
    ("family", "y_transform"): "the family's link transforms the mean",
    ("family", "random"): "for repeated rows in a binomial or Poisson model, send cluster",
    ("random", "loss"): "for repeated rows under another loss, send cluster",
    ("random", "weights"): "for repeated rows under sampling weights, send cluster",
    ("random", "cluster"): "random effects allow for dependence within their groups",
    ("random", "covariance=hc3"): "for robust errors on repeated rows, send cluster",
}


def _sensible_degree(degree: int) -> int:
    if degree > _HIGHEST_DEGREE:
        raise ValueError(f"should be at most {_HIGHEST_DEGREE}; smooth follows any curve")
    return degree


class RegressionOptions(TwoVariables):
    x: Names = ["x"]
    """The predictors, by name or as `column_N`. Text is categorical. `a:b` is an interaction."""
    y: str = "y"
    """The response."""
    family: ResponseFamily | None = None
    """`binomial` for yes or no, `poisson` for counts. Default: `gaussian`, unless y is text."""
    positive: LevelName | None = None
    """The value of y whose probability a binomial model gives. Default: 1, true or yes."""
    exposure: str | None = None
    """For `family=poisson`: a column of the time or size over which each row's y was counted."""
    categorical: Names | None = None
    """Numeric columns among `x` whose values are to be taken as labels."""
    reference: dict[str, Cell] | None = None
    """From a categorical predictor to its reference level."""
    degree: Annotated[int, Field(ge=1), AfterValidator(_sensible_degree)] = 1
    """The highest power of each numeric predictor, up to 20."""
    intercept: bool = True
    """Whether the model has a constant term."""
    random: str | None = None
    """A column of labels, each of which has a random intercept."""
    random_slopes: Annotated[list[str], Field(min_length=1, max_length=4)] | None = None
    """Numeric predictors whose slopes also vary with `random`."""
    loss: Loss = "squared"
    """`absolute` fits the median, `quantile` the quantile `tau`; `huber` resists outliers in y."""
    tau: Level | None = None
    """The quantile that `loss=quantile` fits. Default: 0.5."""
    covariance: Literal["classical", "hc3", "serial"] | None = None
    """Default: `hc3`, or `serial` for what is plainly a time series. `classical` is R's `lm`."""
    small_sample: bool = True
    """Whether robust errors allow for few rows or clusters, and for skewed residuals."""
    cluster: str | None = None
    """A column of labels. The errors allow for dependence among rows that share one."""
    level: Level = 0.95
    """The confidence level of intervals and bands."""
    predict: NewRows | None = None
    """Where to predict: an object of columns, or a list for one predictor. `transform` applies."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.tau is not None and self.loss != "quantile":
            raise ValueError("tau needs loss=quantile")
        if self.exposure is not None and self.family != "poisson":
            raise ValueError("exposure needs family=poisson")
        if self.positive is not None and self.family not in (None, "binomial"):
            raise ValueError("positive needs family=binomial")
        if self.random_slopes and self.random is None:
            raise ValueError("random_slopes needs random, the column of groups")
        if conflict := self.conflict(self.family or "gaussian"):
            raise ValueError(conflict)
        return self

    def conflict(self, family: ResponseFamily) -> str | None:
        """Why two of the options have no sound method together."""
        named = "cluster", "counts", "random", "weights", "y_transform"
        given = {name: name for name in named if getattr(self, name) is not None}
        if family != "gaussian":
            given["family"] = f"family={family}"
        if self.loss != "squared":
            given["loss"] = f"loss={self.loss}"
        given[f"covariance={self.covariance}"] = f"covariance={self.covariance}"
        for (first, second), reason in _EXCLUDED.items():
            if first in given and second in given:
                return f"Give {given[first]} or {given[second]}, not both: {reason}"
        return None
