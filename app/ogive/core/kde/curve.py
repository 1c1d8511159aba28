"""The estimate as a function of position."""

from dataclasses import dataclass

from ogive.core.kde.bounds import Bounds, reflected
from ogive.core.kde.kernels import Kernel
from ogive.core.kde.sums import KernelSum
from ogive.core.lazy import lazy
from ogive.core.results import Floats
from ogive.core.sample import Sample


@dataclass
class Curve:
    sample: Sample
    kernel: Kernel
    bandwidth: float
    bounds: Bounds

    def __call__(self, at: Floats) -> Floats:
        return reflected(self._sum, at, self.bounds, self.reach)

    @property
    def reach(self) -> float:
        return self.kernel.reach * self.bandwidth

    @lazy
    def _sum(self) -> KernelSum:
        return KernelSum(self.sample, self.kernel, self.bandwidth)
