"""A density and a box for the same values (Hintze and Nelson 1998)."""

from dataclasses import dataclass

from ogive.core.kde.estimate import Density, Smoothing, kde
from ogive.core.sample import Sample
from ogive.core.summaries.boxplot import Box, BoxRules, box


@dataclass
class DensityWithBox(Density, Box):
    pass


def violin(sample: Sample, how: Smoothing, rules: BoxRules) -> DensityWithBox:
    marks, density = box(sample, rules), kde(sample, how)
    density.notes += marks.notes
    return DensityWithBox(**vars(marks) | vars(density))
