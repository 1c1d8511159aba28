"""A density and a box for the same values (Hintze and Nelson 1998)."""

from dataclasses import dataclass

from ogive.core.kde.estimate import Density, Smoothing, kde
from ogive.core.sample import Sample
from ogive.core.summaries.boxplot import Box, Whiskers, box


@dataclass
class DensityWithBox(Density, Box):
    pass


def violin(sample: Sample, how: Smoothing, whiskers: Whiskers, coef: float) -> DensityWithBox:
    marks = box(sample, whiskers, coef, how.log)
    return DensityWithBox(**vars(marks) | vars(kde(sample, how)))
