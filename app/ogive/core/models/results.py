"""What a regression answers."""

from dataclasses import dataclass, field
from typing import Literal

from ogive.core.models.specification import Loss, ResponseFamily
from ogive.core.results import Estimate, Floats, HypothesisTest, Ints, Points, Result

CovarianceKind = Literal["classical", "hc3", "cr1", "cr2", "serial"]
FitMethod = Literal["least_squares", "quantile", "huber", "maximum_likelihood", "firth", "reml"]


@dataclass
class Coefficient:
    term: str
    """`intercept`, a column's name, `name^2`, `name[level]`, or several joined by `:`."""
    estimate: float
    """On the link's scale. Null for a term that the earlier ones already determine."""
    std_error: float
    t: float
    p_value: float
    """Two-sided."""
    lower: float
    upper: float
    df: float | None
    """Of the t distribution behind the p-value and the interval; null where that is normal."""
    ratio: Estimate | None
    """exp(estimate): an odds ratio in a binomial model, and a rate ratio in a Poisson one."""


@dataclass
class CentredCoefficient:
    term: str
    """As in `coefficients`, with `(name-centre)` in place of each numeric predictor."""
    estimate: float


@dataclass
class TermTest:
    """That a predictor or an interaction adds nothing to the terms that do not contain it."""

    term: str
    method: str
    statistic: float
    p_value: float
    df: int
    """The number of coefficients tested."""


@dataclass
class ModelChecks:
    """A small p-value is evidence against the assumption named."""

    linearity: HypothesisTest
    """Ramsey's RESET, with the squares and cubes of the fitted values."""
    normality: HypothesisTest
    """Shapiro–Wilk up to 5,000 rows, then Anderson–Darling."""
    homoscedasticity: HypothesisTest
    """Breusch–Pagan, studentised."""
    independence: HypothesisTest
    """Durbin–Watson in the order of the rows, two-sided."""


@dataclass
class Factor:
    """A categorical predictor."""

    column: str
    levels: list[str]
    """Those that occur in this series, in sorted order."""
    reference: str | None
    """The level with which the others are compared; null if each has a term of its own."""


@dataclass
class RandomEffects:
    column: str
    groups: int
    std: dict[str, float]
    """Between the groups: of `intercept`, and of each random slope."""
    correlation: dict[str, float]
    """For each pair of those, under a name such as `intercept:days`."""
    icc: float
    """The share of the variance about the fixed effects that lies between the groups."""
    singular: bool
    """Whether a standard deviation is 0, or a correlation is 1 or −1."""


@dataclass
class GroupEffects(Points):
    level: list[str]
    term: list[str]
    """`intercept`, or a random slope."""
    effect: Floats
    """How far the group's coefficient lies from the fixed one."""
    std_error: Floats
    """The effect's standard deviation, given the data and the fitted parameters."""


@dataclass
class FittedPoints(Points):
    x: Floats
    """The one predictor: its value or, if it is categorical, an index into its `levels`."""
    fitted: Floats
    """On the response's scale: a probability in a binomial model, and a rate in a Poisson one."""
    lower: Floats
    """With `upper`, the pointwise confidence interval of `fitted`."""
    upper: Floats
    predict_lower: Floats
    """With `predict_upper`, the interval for one new observation."""
    predict_upper: Floats


@dataclass
class ResidualPoints(Points):
    row: Ints
    x: Floats
    """As in `points`."""
    observed: Floats
    fitted: Floats
    residual: Floats
    """Observed minus fitted."""
    standardized: Floats
    """The residual over its standard deviation under the model."""
    theoretical: Floats
    """The normal score of the residual's rank among all the residuals."""
    leverage: Floats
    cooks_distance: Floats
    weight: Floats
    """The number of observations that the point stands for."""


@dataclass(kw_only=True)
class FitSummary:
    """The part of the answer that depends on the estimator. What does not apply is null."""

    method: FitMethod
    r_squared: float | None = None
    """The share of the deviance explained: about the mean or, with no intercept, about 0."""
    adjusted_r_squared: float | None = None
    residual_std: float
    rss: float
    """The sum of the squares of observed minus fitted."""
    mse: float
    """rss / n."""
    aic: float | None = None
    deviance: float | None = None
    """Of a binomial or Poisson model."""
    dispersion: float | None = None
    """Of a Poisson model: the variance as a multiple of the mean."""
    auc: Estimate | None = None
    """Of a binomial model: the chance that it rates an event above a non-event."""
    checks: ModelChecks | None = None
    """Of a least-squares fit."""
    random_effects: RandomEffects | None = None


@dataclass(kw_only=True)
class _Coefficients:
    predictors: list[str]
    factors: list[Factor]
    family: ResponseFamily
    positive: str | None = None
    """The value of y whose probability a binomial model gives."""
    loss: Loss
    covariance: CovarianceKind
    """The kind of standard error that was used."""
    df: float
    """Observations less terms, or clusters less 1. Each coefficient has its own `df`."""
    coefficients: list[Coefficient]
    centred: list[CentredCoefficient] = field(default_factory=list)
    """The same fit about the predictors' means, where `coefficients` cannot give it back."""
    terms: list[TermTest]
    f: HypothesisTest
    """The test that every coefficient but the intercept is 0."""


@dataclass(kw_only=True)
class RegressionFit(Result, FitSummary, _Coefficients):
    group_effects: GroupEffects
    """Of a mixed model: a point for each group and random term."""
    residuals: ResidualPoints
    """Thinned to a fair sample of the rows, with the outlying and the influential ones."""
    predictions: FittedPoints
    """The answers to `predict`, in its order."""
    points: FittedPoints
    """The fitted curve and its bands, where there is one predictor."""
