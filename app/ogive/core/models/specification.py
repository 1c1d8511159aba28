"""What a regression is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Loss = Literal["squared", "absolute", "quantile", "huber"]
ResponseFamily = Literal["gaussian", "binomial", "poisson"]


@dataclass(frozen=True)
class Model:
    """A predictor is known by its position among the frame's `x`.

    The frame may also have the roles `cluster`, `exposure` and `random`.
    """

    family: ResponseFamily = "gaussian"
    degree: int = 1
    intercept: bool = True
    interactions: tuple[tuple[int, ...], ...] = ()
    """Each comes after all the interactions among fewer of its members."""
    references: Mapping[int, int] = field(default_factory=dict)
    """The code of the reference level, for some categorical predictors."""
    random_slopes: tuple[int, ...] = ()
    times: tuple[int, ...] = ()
    """The predictors that are known to be dates."""
    loss: Loss = "squared"
    tau: float = 0.5
    covariance: Literal["classical", "hc3", "serial"] | None = None
    """None chooses one that suits the data."""
    small_sample: bool = True
    """Whether robust errors allow for few rows or clusters, and for skewed residuals."""
    level: float = 0.95

    @property
    def is_textbook(self) -> bool:
        return self.covariance == "classical" or not self.small_sample
