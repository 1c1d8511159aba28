from ogive.core.sample import Sample
from ogive.core.summaries.dotplot import Stacked, dotplot
from ogive.statistics.axes import Scaled
from ogive.statistics.fields import Count


class Dotplot(Scaled):
    """Equally likely outcomes as stacked dots."""

    name = "dotplot"
    result = Stacked
    example = {"data": [8, 9, 9, 10, 11, 11, 12, 14, 17, 25], "dots": 10}

    dots: Count = 20
    """How many dots, and no more than `max_points`."""

    def compute(self, data: Sample) -> Stacked:
        return dotplot(data, min(self.dots, self.max_points or self.dots), self.log)
