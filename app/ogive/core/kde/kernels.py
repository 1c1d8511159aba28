"""The seven kernels of R's `density`, each scaled to a standard deviation of 1."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.lazy import lazy
from ogive.core.results import Floats

KernelName = Literal[
    "gaussian", "epanechnikov", "rectangular", "triangular", "biweight", "cosine", "optcosine"
]


@dataclass(frozen=True)
class Kernel:
    density: Callable[[Floats], Floats]
    reach: float
    """Beyond this the kernel is zero, or too small to matter beside its peak."""
    is_compact: bool = True

    def tail(self, distance: Floats) -> Floats:
        """The kernel's mass beyond each distance from its centre."""
        return np.interp(distance, *self._tail_table)

    @lazy
    def _tail_table(self) -> tuple[Floats, Floats]:
        edges = np.linspace(0, self.reach, 1025)
        slices = self.density((edges[1:] + edges[:-1]) / 2) * edges[1]
        return edges, np.append(slices[::-1].cumsum()[::-1], 0)


def _compact(shape: Callable[[Floats], Floats], variance: float) -> Kernel:
    """From a density of |t| on (−1, 1) that has this variance."""
    reach = 1 / math.sqrt(variance)

    def density(u: Floats) -> Floats:
        t = np.abs(u) / reach
        return np.where(t < 1, shape(t) / reach, 0.0)

    return Kernel(density, reach)


KERNELS: dict[KernelName, Kernel] = {
    "gaussian": Kernel(lambda u: np.exp(-0.5 * u * u) / math.sqrt(2 * math.pi), 4.5, False),
    "epanechnikov": _compact(lambda t: 3 / 4 * (1 - t * t), 1 / 5),
    "rectangular": _compact(lambda t: np.full_like(t, 1 / 2), 1 / 3),
    "triangular": _compact(lambda t: 1 - t, 1 / 6),
    "biweight": _compact(lambda t: 15 / 16 * (1 - t * t) ** 2, 1 / 7),
    "cosine": _compact(lambda t: (1 + np.cos(math.pi * t)) / 2, 1 / 3 - 2 / math.pi**2),
    "optcosine": _compact(lambda t: math.pi / 4 * np.cos(math.pi / 2 * t), 1 - 8 / math.pi**2),
}
