"""P-values of D and A² that allow for the parameters having been estimated.

For the normal, lognormal and exponential, the statistics' null distributions depend on n alone
(David and Johnson 1948; Lilliefors 1967, 1969). `null_quantiles.json` holds their simulated
quantiles as cubics in 1 / √n, in the manner of MacKinnon (1996); `benchmarks/null_quantiles.py`
writes it. Otherwise the null distribution is simulated from the ECDF's large-sample error (Durbin
1973) or, on request, by the parametric bootstrap (Stute, González Manteiga and Presedo Quindimil
1993).
"""

import json
import math
from bisect import bisect_left
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtr

from ogive.core.deadline import check_deadline
from ogive.core.families.base import Family
from ogive.core.families.normal import Normal
from ogive.core.fitting.distances import Distances, distances
from ogive.core.fitting.ecdf_error import CELLS, EcdfError, fitted_model_error
from ogive.core.fitting.estimator import Estimator, nodes_of
from ogive.core.fitting.rounding import Rounding, rounded_to
from ogive.core.results import Floats, UndefinedError
from ogive.core.sample import Sample

SMALLEST_N = 5
TABULATED = {
    ("normal", "mle"): "normal_mle",
    ("normal", "moments"): "normal_moments",
    ("lognormal", "mle"): "normal_mle",
    ("lognormal", "moments"): "normal_moments",
    ("exponential", "mle"): "exponential",
    ("exponential", "moments"): "exponential",
}
_TAIL_KNOTS = 5
_PATHS = 4000
_SIMULATED_SCORES = np.arange(-2.75, 2.76, 0.25)
UNSEEN_PEAK = 0.5826
"""How far a Brownian path peaks above its values at unit steps, on average (Siegmund 1985)."""


class Bootstrap(NamedTuple):
    replicates: int
    seed: int


def tabulated_p_values(null: str, found: Distances, n: int) -> tuple[float, float]:
    log_p, surfaces = _tables()
    root = math.sqrt(n)
    ks, ad = surfaces[null].dot((1.0, 1 / root, 1 / n, 1 / (n * root))).reshape(2, -1).tolist()
    return _upper_tail(root * found.ks, ks, log_p, 2), _upper_tail(found.ad, ad, log_p, 1)


@cache
def _tables() -> tuple[list[float], dict[str, Floats]]:
    """ln p at each knot and, for each null, the knots' coefficients for √n D and for A²."""
    table = json.loads(files(__package__).joinpath("null_quantiles.json").read_bytes())
    log_p = log_ndtr(-np.array(table.pop("normal_scores"))).tolist()
    return log_p, {null: np.array(each["ks"] + each["ad"]) for null, each in table.items()}


def large_sample_p_values(
    model: Family, sample: Sample, rounding: Rounding, found: Distances
) -> tuple[float, float]:
    """From D and A² of simulated paths of the ECDF's error."""
    if isinstance(model, Normal) and not rounding.cells:
        null = sample.remember(_null_of_normals)
    else:
        null = _simulated_null(fitted_model_error(model, sample, rounding))
    root = math.sqrt(sample.effective_n)
    if null is None:  # The model all but rules out every value but one.
        return (1.0, 1.0) if found.ks * sample.effective_n < 3 else (0.0, 0.0)
    # For exact values, √n D falls short of its limit by about 1 / (6 √n).
    ks = root * found.ks + (not (model.discrete or rounding.cells)) / (6 * root)
    log_p = log_ndtr(-_SIMULATED_SCORES).tolist()
    return _upper_tail(ks, null[0], log_p, 2), _upper_tail(found.ad, null[1], log_p, 1)


def _null_of_normals(sample: Sample) -> list[list[float]] | None:
    """The normal and the lognormal share it."""
    return _simulated_null(fitted_model_error(Normal(0, 1), sample, Rounding()))


def _simulated_null(error: EcdfError) -> list[list[float]] | None:
    """Quantiles of √n D and of A². The noise is the same every time."""
    p, value_masses = np.diff(error.edges), error.value_masses
    if len(p) == 1:
        return None
    paths = error.loadings.astype(np.float32) @ _noise()[: len(p)]
    # Within a cell that holds many values the path is not simulated, so its mean effect is added.
    unseen = UNSEEN_PEAK * np.sqrt(error.noise_variances) * (np.sqrt(p) - np.sqrt(value_masses))
    middle = (error.edges[1:] + error.edges[:-1]) / 2
    weights = p / (4 * middle * (1 - middle))
    sums = paths[1:] + paths[:-1]
    ad = weights.astype(np.float32) @ np.square(sums, out=sums)
    ad += weights @ ((p - value_masses) * error.noise_variances)
    peaks = np.abs(paths, out=paths)[1:-1]
    peaks += ((unseen[1:] + unseen[:-1]) / 2).astype(np.float32)[:, None]
    ranks = (ndtr(_SIMULATED_SCORES) * _PATHS).astype(np.int64)
    knots: list[list[float]] = np.sort([peaks.max(axis=0), ad])[:, ranks].tolist()
    return knots


@cache
def _noise() -> NDArray[np.float32]:
    """Made exactly uncorrelated, with unit variances, which lessens the error of simulating."""
    orthonormal, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((CELLS, _PATHS)).T)
    return np.ascontiguousarray(orthonormal.T * math.sqrt(_PATHS), np.float32)


def _upper_tail(statistic: float, knots: list[float], log_p: list[float], power: int) -> float:
    """ln p is all but linear in D², and in A², which carries it between the knots and beyond."""
    if math.isnan(statistic):
        return math.nan
    right = max(bisect_left(knots, statistic), 1)
    left, right = (right - 1, right) if right < len(knots) else (-_TAIL_KNOTS, -1)
    start, stop = knots[left] ** power, knots[right] ** power
    if start == stop:
        return float(statistic**power <= stop)
    share = (statistic**power - start) / (stop - start)
    return math.exp(min(log_p[left] + share * (log_p[right] - log_p[left]), 0.0))


def bootstrap_p_values(
    estimator: Estimator,
    model: Family,
    rounding: Rounding,
    found: Distances,
    n: int,
    bootstrap: Bootstrap,
) -> tuple[float, float]:
    """The share of samples from the model, rounded and fitted afresh, that lie as far off.

    The data counts as one of them, so p is never 0. A sample that has no fit is replaced, since
    the data had one, until twice the number asked for have been drawn.
    """
    # The data is part of the seed. Otherwise one unlucky set of samples would serve every request.
    random = np.random.default_rng([bootstrap.seed, round(float(np.nan_to_num(found.ks)) * 1e7)])
    source = model.bootstrap_source(n)
    simulated = [found]
    for _ in range(2 * bootstrap.replicates):
        if len(simulated) > bootstrap.replicates:
            break
        check_deadline()
        values, step = source.draw(random, n), rounding.step * (rounding.cells is not None)
        if step:
            values = rounding.nearest_edges(values + step / 2) - step / 2
        if np.isfinite(values).all():
            sample = Sample(values)
            drawn = rounded_to(sample, step)
            data = nodes_of(sample, drawn)
            with suppress(UndefinedError):
                refitted = estimator.estimate(data, drawn.cells).model
                simulated.append(distances(refitted, data, drawn.cells))
    if len(simulated) <= bootstrap.replicates / 2:
        return math.nan, math.nan
    as_far = np.array(simulated) >= np.array(found) * (1 - 1e-9)  # Discrete samples recur.
    ks, ad = np.where(np.isnan(found), np.nan, as_far.mean(axis=0)).tolist()
    return ks, ad
