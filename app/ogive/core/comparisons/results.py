"""The answer for one level against the reference, and why any part of it is null."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.results import Estimate, Floats, HypothesisTest, Note, Points, Result

Measure = Literal["mean", "proportion", "ratio_of_sums", "median", "quantile"]


@dataclass
class Deciles(Points):
    p: Floats
    value: Floats
    reference_value: Floats
    difference: Floats
    lower: Floats
    """Of the difference, for each decile alone. Null where there are too few rows beyond it."""
    upper: Floats


@dataclass
class Comparison(Result):
    n: int
    """This level's observations. `missing` and `dropped` count those of all levels."""
    label: str
    """The level of the factor."""
    reference: str
    reference_n: int
    measure: Measure
    positive: str | None
    """For a proportion, the value that is counted."""
    method: str
    value: float
    reference_value: float
    difference: Estimate
    """value − reference_value."""
    ratio: Estimate
    """value / reference_value. The lift is this less 1. Under a log transform, it is the ratio in
    the data's own units: of geometric means, or of quantiles."""
    superiority: Estimate
    """The chance that a row of this level exceeds one of the reference, with ties counting half."""
    effect_size: float
    """Cohen's h for a proportion, and otherwise Hedges' g."""
    p_value: float
    """Two-sided. It is below 1 − level exactly when the difference's interval leaves out 0."""
    adjusted_p_value: float
    """Corrected for comparing several levels."""
    omnibus: HypothesisTest
    """Whether all the group's levels are alike. It is the same in each of its series."""
    points: Deciles


def null_notes(found: Comparison) -> list[Note]:
    notes = []
    if math.isnan(found.p_value):
        message = "A test needs two rows or clusters at each level, and values that vary."
        fields = ["difference", "ratio", "p_value", "adjusted_p_value"]
        fields += ["omnibus"] * math.isnan(found.omnibus.p_value)
        fields += ["superiority"] * (not _is_finite(found.superiority))
        notes += [Note("too_few", message, field) for field in fields]
    elif not _is_finite(found.difference):
        message = "Too few rows lie beyond this quantile to bound it, so an end is open."
        notes += [Note("open_end", message, field) for field in ("difference", "ratio")]
    elif not _is_finite(found.ratio):
        message = "The reference's value may be 0 or less, so the ratio is not bounded."
        notes.append(Note("open_end", message, "ratio"))
    if not math.isfinite(found.effect_size):
        notes.append(Note("too_few", "This needs four rows, and values that vary.", "effect_size"))
    if not np.isfinite([found.points.lower, found.points.upper]).all():
        message = "Too few rows lie beyond some deciles to bound them, so those ends are open."
        notes.append(Note("open_end", message, "points"))
    return notes


def _is_finite(estimate: Estimate) -> bool:
    return all(map(math.isfinite, vars(estimate).values()))
