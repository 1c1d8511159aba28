"""The option shared by the statistics that give the error of a weighted mean or share."""

from ogive.core.uncertainty.standard_error import WeightedVariance
from ogive.options import Options


class VarianceOptions(Options):
    weighted_variance: WeightedVariance = "design"
    """`kish` takes weighted rows as a simple sample of their effective size. It holds only if the
    weights are unrelated to the values."""
