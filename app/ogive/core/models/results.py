"""What a regression is asked for, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from ogive.core.results import Floats, Ints, Points, Result

Loss = Literal["squared", "absolute", "quantile", "huber"]
CovarianceKind = Literal["classical", "hc3", "cluster"]


@dataclass(frozen=True)
class Model:
    degree: int = 1
    intercept: bool = True
    loss: Loss = "squared"
    tau: float = 0.5
    covariance: CovarianceKind = "classical"
    """With `cluster`, the frame's first variable holds the clusters' labels."""
    level: float = 0.95


@dataclass
class Coefficient:
    term: str
    """`intercept`, a column's name, `name^2` for a power or `name[level]` for a contrast."""
    estimate: float
    """Null for a term that the earlier ones already determine."""
    std_error: float
    t: float
    p_value: float
    """Two-sided."""
    lower: float
    upper: float


@dataclass
class ModelTest:
    statistic: float
    p_value: float


@dataclass
class ModelChecks:
    """A small p-value is evidence against the assumption named."""

    linearity: ModelTest
    """Ramsey's RESET, with the squares and cubes of the fitted values."""
    normality: ModelTest
    """Shapiro–Wilk up to 5,000 rows, then Anderson–Darling."""
    homoscedasticity: ModelTest
    """Breusch–Pagan, studentised."""
    independence: ModelTest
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
class FittedPoints(Points):
    x: Floats
    """The one predictor: its value or, if it is categorical, an index into its `levels`."""
    fitted: Floats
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
    """residual / (residual_std × √(1 − leverage))."""
    theoretical: Floats
    """The normal score of the residual's rank among all the residuals."""
    leverage: Floats
    cooks_distance: Floats


@dataclass
class RegressionFit(Result):
    predictors: list[str]
    factors: list[Factor]
    loss: Loss
    covariance: CovarianceKind
    """The kind of standard error that was used."""
    df: float
    """The degrees of freedom of the t distribution behind p-values and intervals."""
    coefficients: list[Coefficient]
    r_squared: float
    """About the mean or, with no intercept, about 0."""
    adjusted_r_squared: float
    residual_std: float
    rss: float
    """The residual sum of squares."""
    mse: float
    """rss / n."""
    f: ModelTest
    """The Wald test that every coefficient but the intercept is 0."""
    aic: float
    checks: ModelChecks
    residuals: ResidualPoints
    """Thinned to a fair sample of the rows, with the outlying and the influential ones."""
    predictions: FittedPoints
    """The answers to `predict`, in its order."""
    points: FittedPoints
    """The fitted curve and its bands, where there is one predictor."""
