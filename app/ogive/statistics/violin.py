from ogive.core.kde.violin import DensityWithBox, violin
from ogive.core.sample import Sample
from ogive.statistics.boxplot import BoxOptions
from ogive.statistics.kde import KdeOptions


class Violin(KdeOptions, BoxOptions):
    """A density and a box plot's marks, for the same values."""

    name = "violin"
    result = DensityWithBox
    example = {
        "data": {"ms": [11, 12, 14, 19, 31, 35, 36, 52], "host": list("aaaabbbb")},
        "x": "ms",
        "by": "host",
        "max_points": 64,
    }

    def compute(self, data: Sample) -> DensityWithBox:
        return violin(data, self.smoothing(), self.rules())
