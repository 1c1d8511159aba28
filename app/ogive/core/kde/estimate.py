"""The kernel density estimate f(t) = Σ wᵢ K((t − xᵢ) / h) / (n h), as points to draw.

Silverman (1986), "Density estimation for statistics and data analysis". `bandwidth` chooses h,
`bounds` reflects the sum, `sums` evaluates it, `fine_curve` samples it and `line` chooses points.
`point_masses` first takes out the values that the curve should not smooth.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.histograms.bins import ViewRange
from ogive.core.kde.bandwidth import RULES, RuleName
from ogive.core.kde.bounds import OPEN, Bounds, bounds_at_masses, natural_bounds
from ogive.core.kde.cells import cell_masses, cell_starts
from ogive.core.kde.curve import Curve
from ogive.core.kde.fine_curve import fine_curve
from ogive.core.kde.kernels import KERNELS, KernelName
from ogive.core.kde.line import Line, draw, measure
from ogive.core.kde.point_masses import PointMasses, separate_masses, unseparated
from ogive.core.results import CURVE_POINTS, Floats, Note, Points, Result, UndefinedError
from ogive.core.sample import Sample

_TOLERANCE = 0.01
_CELLS_FROM = 200_000
_CELLS_PER_BANDWIDTH = 32


class Smoothing(NamedTuple):
    """Positions are in the data's units; on a log scale the bandwidth is in ln x."""

    bandwidth: float | RuleName = "auto"
    adjust: float = 1.0
    kernel: KernelName = "gaussian"
    bounds: Bounds | Literal["auto", "data"] = "auto"
    log: bool = False
    at: Floats | None = None
    view: ViewRange | None = None
    budget: int = CURVE_POINTS
    point_masses: bool = False
    natural_limits: bool = True
    """Whether `auto` may take 0, 1 and 100 for bounds."""


@dataclass
class DensityPoints(Points):
    x: Floats
    density: Floats
    """Per unit of ln x on a log scale."""


@dataclass
class Density(Result):
    method: RuleName | Literal["given"]
    """How the bandwidth was chosen."""
    bandwidth: float | None
    """The kernel's standard deviation, after `adjust`; in ln x on a log scale. Null if every value
    is in `masses`."""
    bounds: list[float | None]
    """The lower and upper limit at which the estimate is reflected; null where it is open."""
    max_error: float | None
    """The drawn line's greatest error, estimated as a share of the peak; null with `at`."""
    masses: PointMasses
    """Values that hold a share of the data on their own. The curve's area is the share left."""
    points: DensityPoints


def kde(sample: Sample, how: Smoothing) -> Density:
    masses, rest = separate_masses(sample, how.budget) if how.point_masses else unseparated(sample)
    method: RuleName | Literal["given"] = (
        how.bandwidth if isinstance(how.bandwidth, str) else "given"
    )
    if not isinstance(how.bounds, str) and (
        sample.min < how.bounds[0] or sample.max > how.bounds[1]
    ):
        raise UndefinedError("outside_bounds", "Some values lie outside the bounds given.")
    notes = _mass_notes(masses)
    if rest is None:
        at = np.empty(0) if how.at is None else how.at
        points = DensityPoints(at, np.zeros(len(at)))
        return Density(method, None, [None, None], None, masses, points, notes=notes)
    scaled = rest.logged if how.log else rest
    bandwidth = _bandwidth(scaled, how)
    bounds = _bounds(sample, rest, how, bandwidth)
    if _may_use_cells(scaled, how):
        scaled = scaled.remember(_fine_cells, lambda cells: 4 * cells.length <= sample.length)
    curve = Curve(scaled, KERNELS[how.kernel], bandwidth, _scaled(bounds, how.log))
    if how.at is not None:
        x, max_error = how.at, None
        density = curve(np.log(np.maximum(x, 0)) if how.log else x)
    else:
        line = _line(curve, how.view and _scaled(how.view, how.log), how.budget)
        x = _unlogged(line.x, (*bounds, *(how.view or ()))) if how.log else line.x
        density, max_error = line.density, line.height_error
        notes += _line_notes(line, how.budget)
    points = DensityPoints(x, density * (1 - masses.probability.sum()))
    shown = [end if math.isfinite(end) else None for end in bounds]
    return Density(method, bandwidth, shown, max_error, masses, points, notes=notes)


def _may_use_cells(sample: Sample, how: Smoothing) -> bool:
    """Whether the kernel is smooth and wide beside the cells of `_fine_cells`."""
    is_wide = how.bandwidth == "auto" and how.adjust >= 0.75 and how.kernel == "gaussian"
    return is_wide and sample.length >= _CELLS_FROM and sample.w is None


def _fine_cells(sample: Sample) -> Sample:
    """Counts in narrow cells. Kept with a stored sample, they spare each request a pass over it."""
    width = sample.remember(RULES["auto"]) / _CELLS_PER_BANDWIDTH
    x, tail = sample.x, sample.length // 16
    if x[-tail] - x[tail] > width * sample.length / 4:  # Most cells would hold one value.
        return sample
    centres, counts = cell_masses(x, None, cell_starts(x, 0.0, width))
    return Sample.like(sample, centres, counts, ascending=True)


def _bandwidth(sample: Sample, how: Smoothing) -> float:
    if max(-sample.min, sample.max) > 1e290:
        raise UndefinedError("out_of_range", "The values are too near the limits of float64.")
    if isinstance(how.bandwidth, str):
        sample.require_spread()
        bandwidth = sample.remember(RULES[how.bandwidth]) * how.adjust
    else:
        bandwidth = how.bandwidth * how.adjust
    if not max(math.ulp(sample.quartiles[1]), 1e-290) < bandwidth < 1e290:
        message = "The bandwidth is beyond what float64 can resolve at these values."
        raise UndefinedError("out_of_range", message)
    return bandwidth


def _bounds(sample: Sample, rest: Sample, how: Smoothing, bandwidth: float) -> Bounds:
    if how.bounds == "data":
        sample.require_spread()
        return sample.min, sample.max
    if how.bounds != "auto":
        return how.bounds
    natural = natural_bounds(rest, KERNELS[how.kernel], bandwidth) if how.natural_limits else OPEN
    if not how.point_masses:
        return natural
    return bounds_at_masses(sample, rest, natural, math.inf if how.log else bandwidth)


def _line(curve: Curve, view: ViewRange | None, budget: int) -> Line:
    if not 1e-100 < curve.bandwidth < 1e100:
        return _line_in_units(curve, view, budget, 2.0 ** round(math.log2(curve.bandwidth)))
    cut = min(curve.kernel.reach, 4) * curve.bandwidth
    low, high = view or (curve.sample.min - cut, curve.sample.max + cut)
    if low >= curve.bounds[1] or high <= curve.bounds[0]:
        return Line(np.array([low, high]), np.zeros(2), 0.0, 0.0)
    low, high = max(low, curve.bounds[0]), min(high, curve.bounds[1])
    fine = fine_curve(curve, low, high, budget)
    line = draw(fine, budget)
    if fine.is_accurate:
        return line
    # The fine curve has only placed the points. Sum at them and, to check the line, between them.
    x = line.x
    density, halfway = np.split(curve(np.concatenate([x, x[:-1] / 2 + x[1:] / 2])), [len(x)])
    peak = max(density.max(), halfway.max(), fine.density.max())
    gap = float(np.abs(halfway - (density[1:] + density[:-1]) / 2).max() / peak) if peak else 0.0
    line = measure(fine, x, density)
    return line._replace(height_error=max(line.height_error, gap))


def _line_in_units(curve: Curve, view: ViewRange | None, budget: int, unit: float) -> Line:
    """A density's slope goes as 1 / scale², which leaves float64 long before the data does."""
    sample, (low, high) = curve.sample, curve.bounds
    if max(-sample.min, sample.max, *map(abs, view or ())) / unit > 1e290:
        raise OverflowError
    scaled = Sample.like(sample, sample.x / unit, sample.w, ascending=True)
    curve = Curve(scaled, curve.kernel, curve.bandwidth / unit, (low / unit, high / unit))
    line = _line(curve, view and (view[0] / unit, view[1] / unit), budget)
    return line._replace(x=line.x * unit, density=line.density / unit)


def _scaled(ends: tuple[float, float], log: bool) -> tuple[float, float]:
    if not log or ends == OPEN:
        return ends
    low, high = np.log(np.maximum(ends, 0)).tolist()
    return low, high


def _unlogged(positions: Floats, exact_ends: tuple[float, ...]) -> Floats:
    x = np.exp(positions)
    if not 0 < x[0] <= x[-1] < math.inf:
        raise UndefinedError("out_of_range", "The curve runs beyond what float64 can hold.")
    for end in exact_ends:
        x[positions == np.log(end)] = end
    return x


def _mass_notes(masses: PointMasses) -> list[Note]:
    if not len(masses.value):
        return []
    share = masses.probability.sum()
    message = f"{share:.1%} of the data is in `masses`, on values that the curve leaves out."
    return [Note("point_masses", message, "masses")]


def _line_notes(line: Line, budget: int) -> list[Note]:
    if line.error <= _TOLERANCE:
        return []
    message = (
        f"{budget:,} points cannot draw this density within 1%: the line is off by up to "
        f"{line.height_error:.1%} of the peak, and its area by {abs(line.area_error):.1%}."
    )
    return [Note("too_few_points", message, "max_error")]
