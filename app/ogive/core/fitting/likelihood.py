"""A likelihood over a few thousand nodes at most, with its derivatives and its maximum.

A rounded value's likelihood is its cell's probability (Kulldorff 1961; Heitjan 1989). Here that is
divided by the cell's width, so that it tends to the density as the cell narrows. Whole numbers have
cells of width 1, so for them every family gives a probability, whether discrete or continuous.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import scipy  # scipy.optimize loads on first use, which spares start-up its cost.

from ogive.core.deadline import check_deadline
from ogive.core.families.base import Family, ParameterError
from ogive.core.fitting.rounding import RoundingCells
from ogive.core.results import Floats, UndefinedError

NO_SUCH_MEMBER = ParameterError, UndefinedError, ArithmeticError
"""What `Family.moved` raises on a step out of the family."""
STEP = 1e-3
"""For finite differences, in the units of `Family.moved`."""
_NEGLIGIBLE_GAIN = 0.25**2 / 2
"""The log-likelihood lost a quarter of a standard error from the maximum."""


def log_mean_density(cells: RoundingCells, model: Family) -> Floats:
    """ln(probability / width) for each cell."""
    (before, from_low), (through, beyond) = model.split(cells.low), model.split(cells.high)
    probability = np.where(before < 0.5, through - before, from_low - beyond)
    logs: Floats = np.log(probability / (cells.high - cells.low))
    # The difference underflows far out, and cancels across a very narrow cell.
    is_lost = ~(probability > 1e-6 * np.minimum(through, from_low) + 1e-300)
    if is_lost.any():
        x, (low, high) = cells.tally.x[is_lost], model.support
        logs[is_lost] = np.where((low < x) & (x <= high), model.log_density(x), -np.inf)
    return logs


@dataclass
class Likelihood:
    terms: Callable[[Family], Floats]
    """The log-likelihood of one observation at each node."""
    shares: Floats
    """Of the data at each node."""
    n: float

    @staticmethod
    def of_cells(cells: RoundingCells) -> "Likelihood":
        sample, weights = cells.tally.sample, cells.tally.w
        assert weights is not None
        return Likelihood(partial(log_mean_density, cells), weights / sample.n, sample.effective_n)

    def total(self, model: Family, steps: Floats | None = None) -> float:
        """The log-likelihood of the model, after these steps."""
        check_deadline()
        with suppress(*NO_SUCH_MEMBER):
            mean = float(self.shares @ self.terms(model if steps is None else model.moved(steps)))
            if math.isfinite(mean):
                return self.n * mean
        return -math.inf

    def derivatives(self, model: Family) -> tuple[Floats, Floats]:
        """The scores at each node, and the inverse of one observation's observed information.

        Both are for the regular parameters. Raises FloatingPointError unless the model is near a
        smooth maximum.
        """
        steps = unit_steps(model) * STEP
        try:
            centre = self.terms(model)
            up, down = (
                np.array([self.terms(model.moved(sign * step)) for step in steps])
                for sign in (1, -1)
            )
            bends = (up + down - 2 * centre) @ self.shares
            curvature = np.diag(bends)
            for i, j in combinations(range(len(steps)), 2):
                both = sum(self.terms(model.moved(s * (steps[i] + steps[j]))) for s in (1, -1))
                bend = (both - 2 * centre) @ self.shares
                curvature[i, j] = curvature[j, i] = (bend - bends[i] - bends[j]) / 2
        except NO_SUCH_MEMBER:
            raise FloatingPointError from None
        information = curvature / -(STEP**2)
        if not (np.isfinite(information).all() and np.linalg.eigvalsh(information)[0] > 1e-8):
            raise FloatingPointError
        return (up - down) / (2 * STEP), np.linalg.inv(information).astype(np.float64)

    def maximum_from(self, start: Family) -> Family:
        """`start` itself if it is within a quarter of a standard error of the maximum."""
        if not any(start.fitted_ends):
            with suppress(FloatingPointError):
                return self._newton(start)
        # The likelihood has a corner, or is far from a parabola: use Nelder and Mead's simplex.
        k = len(start.parameters)
        simplex = np.vstack([np.zeros(k), 0.1 * np.eye(k)])
        found = scipy.optimize.minimize(  # type: ignore[call-overload]  # No `initial_simplex`.
            lambda steps: min(-self.total(start, steps), 1e300),
            simplex[0],
            method="Nelder-Mead",
            options={"initial_simplex": simplex, "xatol": 0.02, "fatol": 1e-3, "maxfev": 600},
        )
        return start.moved(found.x) if -found.fun > self.total(start) + _NEGLIGIBLE_GAIN else start

    def _newton(self, model: Family) -> Family:
        enough = _NEGLIGIBLE_GAIN
        for _ in range(20):
            scores, inverse = self.derivatives(model)
            slopes = scores @ self.shares
            if self.n * (slopes @ inverse @ slopes) / 2 < enough:
                return model
            steps, before = (inverse @ slopes) @ unit_steps(model), self.total(model)
            share = next((s for s in (1, 0.3, 0.1) if self.total(model, s * steps) > before), 0)
            if not share:
                break
            model, enough = model.moved(share * steps), 1e-5 + 1e-11 * self.n
        raise FloatingPointError


def unit_steps(model: Family) -> Floats:
    """For `Family.moved`: a row for each regular parameter."""
    return np.eye(len(model.parameters))[model.regular_parameters]
