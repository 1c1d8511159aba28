"""Where to spend the points, so that straight lines through them show the curve and its area."""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.kde.guide import Guide, trapezoids
from ogive.core.kde.sums import ranges
from ogive.core.results import Floats, Ints

_ENOUGH = 0.008
"""An even grid's error that stays under 1% when the guide's own is added."""
_GOOD = 0.002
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


def measure(guide: Guide, x: Floats, density: Floats) -> Line:
    """How far the line through these points strays from the guide."""
    peak, mass = max(guide.density.max(), density.max()), guide.masses.sum()
    gap = np.abs(np.interp(guide.x, x, density) - guide.density).max()
    excess = trapezoids(x, density).sum() - mass
    return Line(
        x, density, float(gap / peak) if peak else 0.0, float(excess / mass) if mass else 0.0
    )


def draw(guide: Guide, budget: int) -> Line:
    """An even grid where that is enough, and otherwise one that goes where the density is."""
    low, high = guide.x.item(0), guide.x.item(-1)
    if not guide.has_gaps and (high - low) / budget > 4 * math.ulp(max(-low, high)):
        x = np.arange(budget) * ((high - low) / (budget - 1)) + low
        x[-1] = high
        even = measure(guide, x, np.interp(x, guide.x, guide.density))
        if even.error <= _ENOUGH:
            return even
    guide = _without_empty_stretches(guide)
    if len(guide.x) <= budget:
        return measure(guide, guide.x, guide.density)
    if (line := _every_bump(guide, budget)) is not None:
        return line
    spare = budget // 50
    kept = _balanced(guide, _refined(guide, budget - spare), spare)
    return measure(guide, guide.x[kept], guide.density[kept])


def _every_bump(guide: Guide, budget: int) -> Line | None:
    """None unless the budget is ample to draw them all, each from foot to foot."""
    is_kept = guide.density == 0
    is_kept[0] = is_kept[-1] = True
    room = budget - int(np.count_nonzero(is_kept))
    if room < 0.75 * budget:  # So many feet leave too few points for the bumps.
        return None
    is_kept[_by_curvature(guide.x, guide.density, room)] = True
    line = measure(guide, guide.x[is_kept], guide.density[is_kept])
    return line if line.error <= 2 * _GOOD else None  # Refining would gain little more.


def _without_empty_stretches(guide: Guide) -> Guide:
    """The same line, with only the ends of each run of zeros."""
    is_set = guide.density > 0
    is_needed = np.concatenate([[True], is_set[:-2] | is_set[1:-1] | is_set[2:], [True]])
    kept = is_needed.nonzero()[0]
    masses = np.add.reduceat(guide.masses, kept[:-1])
    return guide._replace(x=guide.x[kept], density=guide.density[kept], masses=masses)


def _refined(guide: Guide, budget: int) -> Ints:
    """Starts from the curvature, then splits the segments that miss the most height or area."""
    x, height = guide.x, guide.density / guide.density.max()
    density = guide.density / guide.masses.sum()
    area = np.concatenate([[0], guide.masses.cumsum() / guide.masses.sum()])

    def excess(left: Ints, right: Ints) -> Floats:
        drawn = (x[right] - x[left]) * (density[left] + density[right]) / 2
        missed: Floats = np.abs(drawn - (area[right] - area[left]))
        return missed

    kept = np.union1d(_by_curvature(x, height, max(budget // 2 - 2, 0), _GOOD / 2), [0, len(x) - 1])
    for rounds_left in range(_ROUNDS, 0, -1):
        gaps = np.abs(np.interp(x, x[kept], height[kept]) - height)
        missed_height = np.maximum.reduceat(gaps, kept[:-1])
        missed_area = excess(kept[:-1], kept[1:])
        room = budget - len(kept)
        if not room or max(missed_height.max(), missed_area.sum()) < _GOOD:
            break
        # Errors of area add up along the line, and a split for height can worsen them: go last.
        area_weight = 10 if rounds_left > 2 else 200
        score = np.maximum(missed_height, area_weight * missed_area) * (np.diff(kept) > 1)
        worst = np.argsort(-score, kind="stable")[: math.ceil(room / min(rounds_left, 3))]
        worst = worst[score[worst] > _GOOD / 10]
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


def _balanced(guide: Guide, kept: Ints, spare: int) -> Ints:
    """A long tail's bumps are too low to see and too many to draw, yet together they hold mass.

    A point part-way up one of them lifts or lowers a long chord by just the area that is off.
    """
    x, density, mass = guide.x, guide.density, guide.masses.sum()
    for _ in range(spare):
        excess = trapezoids(x[kept], density[kept]).sum() - mass
        if abs(excess) < _GOOD * mass:
            break
        lift = density - np.interp(x, x[kept], density[kept])
        lift[np.abs(lift) > _ENOUGH / 2 * density.max()] = 0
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
