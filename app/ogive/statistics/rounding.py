"""The option with which `fit` and `qq` take values as rounded."""

from typing import Annotated, Literal

from pydantic import Field

from ogive.core.fitting.rounding import Rounding, find_rounding, rounded_to
from ogive.core.sample import Sample
from ogive.options import Options


class RoundingOptions(Options):
    resolution: Annotated[float, Field(ge=0)] | Literal["auto"] = "auto"
    """The step to which the values were rounded, after `transform`. `auto` finds it from the ties,
    and 0 takes the values as exact."""

    def rounding(self, sample: Sample, without_ties: bool = False) -> Rounding:
        if self.resolution == "auto":
            return find_rounding(sample, without_ties)
        return rounded_to(sample, self.resolution)
