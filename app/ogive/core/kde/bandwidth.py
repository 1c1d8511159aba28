"""Rules for the bandwidth, which is the kernel's standard deviation."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from ogive.core.kde.roughness import Roughness
from ogive.core.roots import root_between
from ogive.core.sample import Sample
from ogive.core.ties import find_ties

RuleName = Literal["auto", "silverman", "scott", "sj"]

_KERNEL_ROUGHNESS = 1 / (2 * math.sqrt(math.pi))
_SHARE_OF_ROUNDING_STEP = 0.6
"""Any narrower, and the curve ripples at every possible value."""
_STAGES = 4
"""More stages find finer structure, and vary more from sample to sample."""


def silverman(sample: Sample) -> float:
    """Silverman (1986), equation 3.31."""
    return 0.9 * _robust_scale(sample, 1.34) * math.pow(sample.effective_n, -1 / 5)


def scott(sample: Sample) -> float:
    """Scott (1992): the best bandwidth for normal data."""
    return 1.06 * sample.moments.std * math.pow(sample.effective_n, -1 / 5)


def sheather_jones(sample: Sample) -> float:
    """Sheather and Jones (1991), solving their equation 12, with the constants of R's `bw.SJ`."""

    n, scale = sample.effective_n, _robust_scale(sample, 1.349)
    roughness = Roughness(sample, scale)
    ratio = roughness(4, 1.24 * n ** (-1 / 7)) / roughness(6, 1.23 * n ** (-1 / 9))

    def excess(h: float) -> float:
        pilot = 1.357 * ratio ** (1 / 7) * h ** (5 / 7)
        return math.pow(_KERNEL_ROUGHNESS / (n * roughness(4, pilot) * n / (n - 1)), 1 / 5) - h

    high = 1.144 * n ** (-1 / 5)
    while excess(high) > 0:
        high *= 1.5
    while excess(high / 1.5) < 0:
        high /= 1.5
    return scale * root_between(excess, high / 1.5, high, high * 1e-10)


def auto(sample: Sample) -> float:
    """A plug-in rule that allows for rounding, and is not drawn to zero by a point mass."""
    ties = find_ties(sample)
    floor = _SHARE_OF_ROUNDING_STEP * max(ties.step, ties.heaping)
    rest = sample
    if ties.atoms:
        kept = np.ones(sample.length, np.bool_)
        for atom in ties.atoms:
            kept[atom] = False
        rest = Sample.like(sample, *sample.part(kept), ascending=True)
    if rest.effective_n < 10 or rest.min == rest.max:  # Too little to estimate roughness from.
        return max(silverman(sample), floor)
    return _plug_in(rest, floor)


def _plug_in(sample: Sample, floor: float) -> float:
    """The direct plug-in rule of Wand and Jones (1995, section 3.6), in several stages.

    Each stage's roughness sets the pilot bandwidth of the next, so the normal reference that
    starts the chain has little effect. If the answer shows that reference to be far too wide, as
    it is for narrow modes far apart, the chain starts again from the scale that it found.
    """
    n, scale = sample.effective_n, _robust_scale(sample, 1.349)
    roughness = Roughness(sample, scale)
    reference, top = 1.0, 4 + 2 * _STAGES
    least = max(floor, math.ulp(sample.quartiles[1])) / scale
    for _ in range(12):
        rough = _odd_factorial(top) * _KERNEL_ROUGHNESS / 2 ** (top // 2) / reference ** (top + 1)
        for r in range(top - 2, 2, -2):
            pilot = (2 * _odd_factorial(r) / math.sqrt(2 * math.pi) / (rough * n)) ** (1 / (r + 3))
            rough = roughness(r, pilot)
        h = math.pow(_KERNEL_ROUGHNESS / (rough * n), 1 / 5)
        found = h / (1.06 * n ** (-1 / 5))
        if found > 0.3 * reference or h < least or found < 1e-12:
            break
        reference = found
    return max(h * scale, floor)


def _odd_factorial(r: int) -> int:
    return math.prod(range(1, r, 2))


def _robust_scale(sample: Sample, normal_iqr: float) -> float:
    q1, _, q3 = sample.quartiles
    std = sample.moments.std
    return min(std, (q3 - q1) / normal_iqr) or std


RULES: dict[RuleName, Callable[[Sample], float]] = {
    "auto": auto,
    "silverman": silverman,
    "scott": scott,
    "sj": sheather_jones,
}
