"""P-values of D and A² that allow for the parameters having been estimated.

For the normal, lognormal and exponential, the statistics' null distributions depend on n alone
(David and Johnson 1948; Lilliefors 1967, 1969). `null_quantiles.json` holds their simulated
quantiles as cubics in 1 / √n, in the manner of MacKinnon (1996); `benchmarks/null_quantiles.py`
writes it. Any other family needs the parametric bootstrap (Stute, González Manteiga and Presedo
Quindimil 1993).
"""

import json
import math
from bisect import bisect_left
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr

from ogive.core.families.base import Family
from ogive.core.fitting.distances import Distances, distances
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.quadrature import condense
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


def _upper_tail(statistic: float, knots: list[float], log_p: list[float], power: int) -> float:
    """ln p is all but linear in D², and in A², which carries it between the knots and beyond."""
    if math.isnan(statistic):
        return math.nan
    right = max(bisect_left(knots, statistic), 1)
    left, right = (right - 1, right) if right < len(knots) else (-_TAIL_KNOTS, -1)
    start, stop = knots[left] ** power, knots[right] ** power
    share = (statistic**power - start) / (stop - start)
    return math.exp(min(log_p[left] + share * (log_p[right] - log_p[left]), 0.0))


def bootstrap_p_values(
    estimator: Estimator, model: Family, found: Distances, n: int, bootstrap: Bootstrap
) -> tuple[float, float]:
    """The share of samples from the model, each fitted afresh, that lie at least as far off.

    The data counts as one of them, so p is never 0. A sample that has no fit is replaced, since
    the data had one, until twice the number asked for have been drawn.
    """
    random, source = np.random.default_rng(bootstrap.seed), model.bootstrap_source(n)
    simulated = [found]
    for _ in range(2 * bootstrap.replicates):
        if len(simulated) > bootstrap.replicates:
            break
        values = source.draw(random, n)
        if np.isfinite(values).all():
            data = condense(Sample(values))
            with suppress(UndefinedError):
                simulated.append(distances(estimator.estimate(data).model, data))
    if len(simulated) <= bootstrap.replicates / 2:
        return math.nan, math.nan
    as_far = np.array(simulated) >= np.array(found) * (1 - 1e-9)  # Discrete samples recur.
    ks, ad = np.where(np.isnan(found), np.nan, as_far.mean(axis=0)).tolist()
    return ks, ad
