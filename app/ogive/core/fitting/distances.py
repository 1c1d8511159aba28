"""How far a sample lies from a distribution: Kolmogorov–Smirnov's D and Anderson–Darling's A².

With Fᵢ the model's CDF at the i-th smallest value, and mᵢ = (i − ½) / n (Stephens 1974):

    D  = max |Fᵢ − mᵢ| + 1 / 2n
    A² = −n − 2 Σ (mᵢ ln Fᵢ + (1 − mᵢ) ln(1 − Fᵢ))
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from ogive.core.families.base import Family
from ogive.core.fitting.quadrature import Quadrature, condense
from ogive.core.fitting.rounding import RoundingCells
from ogive.core.results import Floats
from ogive.core.sample import Sample

_BRANCHES = 8
_TINY = 1e-300


class Distances(NamedTuple):
    ks: float
    ad: float


def distances(model: Family, data: Quadrature, cells: RoundingCells | None = None) -> Distances:
    sample = data.sample
    if cells:
        assert cells.tally.w is not None
        return _stepped_distances(model, sample, cells.low, cells.high, cells.tally.w)
    if model.discrete:
        x = sample.x[sample.run_bounds[:-1]]
        return _stepped_distances(model, sample, x - 1, x, sample.run_masses())
    below, above = model.split(data.x)
    if data.is_whole_sample:
        gaps = np.abs(below - data.middles) + (0.5 if data.w is None else data.w / 2) / sample.n
        ks = gaps.item(gaps.argmax())
    else:
        ks = _largest_gap(model, sample)
    if touches_edge(model, sample):
        low, high = model.support
        interior = sample.within(math.nextafter(low, high), math.nextafter(high, low))
        return Distances(ks, distances(model, condense(interior)).ad if interior.n else math.nan)
    log_below, log_above = _log_tail(model, data.x, below), _log_tail(model, data.x, above)
    ranked = float(data.rank_weights.dot(log_below - log_above)) / sample.n
    return Distances(ks, -sample.effective_n * (1 + 2 * (ranked + data.mean(log_above))))


def touches_edge(model: Family, sample: Sample) -> bool:
    """Whether some value would make A² infinite, as the uniform's own extremes do."""
    low, high = model.support
    return not model.discrete and (sample.min <= low or sample.max >= high)


def _largest_gap(model: Family, sample: Sample) -> float:
    """D exactly, by branch and bound: both CDFs rise, so a block's ends limit the gap inside it."""
    n = sample.length
    stride = _BRANCHES ** int(math.log(n, _BRANCHES) / 2)
    positions = np.arange(0, n + stride, stride)[None, :]
    largest = 0.0
    while True:
        np.minimum(positions, n - 1, out=positions)
        expected = sample.n * model.cdf(sample.x[positions])
        before, through = sample.mass_before(positions), sample.mass_before(positions + 1)
        gaps = np.maximum(through - expected, expected - before)
        largest = max(largest, float(gaps.max(initial=0)))
        if stride == 1:
            return largest / sample.n
        bounds = np.maximum(before[:, 1:] - expected[:, :-1], expected[:, 1:] - through[:, :-1])
        stride //= _BRANCHES
        positions = positions[:, :-1][bounds > largest][:, None] + stride * np.arange(_BRANCHES + 1)


def _log_tail(model: Family, x: Floats, tail: Floats) -> Floats:
    """Where a tail underflows, it is the density over the slope of its logarithm (Mills' ratio)."""
    logs = np.log(tail)
    if min(tail.item(0), tail.item(-1)) < _TINY:
        far = tail < _TINY
        x, (low, high) = x[far], model.support
        room = np.abs(x - model.quantile(np.array([0.5])))
        step = 1e-5 * np.minimum(room, np.minimum(x - low, high - x))
        step = np.maximum(step, np.spacing(np.abs(x)))
        fall = np.abs(model.log_density(x + step) - model.log_density(x - step))
        logs[far] = model.log_density(x) + np.log(2 * step) - np.log(fall)
    return logs


def _stepped_distances(
    model: Family, sample: Sample, low: Floats, high: Floats, weights: Floats
) -> Distances:
    """For counts and rounded values, each of which stands for the interval (low, high].

    D is taken on both sides of each step, and A² between the middles of the steps.

    A² is, but for a constant, twice the summed Kullback–Leibler divergence of Fᵢ from mᵢ. In that
    form it is 0 for a perfect fit, whatever the ties.
    """
    steps = np.append(0, weights.cumsum())
    steps /= steps[-1]
    (before, from_here), (through, beyond) = model.split(low), model.split(high)
    ks = np.maximum(np.abs(steps[:-1] - before), np.abs(steps[1:] - through)).max()
    middle = (steps[:-1] + steps[1:]) / 2
    divergence = rel_entr(middle, np.maximum((before + through) / 2, _TINY))
    divergence += rel_entr(1 - middle, np.maximum((from_here + beyond) / 2, _TINY))
    total = float(np.add.reduce(np.diff(steps) * divergence))
    return Distances(float(ks), max(2 * sample.effective_n * total, 0.0))
