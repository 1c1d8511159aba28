"""Which points to return, so that straight lines through them show the curve and its area."""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.kde.fine_curve import FineCurve, trapezoids
from ogive.core.kde.sums import ranges
from ogive.core.results import Floats, Ints

_ACCEPTABLE = 0.008
"""An even grid's error that stays under 1% when the fine curve's own is added."""
_NEGLIGIBLE = 0.002
"""An error that is not worth more points."""
_ROUNDS = 6


class Line(NamedTuple):
    x: Floats
    density: Floats
    height_error: float
    """As a share of the peak."""
    area_error: float
    """As a share of the mass."""

    @property
    def error(self) -> float:
        return max(self.height_error, abs(self.area_error))


def measure(fine: FineCurve, x: Floats, density: Floats) -> Line:
    """How far the line through these points strays from the fine curve."""
    peak, mass = max(fine.density.max(), density.max()), fine.masses.sum()
    gap = np.abs(np.interp(fine.x, x, density) - fine.density).max()
    excess = trapezoids(x, density).sum() - mass
    return Line(
        x, density, float(gap / peak) if peak else 0.0, float(excess / mass) if mass else 0.0
    )


def draw(fine: FineCurve, budget: int) -> Line:
    """An even grid where that is enough, and otherwise one that goes where the density is."""
    low, high = fine.x.item(0), fine.x.item(-1)
    if not fine.has_gaps and (high - low) / budget > 4 * math.ulp(max(-low, high)):
        x = np.arange(budget) * ((high - low) / (budget - 1)) + low
        x[-1] = high
        even = measure(fine, x, np.interp(x, fine.x, fine.density))
        if even.error <= _ACCEPTABLE:
            return even
    fine = _without_empty_stretches(fine)
    if len(fine.x) <= budget:
        return measure(fine, fine.x, fine.density)
    if (line := _every_bump(fine, budget)) is not None:
        return line
    spare = budget // 50
    kept = _with_true_area(fine, _refined(fine, budget - spare), spare)
    return measure(fine, fine.x[kept], fine.density[kept])


def _every_bump(fine: FineCurve, budget: int) -> Line | None:
    """A line that returns to zero on both sides of each bump, if the budget allows."""
    is_kept = fine.density == 0
    is_kept[0] = is_kept[-1] = True
    room = budget - int(np.count_nonzero(is_kept))
    if room < 0.75 * budget:  # Points of zero density would use up the budget.
        return None
    is_kept[_by_curvature(fine.x, fine.density, room)] = True
    line = measure(fine, fine.x[is_kept], fine.density[is_kept])
    return line if line.error <= 2 * _NEGLIGIBLE else None  # Refining would gain little more.


def _without_empty_stretches(fine: FineCurve) -> FineCurve:
    """The same line, with only the ends of each run of zeros."""
    is_set = fine.density > 0
    is_needed = np.concatenate([[True], is_set[:-2] | is_set[1:-1] | is_set[2:], [True]])
    kept = is_needed.nonzero()[0]
    masses = np.add.reduceat(fine.masses, kept[:-1])
    return fine._replace(x=fine.x[kept], density=fine.density[kept], masses=masses)


def _refined(fine: FineCurve, budget: int) -> Ints:
    """Starts from the curvature, then splits the segments that miss the most height or area."""
    x, height = fine.x, fine.density / fine.density.max()
    density = fine.density / fine.masses.sum()
    area = np.concatenate([[0], fine.masses.cumsum() / fine.masses.sum()])

    def excess(left: Ints, right: Ints) -> Floats:
        drawn = (x[right] - x[left]) * (density[left] + density[right]) / 2
        missed: Floats = np.abs(drawn - (area[right] - area[left]))
        return missed

    kept = np.union1d(
        _by_curvature(x, height, max(budget // 2 - 2, 0), _NEGLIGIBLE / 2), [0, len(x) - 1]
    )
    for rounds_left in range(_ROUNDS, 0, -1):
        gaps = np.abs(np.interp(x, x[kept], height[kept]) - height)
        missed_height = np.maximum.reduceat(gaps, kept[:-1])
        missed_area = excess(kept[:-1], kept[1:])
        room = budget - len(kept)
        if not room or max(missed_height.max(), missed_area.sum()) < _NEGLIGIBLE:
            break
        # A split for height can worsen the area, so the last rounds attend to the area.
        area_weight = 10 if rounds_left > 2 else 200
        score = np.maximum(missed_height, area_weight * missed_area) * (np.diff(kept) > 1)
        worst = np.argsort(-score, kind="stable")[: math.ceil(room / min(rounds_left, 3))]
        worst = worst[score[worst] > _NEGLIGIBLE / 10]
        if not len(worst):
            break
        sizes = kept[worst + 1] - kept[worst] - 1
        inner, segment = ranges(kept[worst] + 1, sizes), worst.repeat(sizes)
        cost = np.where(
            missed_height[segment] >= score[segment],
            -gaps[inner],
            excess(kept[segment], inner) + excess(inner, kept[segment + 1]),
        )
        starts = sizes.cumsum() - sizes
        is_best = cost == np.minimum.reduceat(cost, starts).repeat(sizes)
        best = is_best.nonzero()[0]
        kept = np.sort(np.concatenate([kept, inner[best[best.searchsorted(starts)]]]))
    return kept


def _with_true_area(fine: FineCurve, kept: Ints, spare: int) -> Ints:
    """A long tail's bumps are too low to see and too many to draw, yet together they hold mass.

    A point part-way up one of them moves a long segment by just the missing area.
    """
    x, density, mass = fine.x, fine.density, fine.masses.sum()
    for _ in range(spare):
        excess = trapezoids(x[kept], density[kept]).sum() - mass
        if abs(excess) < _NEGLIGIBLE * mass:
            break
        lift = density - np.interp(x, x[kept], density[kept])
        lift[np.abs(lift) > _ACCEPTABLE / 2 * density.max()] = 0
        gain = lift[:-1] * np.diff(x[kept]).repeat(np.diff(kept)) / 2
        kept = np.union1d(kept, np.abs(excess + gain).argmin())
    return kept


def _by_curvature(x: Floats, height: Floats, count: int, floor: float = 0.0) -> Ints:
    """Up to `count` inner positions, where the curve is above the `floor`.

    A chord's error is length² × f″ / 8, so equal errors need points as dense as √|f″|.
    """
    lengths = np.diff(x)
    bends = np.abs(np.diff(np.diff(height) / lengths)) * np.minimum(lengths[1:], lengths[:-1])
    need = np.sqrt(bends * (height[1:-1] > floor)).cumsum()
    places: Ints = need.searchsorted(np.arange(1, count + 1) / (count + 1) * need[-1]) + 1
    return places
