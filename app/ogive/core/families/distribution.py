"""A distribution, from its parameters alone: its curve, quantiles, moments and draws."""

import math
from dataclasses import dataclass

import numpy as np

from ogive.core.families.base import Family
from ogive.core.families.categorical import Categorical
from ogive.core.families.curve_positions import curve_positions
from ogive.core.results import Floats, Note, Points, Result
from ogive.core.summaries.describe import Quantiles

_MOMENTS = "mean", "std", "variance", "skewness", "kurtosis"


@dataclass
class DistributionCurve(Points):
    x: Floats | list[str]
    pdf: Floats
    """The density or, for a discrete family, the mass."""
    cdf: Floats
    """P(X ≤ x)."""


@dataclass
class DistributionSummary(Result):
    family: str
    discrete: bool
    parameters: dict[str, float]
    mean: float
    std: float
    variance: float
    skewness: float
    kurtosis: float
    """Excess kurtosis."""
    probability: float | None
    """Of a value within `between`, both ends included. Null if that was not sent."""
    draws: Floats | list[str]
    """Random values. The same seed gives the same ones."""
    quantiles: Quantiles
    points: DistributionCurve


def summarise(
    model: Family | Categorical,
    *,
    at: Floats | None,
    budget: int,
    probs: Floats,
    between: tuple[float, float] | None,
    draws: int,
    seed: int,
) -> DistributionSummary:
    notes = []
    if at is not None:
        x = at
    elif isinstance(model, Family):
        x = curve_positions(model, budget)
    else:
        x = model.likeliest(budget)
        if len(x) < len(model.values):
            notes.append(Note("thinned", "Only the likeliest categories are listed.", "points"))
    points = DistributionCurve(x, *model.curves(x))
    quantiles = Quantiles(probs, model.quantile(probs))
    drawn = model.draw(np.random.default_rng(seed), draws) if draws else np.empty(0)
    arrays = {"points": points.pdf + points.cdf, "quantiles": quantiles.value, "draws": drawn}
    for field, values in arrays.items():
        if not np.isfinite(values).all():
            notes.append(Note("out_of_range", "A null here is infinite, or too large.", field))

    mean, std, skewness, kurtosis = map(float, model.moments())
    variance = std * std or (math.nan if std else 0.0)  # Underflow is not 0.
    for field, value in zip(_MOMENTS, (mean, std, std, skewness, kurtosis), strict=True):
        if math.isnan(value):
            notes.append(Note("no_moment", f"This distribution has no finite {field}.", field))
    summary = DistributionSummary(
        family=model.name,
        discrete=isinstance(model, Categorical) or model.discrete,
        parameters=model.parameters,
        mean=mean,
        std=std,
        variance=variance,
        skewness=skewness,
        kurtosis=kurtosis,
        probability=None if between is None else model.probability(*between),
        draws=drawn,
        quantiles=quantiles,
        points=points,
        notes=notes,
    )
    if isinstance(model, Categorical):
        points.x, summary.draws = model.labelled(x), model.labelled(drawn)
    return summary
