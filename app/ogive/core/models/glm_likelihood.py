"""Maximum likelihood for a generalised linear model, by Newton's method with step halving.

The parameters are the effects along the orthonormal columns of the least-squares QR, so the
information matrix is as well conditioned as the variances allow.

Under separation no finite maximum exists: the likelihood stops rising while the steps stay long.
The fit then maximises the likelihood times √det(information), which adds h/2 × dV/dμ to each
residual, where h is the leverage (Firth 1993). That maximum is always finite.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ogive.core.lazy import lazy
from ogive.core.models.design import Design, Rows, products
from ogive.core.models.least_squares import Solution
from ogive.core.models.links import Link
from ogive.core.results import Floats, UndefinedError

_MOST_STEPS = 100
_MOST_PENALISED_STEPS = 500
_PILOT_ROWS = 30_000
_LAST_PILOT_STEP = 0.1
_LAST_MOVE = 1e-6
"""The last step moves a typical row's linear predictor by less than this. The estimates take that
step, and only their errors are those of the point before it."""


class Iterate(NamedTuple):
    effects: Floats
    cost: float
    """Minus the log-likelihood, with any penalty."""
    score: Floats
    information: Floats


class GlmLikelihood:
    def __init__(self, design: Design, start: Solution, link: Link, offsets: Floats | None) -> None:
        self.design, self.start, self.link, self.offsets = design, start, link, offsets

    def linear(self, block: Floats, effects: Floats, rows: Rows) -> Floats:
        linear: Floats = (self.start.whitener @ effects) @ block[:-1]
        return linear if self.offsets is None else linear + self.offsets[rows]

    def _sums(
        self, effects: Floats, rows: slice, block: Floats, inverse: Floats | None = None
    ) -> Floats:
        """The information, bordered by the score and the cost. With its `inverse`, Firth's.

        It overwrites `block`.
        """
        weights = self.design.frame.weights
        linear = self.linear(block, effects, rows)
        residual, variance, cost = self.link.moments(linear, block[-1])
        columns, root = block[:-1], np.sqrt(variance)
        if not self._is_well_scaled:
            columns = self.start.whitener.T @ columns
        if inverse is not None:
            leverage = variance * np.einsum("ij,ij->j", inverse @ columns, columns)
            residual = residual + leverage * self.link.variance_slope(linear) / 2
        if weights is not None:
            residual, cost = residual * weights[rows], cost * weights[rows]
            root *= np.sqrt(weights[rows])
        sums = np.empty((len(columns) + 1, len(columns) + 1))
        sums[-1, :-1] = sums[:-1, -1] = columns @ residual
        columns *= root
        sums[:-1, :-1], sums[-1, -1] = products(columns, columns), cost.sum()
        return sums

    @lazy
    def _is_well_scaled(self) -> bool:
        """Whether sums over the working columns can be whitened afterwards, which is quicker."""
        return not self.start.aliased and bool(np.linalg.cond(self.start.whitener) < 100)

    def _point(self, effects: Floats, sums: Floats) -> Iterate:
        score, information = sums[-1, :-1], sums[:-1, :-1]
        if self._is_well_scaled:
            whitener = self.start.whitener
            score, information = score @ whitener, whitener.T @ information @ whitener
        return Iterate(effects, float(sums[-1, -1]), score, information)

    def at(self, effects: Floats, inverse: Floats | None = None) -> Iterate:
        block = self.design.block
        sums = self.design.over_slices(lambda rows: self._sums(effects, rows, block(rows), inverse))
        return self._point(effects, np.sum(sums, axis=0))

    def _pilot(self, start: Floats) -> Iterate | None:
        """The maximum on some of the rows."""
        stride = self.design.frame.length // _PILOT_ROWS
        rows = slice(None, None, stride)
        block = self.design.block(rows)

        def at(effects: Floats) -> Iterate:
            return self._point(effects, stride * self._sums(effects, rows, block.copy()))

        return _newton(at, start, _LAST_PILOT_STEP)

    def penalised_at(self, effects: Floats) -> Iterate:
        plain = self.at(effects)
        if not _is_positive(plain.information, 1e-15):
            return plain._replace(cost=math.inf)
        inverse = np.linalg.inv(plain.information).astype(np.float64)
        if self._is_well_scaled:
            inverse = self.start.whitener @ inverse @ self.start.whitener.T
        point = self.at(effects, inverse)
        return point._replace(cost=point.cost - np.linalg.slogdet(point.information)[1] / 2)

    def maximise(self, effects: Floats) -> tuple[Iterate, bool]:
        """The maximum, and whether it needed Firth's penalty."""
        first, rows = effects, self.design.frame.length
        if rows > 4 * _PILOT_ROWS:  # Some of the rows give a close start.
            pilot = self._pilot(effects)
            first = effects if pilot is None else pilot.effects
        if (point := _newton(self.at, first, _LAST_MOVE * math.sqrt(rows))) is not None:
            return point, False
        if (point := quasi_newton(self.penalised_at, effects)) is not None:
            return point, True
        raise UndefinedError("not_converged", "The fit did not settle.")


def _is_positive(information: Floats, tolerance: float) -> bool:
    if not np.isfinite(information).all():
        return False
    values = np.linalg.eigvalsh(information)
    return bool(values[0] > tolerance * values[-1])


def _descend(at: Callable[[Floats], Iterate], point: Iterate, step: Floats) -> Iterate | None:
    for _ in range(60):
        after = at(point.effects + step)
        if after.cost <= point.cost + 1e-13 * abs(point.cost):
            return after
        step = step / 2
    return None


def _newton(at: Callable[[Floats], Iterate], effects: Floats, last_step: float) -> Iterate | None:
    """Ends with a step shorter than `last_step`. None under separation."""
    point: Iterate | None = at(effects)
    for _ in range(_MOST_STEPS):
        if point is None or not _is_positive(point.information, 1e-14):
            return None
        step = np.linalg.solve(point.information, point.score).astype(np.float64)
        # No row's linear predictor moves by more than the length of the step.
        length, gain = math.sqrt(step @ step), float(step @ point.score)
        if gain < 1e-13 * max(1e-10 * abs(point.cost), 1) or length < last_step:
            return point._replace(effects=point.effects + step) if length < 0.3 else None
        point = _descend(at, point, step)
    return None


def quasi_newton(at: Callable[[Floats], Iterate], effects: Floats) -> Iterate | None:
    """BFGS from the inverse information, which alone ignores the curvature of the penalty."""
    point = at(effects)
    if math.isinf(point.cost):
        return None
    inverse, is_near = np.linalg.inv(point.information), False
    for _ in range(_MOST_PENALISED_STEPS):
        gain = float(np.linalg.solve(point.information, point.score) @ point.score)
        if gain < 1e-14:
            return point
        after = _descend(at, point, inverse @ point.score)
        if after is None or after.cost >= point.cost:  # What is left to gain is lost in rounding.
            return (after or point) if gain < 1e-6 * max(1e-6 * abs(point.cost), 1) else None
        moved, turned = after.effects - point.effects, point.score - after.score
        is_near |= gain < 0.1
        if is_near and moved @ turned > 0:
            mixer = np.eye(len(moved)) - np.outer(moved, turned) / (moved @ turned)
            inverse = mixer @ inverse @ mixer.T + np.outer(moved, moved) / (moved @ turned)
        else:
            inverse = np.linalg.inv(after.information)
        point = after
    return None
