"""Quantile regression's linear programme, by Mehrotra's predictor–corrector method (1992).

The dual asks for a share a in [0, 1] for each row, with Σ w a x = (1 − τ) Σ w x. Each residual is
split into parts above and below the fit; at the optimum, above × (1 − a) and below × a are 0.
"""

from typing import NamedTuple

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, UndefinedError

_MOST_STEPS = 300
_CLOSED_GAP = 1e-14
_FARTHEST = 1e9


class Programme(NamedTuple):
    basis: Floats
    """A row for each term."""
    y: Floats
    """In units of a typical residual."""
    weights: Floats
    tau: float

    def merged(self, side: Floats) -> "Programme":
        """The rows whose side is 0, and one row in place of all those on each other side."""
        near = (side == 0).nonzero()[0]
        basis, y, weights = [self.basis[:, near]], [self.y[near]], [self.weights[near]]
        for sign in (1, -1):
            members = self.weights * (side == sign)
            if total := members.sum():
                basis.append((self.basis @ members / total)[:, None])
                y.append(np.array([self.y @ members / total]))
                weights.append(np.array([total]))
        return Programme(np.hstack(basis), np.hstack(y), np.hstack(weights), self.tau)


def interior_point(programme: Programme, tilt: Floats) -> Floats:
    """The minimiser of the loss plus tilt · β."""
    # Only the sign of a residual matters, so a far outlier may be drawn in if it keeps its side.
    drawn_in = programme.y.clip(-_FARTHEST, _FARTHEST)
    fit = _follow_central_path(programme._replace(y=drawn_in), tilt)
    if (np.abs(fit @ programme.basis[:, drawn_in != programme.y]) < _FARTHEST / 2).all():
        return fit
    return _follow_central_path(programme, tilt)


def _follow_central_path(programme: Programme, tilt: Floats) -> Floats:
    basis, y, weights, tau = programme
    weighted, shares = basis * weights, weights / (2 * weights.sum())
    fit = np.zeros(len(basis))
    a, b = np.full(len(y), 1 - tau), np.full(len(y), tau)
    above, below = np.maximum(y, 0) + 1, np.maximum(-y, 0) + 1
    for _ in range(_MOST_STEPS):
        check_deadline()
        gap = shares @ (above * b + below * a)
        if gap < _CLOSED_GAP:
            return fit
        residuals = y - fit @ basis
        give = 1 / (above / b + below / a)
        pulled = weighted * give
        inverse = np.linalg.pinv(pulled @ basis.T, rcond=1e-15, hermitian=True)
        shortfall = tilt + weighted @ (1 - tau - a)
        aim_above = aim_below = np.zeros(1)
        for is_corrector in (False, True):
            target = residuals - aim_above + aim_below
            d_fit = inverse @ (pulled @ target - shortfall)
            d_a = give * (target - d_fit @ basis)
            d_above = aim_above + above * (d_a / b - 1)
            d_below = aim_below - below * (d_a / a + 1)
            share_step = _longest_step(d_a / a, -d_a / b)
            fit_step = _longest_step(d_above / above, d_below / below)
            new_a, new_b = a + share_step * d_a, b - share_step * d_a
            new_above, new_below = above + fit_step * d_above, below + fit_step * d_below
            if not is_corrector:
                aim = gap * (shares @ (new_above * new_b + new_below * new_a) / gap) ** 3
                aim_above, aim_below = (aim + d_above * d_a) / b, (aim - d_below * d_a) / a
        fit, a, b, above, below = fit + fit_step * d_fit, new_a, new_b, new_above, new_below
    raise UndefinedError("not_converged", "The quantile fit did not settle.")


def _longest_step(*relative_changes: Floats) -> float:
    """At most 1, and stopping just short of where a positive quantity would reach 0."""
    return 0.9995 / max(0.9995, *(-float(change.min()) for change in relative_changes))
