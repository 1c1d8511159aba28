"""A few weighted nodes that stand in for many rows, exactly, in the sums of LOWESS.

Between one anchor or window's end and the next, every tricube weight is a polynomial in x of
degree 9, and the sums need it times u². So twelve nodes whose weights match a stretch's first
twelve moments give the same sums as all of its rows. For an anchor added later, a weight has a
kink within a stretch. Its first two derivatives are continuous there, so the sums stay very close.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ogive.core.moments import BLOCK
from ogive.core.results import Floats, Ints

_COUNT = 12
_CHEBYSHEV = -np.cos((np.arange(_COUNT) + 0.5) * np.pi / _COUNT)
_MOMENTS_TO_MASSES = np.linalg.inv(np.vander(_CHEBYSHEV, increasing=True))
_WORTH_CONDENSING = 48


class Nodes:
    def __init__(self, x: Floats, cuts: Sequence[Ints]) -> None:
        """`x` is ascending. A stretch ends at each of the positions in `cuts`."""
        bounds = np.unique(np.concatenate([np.arange(0, len(x), BLOCK), [len(x)], *cuts]))
        low, high, lengths = x[bounds[:-1]], x[bounds[1:] - 1], np.diff(bounds)
        half, is_tie = (high - low) / 2, low == high
        # Nodes are rounded too, so they need room among the floats.
        is_condensed = (lengths > _WORTH_CONDENSING) & (half > 1e-7 * np.abs(low))
        self._stretches = [
            slice(*pair)
            for pair, flag in zip(pairwise(bounds.tolist()), is_condensed, strict=True)
            if flag
        ]
        self._scaled = [
            2 * (x[at] - x[at.start]) / (x[at.stop - 1] - x[at.start]) - 1 for at in self._stretches
        ]
        # Other rows are nodes themselves, except that a stretch of equal values is one node.
        is_start = (~is_condensed & ~is_tie).repeat(lengths)
        is_start[bounds[:-1]] = True
        self._starts = is_start.nonzero()[0]
        self._is_kept = ~is_condensed[bounds.searchsorted(self._starts, "right") - 1]
        condensed = low[is_condensed, None] + half[is_condensed, None] * (1 + _CHEBYSHEV)
        places = np.concatenate([x[self._starts[self._is_kept]], condensed.ravel()])
        self._order = places.argsort(kind="stable")
        self.x: Floats = places[self._order]

    def masses(self, weights: Floats | None, y: Floats) -> Floats:
        """The weight of each node, and its weight × y."""
        columns = (np.ones(len(y)), y) if weights is None else (weights, weights * y)
        moments = np.empty((len(columns), len(self._stretches), _COUNT))
        powers = np.ones((_COUNT, BLOCK))
        for index, (rows, scaled) in enumerate(zip(self._stretches, self._scaled, strict=True)):
            table = powers[:, : len(scaled)]
            table[1] = scaled
            for known in 1, 2, 4, 8:  # Each product doubles the powers in hand.
                new = min(known, _COUNT - 1 - known)
                np.multiply(
                    table[1 : new + 1], table[known], out=table[known + 1 : known + new + 1]
                )
            for column, out in zip(columns, moments, strict=True):
                np.matmul(table, column[rows], out=out[index])
        kept = [np.add.reduceat(column, self._starts)[self._is_kept] for column in columns]
        condensed = (moments @ _MOMENTS_TO_MASSES).reshape(len(columns), -1)
        return np.hstack([kept, condensed]).take(self._order, axis=1)
