"""The one table of families."""

from typing import Literal

from ogive.core.families.base import Family
from ogive.core.families.bounded import Beta, Uniform
from ogive.core.families.counting import Binomial, NegativeBinomial, Poisson
from ogive.core.families.gamma import Exponential, Gamma
from ogive.core.families.normal import Lognormal, Normal
from ogive.core.families.pareto import Pareto
from ogive.core.families.skew_normal import SkewNormal
from ogive.core.families.student import StudentT
from ogive.core.families.weibull import Weibull

FamilyName = Literal[
    "normal",
    "lognormal",
    "exponential",
    "gamma",
    "weibull",
    "t",
    "skew_normal",
    "beta",
    "uniform",
    "pareto",
    "poisson",
    "binomial",
    "negative_binomial",
]

_ALL: list[type[Family]] = [
    Normal,
    Lognormal,
    Exponential,
    Gamma,
    Weibull,
    StudentT,
    SkewNormal,
    Beta,
    Uniform,
    Pareto,
    Poisson,
    Binomial,
    NegativeBinomial,
]

FAMILIES = {family.name: family for family in _ALL}
