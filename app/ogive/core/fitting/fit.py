"""Families fitted to one variable, ranked by AIC, each with its tests and its curve."""

import math
from dataclasses import dataclass

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.families.base import Family, ParameterEstimate
from ogive.core.families.curve_positions import curve_positions, landmarks
from ogive.core.fitting.estimator import Estimator, Method, nodes_of
from ogive.core.fitting.goodness import goodness_of_fit
from ogive.core.fitting.likelihood import log_mean_density
from ogive.core.fitting.p_values import Bootstrap
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.fitting.rounding import Rounding
from ogive.core.results import Floats, HypothesisTest, Note, Points, Result, UndefinedError
from ogive.core.sample import Sample

_REJECTED_BELOW = 0.01
_NONE_FITS = Note(
    "no_family_fits",
    "None of these families fits: the Anderson–Darling test rejects each at the 1% level. The "
    "first is only the least bad, and its `ks` statistic is the greatest error of its CDF.",
    "family",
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
    method: Method
    resolution: float | None
    """The step to which the values were taken to be rounded. Null if they were taken as exact."""
    parameters: dict[str, float]
    """With `family`, these go to `distribution` and `qq` unchanged."""
    std_errors: dict[str, float]
    loglik: float
    """Of the values after `transform`. A rounded value has the mean density over its interval."""
    aic: float
    """2k − 2 loglik, plus ln n for each end of the support that was fitted to an extreme."""
    bic: float
    ks: HypothesisTest
    """Kolmogorov–Smirnov: the largest gap between the ECDF and the fitted CDF."""
    ad: HypothesisTest
    """Anderson–Darling's A², which gives more weight to the tails."""
    points: FitCurve


def fit(
    sample: Sample,
    estimators: list[Estimator],
    rounding: Rounding,
    budget: int,
    bootstrap: Bootstrap | None,
) -> list[FittedFamily | UndefinedError]:
    """The families in order of AIC, then those that have no fit."""
    data = nodes_of(sample, rounding)
    observed = landmarks(sample, budget)
    scored: list[tuple[float, FittedFamily]] = []
    undefined = []
    for estimator in estimators:
        check_deadline()
        known = {"family": estimator.family.name, "discrete": estimator.family.discrete}
        try:
            scored.append(_fit_one(estimator, data, rounding, observed, budget, bootstrap))
        except UndefinedError as why:
            undefined.append(UndefinedError(why.code, why.message, **known))
        except ArithmeticError:
            message = "The fitted distribution reaches beyond what float64 can hold."
            undefined.append(UndefinedError("out_of_range", message, **known))
    ranked = [each for _, each in sorted(scored, key=lambda pair: pair[0])]
    if ranked and all(each.ad.p_value < _REJECTED_BELOW for each in ranked):
        ranked[0].notes.append(_NONE_FITS)
    return [*ranked, *undefined]


def _fit_one(
    estimator: Estimator,
    data: Quadrature,
    rounding: Rounding,
    observed: Floats,
    budget: int,
    bootstrap: Bootstrap | None,
) -> tuple[float, FittedFamily]:
    """The fit, after the AIC that ranks it even where weights leave none to report."""
    sample, cells, k = data.sample, rounding.cells, estimator.free_parameters
    estimate = estimator.estimate(data, cells)
    model, errors = estimate.model, estimator.std_errors(estimate, sample, cells)
    points = _curve(model, sample, curve_positions(model, budget, observed))
    ks, ad, notes = goodness_of_fit(estimator, model, data, rounding, bootstrap)
    if not all(map(math.isfinite, errors)):
        notes.append(_NO_ERROR)
    loglik = sample.effective_n * _mean_loglik(estimate, data, rounding)
    if loglik == -math.inf:
        notes += _no_likelihood("outside_support", "Some values lie outside the fitted support.")
    for_ends = 0.0
    if estimator.method == "mle":
        notes += model.fit_notes()
        # An end is found to within 1 / n, not 1 / √n, so by Schwarz's (1978) argument it costs
        # ln n more than another parameter. Without that, the uniform wins on small normal samples.
        for_ends = sum(model.fitted_ends) * math.log(sample.effective_n)
    score = 2 * k + for_ends - 2 * loglik if math.isfinite(loglik) else math.inf
    if sample.sampled:
        loglik = math.nan
        notes += _no_likelihood("weighted", "A likelihood has no meaning under sampling weights.")
    parameters = model.parameters
    return score, FittedFamily(
        family=model.name,
        discrete=model.discrete,
        method=estimator.method,
        resolution=rounding.step if cells else None,
        parameters=parameters,
        std_errors=dict(zip(parameters, map(float, errors), strict=True)),
        loglik=loglik,
        aic=2 * k + for_ends - 2 * loglik,
        bic=k * math.log(sample.n) + for_ends - 2 * loglik,
        ks=ks,
        ad=ad,
        points=points,
        notes=notes,
    )


def _mean_loglik(estimate: ParameterEstimate, data: Quadrature, rounding: Rounding) -> float:
    model, (low, high) = estimate.model, estimate.model.support
    if rounding.cells:
        return data.mean(log_mean_density(rounding.cells, model))
    if data.sample.min < low or data.sample.max > high:
        return -math.inf
    if estimate.mean_log_density is None:
        return data.mean(model.log_density(data.x))
    return estimate.mean_log_density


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
