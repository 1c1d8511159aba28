"""Maximum likelihood for a family with a location, a scale and a shape."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy  # scipy.optimize loads on first use, which spares start-up its cost.

from ogive.core.deadline import check_deadline
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats, UndefinedError

Terms = Callable[[Floats, float], tuple[Floats, Floats, Floats]]
"""From z and the shape: the standard log-density, and its derivatives by z and by the shape."""

_LOG_SCALE_RANGE = 40.0
_STEP = 1e-5


class Optimum(NamedTuple):
    location: float
    scale: float
    shape: float
    std_errors: list[float]
    """From the observed information. A shape at its limit has none, and counts as known."""
    at_limit: bool
    mean_loglik: float


def maximise(
    data: Quadrature, terms: Terms, start: tuple[float, float, float], limits: tuple[float, float]
) -> Optimum:
    """The location, scale and shape of greatest likelihood, uphill from `start`.

    L-BFGS-B climbs, in units of the starting scale. A Newton step then settles the last digits.
    """
    centre, unit, shape = start
    x = (data.x - centre) / unit

    def loss(theta: Floats) -> tuple[float, Floats]:
        check_deadline()
        scale = math.exp(theta[1])
        z = (x - theta[0]) / scale
        log_density, by_z, by_shape = terms(z, float(theta[2]))
        slopes = [data.mean(by_z) / scale, 1 + data.mean(by_z * z), -data.mean(by_shape)]
        return theta[1] - data.mean(log_density), np.array(slopes)

    theta, least = _descend(loss, np.array([0, 0, shape]), limits)
    at_limit = not limits[0] < theta[2] < limits[1]
    free = 2 if at_limit else 3
    units = np.array([math.exp(theta[1]), 1, 1])[:free]
    slopes = loss(theta)[1][:free] * units
    room = math.inf if at_limit else min(theta[2] - limits[0], limits[1] - theta[2])
    steps = np.eye(3)[:free] * [_STEP * units[0], _STEP, min(_STEP, room / 2)]
    curvature = np.array(
        [
            (loss(theta + step)[1] - loss(theta - step)[1])[:free] / (2 * step.sum())
            for step in steps
        ]
    ) * np.outer(units, units)
    errors = np.full(3, np.nan)
    if np.isfinite(curvature).all() and np.linalg.eigvalsh(curvature)[0] > 1e-9:
        covariance = np.linalg.inv(curvature)
        errors[:free] = np.sqrt(covariance.diagonal() / data.sample.effective_n)
        correction = covariance @ slopes
        if np.abs(correction).max() < min(1e-3, room):
            theta[:free] -= correction * units
    location, log_scale, shape = theta.tolist()
    scale = unit * math.exp(log_scale)
    errors[:2] *= scale
    mean_loglik = -least - math.log(unit)
    return Optimum(centre + unit * location, scale, shape, errors.tolist(), at_limit, mean_loglik)


def _descend(
    loss: Callable[[Floats], tuple[float, Floats]], theta: Floats, limits: tuple[float, float]
) -> tuple[Floats, float]:
    """L-BFGS-B may stall near a limit, with an outdated Hessian. Then it is restarted there."""
    for _ in range(4):
        found = scipy.optimize.minimize(
            loss,
            theta,
            jac=True,
            method="L-BFGS-B",
            bounds=[(None, None), (-_LOG_SCALE_RANGE, _LOG_SCALE_RANGE), limits],
            options={"ftol": 1e-14, "gtol": 1e-8, "maxfun": 300},
        )
        theta = found.x
        slopes = found.jac * [math.exp(theta[1]), 1, limits[0] < theta[2] < limits[1]]
        if np.abs(slopes).max() < 1e-4:
            return theta, float(found.fun)
    message = "The likelihood has no maximum here, as happens when many values are equal."
    raise UndefinedError("no_maximum", message)
