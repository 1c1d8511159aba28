"""The limits between which the points of a QQ plot lie if the two distributions are the same.

The CDF at the value with a share p of the data below it is Beta(n p + ½, n (1 − p) + ½). Fitting
and weights change the ECDF's variance at p, which is allowed for by changing n there. A
simultaneous band gives every point the same, stricter level (Aldor-Noiman, Brown, Buja, Rolke and
Stine 2013), found from the rate at which a Gaussian process first crosses a limit when it is seen
only at some points (Siegmund 1985).
"""

import math
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri, rel_entr

from ogive.core.families.base import Family
from ogive.core.families.normal import Normal
from ogive.core.fitting.ecdf_error import fitted_model_error, known_model_error
from ogive.core.fitting.order_limits import order_limits
from ogive.core.fitting.rounding import Rounding
from ogive.core.results import OBSERVATION_POINTS, Floats
from ogive.core.sample import Sample
from ogive.core.uncertainty.critical import z_critical

_BELOW_ONE = math.nextafter(1, 0)
_LEAST_VARIANCE_RATIO = 0.05


def model_band(
    sample: Sample,
    ranks: Floats,
    model: Family,
    is_fitted: bool,
    rounding: Rounding,
    is_pointwise: bool,
    level: float,
) -> Floats:
    """Three rows: the model's quantiles for these ranks, and their lower and upper limits."""
    n = sample.effective_n
    p = (ranks - 0.5) / n
    is_plain = not (sample.sampled or rounding.cells) and len(p) <= OBSERVATION_POINTS
    if is_pointwise:
        limits = order_limits(ranks, n, level)
    elif is_plain and isinstance(model, Normal):
        return model.at_scores(_normal_band(sample.n, p.tobytes(), is_fitted, level))
    else:
        weighted = sample if sample.sampled else None
        limits = _limits(n, weighted, p, model, is_fitted, rounding, level)
    return _quantiles(model, p, limits)


@lru_cache(maxsize=256)
def _normal_band(n: int, positions: bytes, is_fitted: bool, level: float) -> Floats:
    """Its scores are the same for every normal and lognormal, so columns and groups share them."""
    p, model = np.frombuffer(positions), Normal(0, 1)
    return _quantiles(model, p, _limits(n, None, p, model, is_fitted, Rounding(), level))


def _quantiles(model: Family, p: Floats, limits: tuple[Floats, Floats]) -> Floats:
    return model.quantile(np.minimum(np.concatenate([p, *limits]), _BELOW_ONE)).reshape(3, -1)


def _limits(
    n: float,
    weighted: Sample | None,
    p: Floats,
    model: Family,
    is_fitted: bool,
    rounding: Rounding,
    level: float,
) -> tuple[Floats, Floats]:
    """The model's CDF at the simultaneous limits, for the values at the plotting positions p."""
    seen = p
    if model.discrete or rounding.cells:  # A run of equal values can first leave only at its end.
        seen = np.unique(model.cdf(rounding.nearest_edges(model.quantile(p) + model.discrete / 2)))
    ratio, seen_ratio = _weight_ratio(weighted, p), np.ones(len(seen))
    if is_fitted:
        error = fitted_model_error(model, None, rounding)
        ratio, seen_ratio = error.variance_ratio(p), error.variance_ratio(seen)
        if weighted:
            error = fitted_model_error(model, weighted, rounding)
            ratio = np.maximum(ratio, error.variance_ratio(p))
        # An end at an extreme leaves that value no freedom, and the others are a smaller sample.
        low, high = model.fitted_ends
        taken_low, taken_high = 2 * p.item(0) * low, 2 * (1 - p.item(-1)) * high
        if 0 < taken_low + taken_high < 1:
            p, n = (p - taken_low) / (1 - taken_low - taken_high), n * (1 - taken_low - taken_high)
    sizes = n / np.maximum(ratio, _LEAST_VARIANCE_RATIO)
    z = _critical_score(seen, np.maximum(seen_ratio, _LEAST_VARIANCE_RATIO), level)
    return order_limits(p.clip(0, 1) * sizes + 0.5, sizes, 1 - 2 * float(ndtr(-z)))


def two_sample_limits(
    sample: Sample, other: Sample, p: Floats, level: float
) -> tuple[Floats, Floats]:
    """Values of `other` between which the quantiles of `sample` at p lie. NaN is an open end.

    At each, the likelihood ratio test just rejects that equal shares of the two lie below it.
    """
    seen = np.unique(other.mass_before(other.x.searchsorted(other.quantiles(p), "right")))
    z = _critical_score((seen - 0.5) / other.n, np.ones(len(seen)), level)
    n, m = (each.effective_n / _weight_ratio(each, p) for each in (sample, other))
    rank = p * (sample.effective_n - 1)
    # An interpolated quantile lies between two order statistics.
    first, last = (
        (each + 0.5) / sample.effective_n for each in (np.floor(rank + 1e-6), np.ceil(rank - 1e-6))
    )
    below = _least_share(first, n, m, z)
    above = _least_share(np.maximum(1 - last, 0.5 / sample.effective_n), n, m, z)
    # Whole ranks, rounded outwards, keep the level however the values tie.
    lower, upper = (
        np.where(np.isnan(share), np.nan, other.x[other.position_of(np.nan_to_num(mass))])
        for share, mass in ((below, below * other.n), (above, (1 - above) * other.n))
    )
    return lower, upper


def _least_share(share: Floats, n: Floats, m: Floats, z: float) -> Floats:
    """The share of m whose deviance from this share of n is z², by Newton's method from below."""
    spread = 1 / n + 1 / m
    least = np.maximum(share - z * np.sqrt(share * (1 - share) * spread) - z * z * spread, 0.5 / m)
    is_open = least >= share
    for step in range(5):
        pooled = (n * share + m * least) / (n + m)
        excess = n * _divergence(share, pooled) + m * _divergence(least, pooled) - z * z / 2
        if not step:
            is_open |= (excess < 0) & (least == 0.5 / m)
        least = least - excess / (m * np.log(least * (1 - pooled) / (pooled * (1 - least))))
    return np.where(is_open, np.nan, least)


def _divergence(p: Floats, q: Floats) -> Floats:
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


def _weight_ratio(sample: Sample | None, p: Floats) -> Floats:
    """Never below Kish's, since a small sample may lack the heavy rows that a tail holds."""
    if not (sample and sample.sampled):
        return np.ones(len(p))
    return np.maximum(known_model_error(sample).variance_ratio(p), 1)


def _critical_score(p: Floats, variance_ratio: Floats, level: float) -> float:
    """The z within which the standardised ECDF stays at all of p, with probability `level`.

    Where its correlation decays by δ between two points, it first crosses ±z there with the chance
    2 z φ(z) δ ν(z √(2δ)), where ν allows for its not being seen in between.
    """
    is_inner = (p > 0) & (p < 1)
    p, variance_ratio = p[is_inner], variance_ratio[is_inner]
    decay = np.diff(np.log(p / (1 - p))) / (variance_ratio[1:] + variance_ratio[:-1])
    half_step = np.sqrt(decay[decay > 0] / 2)
    pointwise = z_critical(level)
    z = pointwise + 1
    for _ in range(4):
        y = z * half_step
        # δ ν(2y), by the approximation of Siegmund and Yakir (2007).
        rates = 2 * half_step / z * (ndtr(y) - 0.5) / (y * ndtr(y) + _normal_density(y))
        local = 2 * float(ndtr(-z))
        crossings = 2 * z * float(_normal_density(np.array(z)) * rates.sum()) - math.log1p(-local)
        z = max(-float(ndtri(min(local * -math.log(level) / crossings, 0.99) / 2)), pointwise)
    return z


def _normal_density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
