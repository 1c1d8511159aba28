"""One variable's values, and all that follows from their order. Sorted at most once."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ogive.core.lazy import lazy
from ogive.core.moments import BLOCK, Moments, moments
from ogive.core.observations import Frame, InputRows, Observations
from ogive.core.results import Floats, Ints, Mask, UndefinedError
from ogive.core.threads import TWO_THREADS_FROM, both

Value = TypeVar("Value", float, Floats)

QUARTERS = np.array([0.25, 0.5, 0.75])
_PROBED = 101


def _sorted(values: Floats) -> Floats:
    x = values.copy()
    # With many ties one sort is quick, and a partition can take ten times as long.
    if len(x) < TWO_THREADS_FROM or len(np.unique(x[:: len(x) // _PROBED])) < _PROBED / 2:
        x.sort()
        return x
    half = len(x) // 2
    x.partition(half)
    both(x[:half].sort, x[half:].sort, len(x))
    return x


def _between(low: Value, high: Value, share: Value) -> Value:
    return low + 2 * (share * (high / 2 - low / 2))  # Halves cannot overflow.


class Sample(Observations):
    """Finite values. Where `levels` is set, they are indices into those labels.

    The methods here hide the difference between plain, counted and weighted data, so that a
    statistic written with them serves all three. A sample may be shared between requests:
    never write to its arrays.
    """

    holds_every_value = True
    """False where its values only stand for the real ones, and its moments are known apart."""

    def __init__(
        self,
        values: Floats,
        counts: Floats | None = None,
        weights: Floats | None = None,
        rows: InputRows | None = None,
        levels: list[str] | None = None,
    ) -> None:
        super().__init__(len(values), counts, weights, rows)
        self.values = values
        self.levels = levels

    @staticmethod
    def like(
        data: Observations, values: Floats, weights: Floats | None = None, ascending: bool = False
    ) -> "Sample":
        """A value for each of `data`'s rows. Give `weights` if the rows were reordered or cut."""
        weights = data.weights if weights is None else weights
        sample = Sample(values, None, weights) if data.sampled else Sample(values, weights)
        if ascending:
            sample._ordered = values, sample.weights
        return sample

    @staticmethod
    def of_role(frame: Frame, role: str) -> "Sample":
        """One of a frame's variables. The frame keeps it, so that it is sorted once."""
        if role not in frame.samples:
            frame.samples[role] = Sample.like(frame, frame[role].values)
        sample: Sample = frame.samples[role]
        return sample

    @lazy
    def _ordered(self) -> tuple[Floats, Floats | None]:
        if self.weights is None:
            return _sorted(self.values), None
        order = self.values.argsort()
        return self.values[order], self.weights[order]

    @lazy
    def x(self) -> Floats:
        """The values in ascending order."""
        return self._ordered[0]

    @lazy
    def w(self) -> Floats | None:
        """The weights of `x`."""
        return self._ordered[1]

    @lazy
    def min(self) -> float:
        return self.x.item(0)

    @lazy
    def max(self) -> float:
        return self.x.item(-1)

    @lazy
    def moments(self) -> Moments:
        return moments(self.x, self.w, self.n, self.effective_n)

    @lazy
    def quartiles(self) -> tuple[float, float, float]:
        if self.w is not None:
            q1, median, q3 = self.quantiles(QUARTERS).tolist()
            return q1, median, q3
        # On three numbers, Python is five times as quick as NumPy.
        value, last = self.x.item, self.length - 1
        ranks = divmod(last, 4), divmod(2 * last, 4), divmod(3 * last, 4)
        q1, median, q3 = [_between(value(i), value(i + (k > 0)), k / 4) for i, k in ranks]
        return q1, median, q3

    @lazy
    def logged(self) -> "Sample":
        """The sample of ln x, for positive values. It inherits this one's order."""
        return Sample.like(self, np.log(self.x), self.w, ascending=True)

    def unlog(self, positions: Floats) -> Floats:
        """From ln x back to x. An observation comes back exactly, which exp alone does not give."""
        nearest = np.minimum(self.logged.x.searchsorted(positions), self.length - 1)
        return np.where(self.logged.x[nearest] == positions, self.x[nearest], np.exp(positions))

    def span_of(self, low: float, high: float) -> tuple[int, int]:
        """The start and stop of the slice of `x` that lies in [low, high]."""
        x = self.x.data  # For one number, bisect on a buffer is quicker than NumPy.
        return bisect_left(x, low), bisect_right(x, high)

    def part(self, chosen: slice | Mask) -> tuple[Floats, Floats | None]:
        """Some of `x`, with their weights."""
        return self.x[chosen], None if self.w is None else self.w[chosen]

    def within(self, low: float, high: float) -> "Sample":
        return Sample.like(self, *self.part(slice(*self.span_of(low, high))), ascending=True)

    def distances_from(self, centre: float) -> "Sample":
        distances = np.abs(self.x - centre)
        order = distances.argsort(kind="stable")  # It merges the falling and the rising half.
        weights = None if self.w is None else self.w[order]
        return Sample.like(self, distances[order], weights, ascending=True)

    def as_counts(self, masses: Floats) -> Floats:
        """Weights as the response gives them: whole numbers, unless they are sampling weights."""
        return masses if self.sampled else masses.astype(np.int64)

    @lazy
    def is_whole(self) -> bool:
        """Whether all values are whole numbers, and small enough to have halves between them."""
        blocks = (self.x[start : start + BLOCK] for start in range(0, self.length, BLOCK))
        may_be = self.min.is_integer() and max(-self.min, self.max) < 2**52
        return may_be and all((np.rint(block) == block).all() for block in blocks)

    def require_spread(self) -> None:
        if self.min == self.max:
            raise UndefinedError("constant", "This needs at least two different values.")

    @lazy
    def _cumulative(self) -> Floats:
        assert self.w is not None
        total = np.zeros(self.length + 1)
        self.w.cumsum(out=total[1:])
        total[-1] = self.n
        return np.minimum(total, self.n, out=total)

    def mass_before(self, positions: Ints) -> Floats:
        """The weight of `x[:position]` for each position: from 0 to `n`."""
        return positions.astype(np.float64) if self.w is None else self._cumulative[positions]

    def mass_outside(self, first: int, stop: int) -> float:
        """The weight beyond `x[first:stop]`, as the response gives it."""
        if self.w is None:
            return first + self.n - stop
        before, through = self.mass_before(np.array([first, stop])).tolist()
        mass: float = before + (self.n - through)
        return mass if self.sampled else int(mass)

    def position_of(self, mass: Floats) -> Ints:
        """The position in `x` that holds each rank, counted from 0 in the expanded data."""
        if self.w is None:
            return np.minimum(mass.astype(np.int64), self.length - 1)
        # The nudge settles a rank between two rows, whichever way the weights have rounded.
        return self._cumulative[1:-1].searchsorted(mass * (1 + 1e-13 * self.sampled), "right")

    def value_at(self, rank: float) -> float:
        """The value at one rank, counted from 0 in the expanded data."""
        return self.x.item(int(rank) if self.w is None else self.position_of(np.array([rank]))[0])

    def quantiles(self, probs: Floats) -> Floats:
        last, unit = self.effective_n - 1, self.n / self.effective_n
        if self.sampled:
            return self._window_means(last * probs * unit, unit)
        return interpolated_quantiles(probs, last, lambda rank: self.x[self.position_of(rank)])

    def _window_means(self, start: Floats, width: float) -> Floats:
        """The mean of the step quantile function over each window of weight.

        With equal weights this is type 7 (Akinshin 2023, "Weighted quantile estimators").
        """
        x, before = self.x, self._cumulative
        centre, area = self._quantile_integral
        stop = start + width
        first = before[1:-1].searchsorted(start, "right")
        last = before[1:-1].searchsorted(stop - 1e-12 * width, "right")
        inside = area[last] - area[first]
        inside += (stop - before[last]) * (x[last] - centre)
        inside -= (start - before[first]) * (x[first] - centre)
        return np.clip(centre + inside / width, x[first], x[last])

    @lazy
    def _quantile_integral(self) -> tuple[float, Floats]:
        """Summed outwards from the middle, so that a far outlier cannot swamp the other sums."""
        assert self.w is not None
        middle = int(self.position_of(np.array([self.n / 2]))[0])
        centre = float(self.x[middle])
        area = np.zeros(self.length + 1)
        below, above = area[:middle], area[middle + 1 :]
        np.subtract(centre, self.x[:middle], out=below)
        np.subtract(self.x[middle:], centre, out=above)
        for steps, w in (below[::-1], self.w[:middle][::-1]), (above, self.w[middle:]):
            steps *= w
            steps.cumsum(out=steps)
        return centre, area

    @lazy
    def run_bounds(self) -> Ints:
        """Where each distinct value starts in `x`, followed by the length of `x`."""
        starts = np.empty(self.length + 1, np.bool_)
        starts[0] = starts[-1] = True
        np.not_equal(self.x[1:], self.x[:-1], out=starts[1:-1])
        return starts.nonzero()[0]

    def run_masses(self) -> Floats:
        """The weight of each distinct value."""
        bounds = self.run_bounds
        if self.w is None:
            return np.subtract(bounds[1:], bounds[:-1], dtype=np.float64)
        return np.add.reduceat(self.w, bounds[:-1])


def interpolated_quantiles(
    probs: Floats, last: Floats | float, at_rank: Callable[[Floats], Floats]
) -> Floats:
    """Linear between the order statistics of ranks 0 to `last`: Hyndman and Fan's type 7."""
    ranks = last * probs
    whole = np.floor(ranks)
    return _between(at_rank(whole), at_rank(np.minimum(whole + 1, last)), ranks - whole)


class SortedSample(Sample):
    """A span of unweighted values that are sorted already. The groups of a query share `whole`.

    There may be thousands for each request, so all else is worked out only if it is needed.
    """

    def __init__(
        self,
        whole: Floats,
        rows: Callable[[slice], Ints | None],
        levels: list[str] | None,
        span: slice,
    ) -> None:
        self.whole, self.span, self.levels, self._rows_of = whole, span, levels, rows
        self.length = self.n = span.stop - span.start
        self.effective_n = float(self.n)

    @lazy
    def _ordered(self) -> tuple[Floats, Floats | None]:
        return self.whole[self.span], None

    @lazy
    def values(self) -> Floats:
        return self.x[self._input_rows().argsort()]

    def row_numbers(self, positions: Ints) -> Ints:
        return np.sort(self._input_rows())[positions].astype(np.int64) + 1

    def _input_rows(self) -> Ints:
        rows = self._rows_of(self.span)
        assert rows is not None
        return rows
