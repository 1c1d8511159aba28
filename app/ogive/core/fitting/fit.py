"""Families fitted to one variable, ranked by AIC, each with its tests and its curve."""

import math
from dataclasses import dataclass

import numpy as np

from ogive.core.families.base import Family
from ogive.core.families.curve_positions import curve_positions, landmarks
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.goodness import GoodnessOfFit, judge
from ogive.core.fitting.p_values import Bootstrap
from ogive.core.fitting.quadrature import Quadrature, condense
from ogive.core.results import Floats, Note, Points, Result, UndefinedError
from ogive.core.sample import Sample

_TWO_KINDS = Note(
    "not_comparable",
    "A mass is not a density: the discrete families are ranked apart, after the continuous ones.",
    "aic",
)
_NO_ERROR = Note("no_std_error", "Some standard errors are undefined at this fit.", "std_errors")


@dataclass
class FitCurve(Points):
    x: Floats
    pdf: Floats
    """The density or, for a discrete family, the mass."""
    cdf: Floats
    ecdf: Floats
    """The data's share at or below x."""


@dataclass
class FittedFamily(Result):
    family: str
    discrete: bool
    """Discrete families are ranked among themselves, after the continuous ones."""
    parameters: dict[str, float]
    """With `family`, these go to `distribution` and `qq` unchanged."""
    std_errors: dict[str, float]
    loglik: float
    """The log-likelihood of the values after `transform`."""
    aic: float
    bic: float
    ks: GoodnessOfFit
    """Kolmogorov–Smirnov: the largest gap between the ECDF and the fitted CDF."""
    ad: GoodnessOfFit
    """Anderson–Darling's A², which gives more weight to the tails."""
    points: FitCurve


def fit(
    sample: Sample, estimators: list[Estimator], budget: int, bootstrap: Bootstrap | None
) -> list[FittedFamily | UndefinedError]:
    """The continuous families, best first; the discrete ones likewise; then those with no fit."""
    data = condense(sample)
    observed = landmarks(sample, budget)
    scored: list[tuple[float, FittedFamily]] = []
    undefined = []
    for estimator in estimators:
        known = {"family": estimator.family.name, "discrete": estimator.family.discrete}
        try:
            scored.append(_fit_one(estimator, data, observed, budget, bootstrap))
        except UndefinedError as why:
            undefined.append(UndefinedError(why.code, why.message, **known))
        except ArithmeticError:
            message = "The fitted distribution reaches beyond what float64 can hold."
            undefined.append(UndefinedError("out_of_range", message, **known))
    ranked = [each for _, each in sorted(scored, key=lambda pair: (pair[1].discrete, pair[0]))]
    discrete = [each for each in ranked if each.discrete]
    if 0 < len(discrete) < len(ranked):
        discrete[0].notes.append(_TWO_KINDS)
    return [*ranked, *undefined]


def _fit_one(
    estimator: Estimator,
    data: Quadrature,
    observed: Floats,
    budget: int,
    bootstrap: Bootstrap | None,
) -> tuple[float, FittedFamily]:
    """The fit, after the AIC that ranks it even where weights leave none to report."""
    sample, k = data.sample, estimator.free_parameters
    model, errors, remarks, mean_log_density = estimator.estimate(data)
    points = _curve(model, sample, curve_positions(model, budget, observed))
    ks, ad, notes = judge(estimator, model, data, bootstrap)
    notes += remarks
    if not all(map(math.isfinite, errors)):
        notes.append(_NO_ERROR)
    low, high = model.support
    if low <= sample.min and sample.max <= high:
        if mean_log_density is None:
            mean_log_density = data.mean(model.log_density(data.x))
        loglik = sample.effective_n * mean_log_density
    else:
        loglik = -math.inf
        notes += _no_likelihood("outside_support", "Some values lie outside the fitted support.")
    score = 2 * k - 2 * loglik if math.isfinite(loglik) else math.inf
    if sample.sampled:
        loglik = math.nan
        notes += _no_likelihood("weighted", "A likelihood has no meaning under sampling weights.")
    parameters = model.parameters
    return score, FittedFamily(
        family=model.name,
        discrete=model.discrete,
        parameters=parameters,
        std_errors=dict(zip(parameters, map(float, errors), strict=True)),
        loglik=loglik,
        aic=2 * k - 2 * loglik,
        bic=k * math.log(sample.n) - 2 * loglik,
        ks=ks,
        ad=ad,
        points=points,
        notes=notes,
    )


def _no_likelihood(code: str, message: str) -> list[Note]:
    return [Note(code, message, field) for field in ("loglik", "aic", "bic")]


def _curve(model: Family, sample: Sample, x: Floats) -> FitCurve:
    pdf, cdf = model.curves(x)
    if not math.isfinite(pdf.dot(cdf)):  # A density may have a pole at an end.
        drawable = np.isfinite(pdf + cdf)
        x, pdf, cdf = x[drawable], pdf[drawable], cdf[drawable]
    if not len(x):
        raise OverflowError
    ecdf = sample.mass_before(sample.x.searchsorted(x, "right")) / sample.n
    return FitCurve(x, pdf, cdf, ecdf)
