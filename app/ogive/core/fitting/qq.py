"""Quantile–quantile plots (Wilk and Gnanadesikan 1968), against a model or a second sample."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.families.base import Family
from ogive.core.fitting.band import model_band, two_sample_limits
from ogive.core.fitting.rounding import Rounding
from ogive.core.results import BandKind, Floats, Note, Points, Result, UndefinedError
from ogive.core.sample import Sample
from ogive.core.thinning import nearest_rank_bounds, ranks_keeping_tails
from ogive.core.uncertainty.critical import z_critical

_QUARTERS = np.array([0.25, 0.75])
_FLAT = Note(
    "constant", "The horizontal quartiles are equal, so no line joins them.", "quartile_line"
)
_OPEN_BAND = Note(
    "open_band", "A limit of the band is null where it lies beyond the reference sample.", "points"
)


class Drawing(NamedTuple):
    band: BandKind
    level: float
    budget: int


@dataclass
class QQPoints(Points):
    theoretical: Floats
    """The quantile of the model, or of the reference sample."""
    sample: Floats
    lower: Floats
    """The band in which `sample` should lie. Null is an open end."""
    upper: Floats
    weight: Floats
    """How many of the sample's observations the point stands for. The weights total n."""


@dataclass
class QQLine:
    slope: float
    intercept: float


@dataclass
class QQReference:
    """The sample on the horizontal axis."""

    column: str | None
    group: dict[str, str | None]
    n: int
    missing: int
    dropped: int


@dataclass
class QQPlot(Result):
    family: str | None
    """Null for two samples."""
    parameters: dict[str, float] | None
    """As given, or else fitted by maximum likelihood. Null for two samples."""
    reference: QQReference | None
    """Null for one sample."""
    band: BandKind
    """Whether `level` is the chance that all the points lie in the band, or that each does."""
    method: Literal["equal_local_levels", "beta", "normal"]
    """Of the band."""
    resolution: float | None
    """The rounding step by which the band was widened. Null for exact values, or two samples."""
    line: QQLine
    """y = x, on which the points lie if the two distributions are the same."""
    quartile_line: QQLine | None
    """Through the first and third quartiles."""
    points: QQPoints


def against_model(
    sample: Sample, model: Family, is_fitted: bool, rounding: Rounding, how: Drawing
) -> QQPlot:
    """The i-th smallest value against the model's quantile at (i − ½) / n."""
    values, ranks, weight = _order_statistics(sample, how.budget)
    is_pointwise = how.band == "pointwise"
    theoretical, lower, upper = model_band(
        sample, ranks, model, is_fitted, rounding, is_pointwise, how.level
    )
    if not np.isfinite(theoretical).all():
        raise OverflowError
    if is_fitted and not is_pointwise:  # An end that was fitted to an extreme cannot miss it.
        low, high = model.fitted_ends
        lower[0] = min(lower[0], values[0]) if low else lower[0]
        upper[-1] = max(upper[-1], values[-1]) if high else upper[-1]
    step = rounding.step if rounding.step > model.discrete else 0.0
    if step:  # Rounding moves a value by up to half a step.
        lower, upper = lower - rounding.widths(lower) / 2, upper + rounding.widths(upper) / 2
    line = _quartile_line(model.quantile(_QUARTERS), sample)
    return QQPlot(
        family=model.name,
        parameters=model.parameters,
        reference=None,
        band=how.band,
        method="beta" if is_pointwise else "equal_local_levels",
        resolution=step or None,
        line=QQLine(1.0, 0.0),
        quartile_line=line,
        points=QQPoints(theoretical, values, lower, upper, weight),
        notes=([] if line else [_FLAT]) + (model.fit_notes() if is_fitted else []),
    )


def _order_statistics(sample: Sample, budget: int) -> tuple[Floats, Floats, Floats]:
    """The values to plot, their ranks from 1 among `effective_n`, and their weights."""
    if sample.w is None and sample.n <= budget:
        return sample.x, np.arange(1.0, sample.n + 1), sample.as_counts(np.ones(sample.n))
    if not sample.sampled:
        ranks = ranks_keeping_tails(sample.n, budget)
        weight = sample.as_counts(np.diff(nearest_rank_bounds(ranks, sample.n)).astype(np.float64))
        places = ranks.astype(np.float64)
        return sample.x[sample.position_of(places)], places + 1, weight
    # Each row stands at the middle of its weight. Tied rows share theirs, as they have no order.
    rows = ranks_keeping_tails(sample.length, budget)
    values = sample.x[rows]
    first, stop = sample.x.searchsorted(values, "left"), sample.x.searchsorted(values, "right")
    before, through = sample.mass_before(first), sample.mass_before(stop)
    middle = before + (through - before) * (rows - first + 0.5) / (stop - first)
    share = np.clip(middle / sample.n, 1e-15, 1 - 1e-15)
    weight = np.diff(sample.mass_before(nearest_rank_bounds(rows, sample.length)))
    return values, share * sample.effective_n + 0.5, weight


def against_sample(sample: Sample, other: Sample, reference: QQReference, how: Drawing) -> QQPlot:
    """Both samples' quantiles, at the order statistics of the smaller, as R's `qqplot` has them."""
    if not other.n:
        raise UndefinedError("no_reference", "The reference has no values.", reference=reference)
    size = min(sample.n, other.n)
    ranks = ranks_keeping_tails(size, how.budget)
    p = ranks / (size - 1) if size > 1 else np.array([0.5])
    if how.band == "pointwise":
        limits = _pointwise_limits(sample, other, p, (ranks + 0.5) / size, how.level)
    else:
        limits = two_sample_limits(sample, other, p, how.level)
    line = _quartile_line(other.quantiles(_QUARTERS), sample)
    weight = np.diff(nearest_rank_bounds(ranks, size)) * (sample.n / size)
    return QQPlot(
        family=None,
        parameters=None,
        reference=reference,
        band=how.band,
        method="normal" if how.band == "pointwise" else "equal_local_levels",
        resolution=None,
        line=QQLine(1.0, 0.0),
        quartile_line=line,
        points=QQPoints(other.quantiles(p), sample.quantiles(p), *limits, weight),
        notes=[_OPEN_BAND] if line else [_OPEN_BAND, _FLAT],
    )


def _pointwise_limits(
    sample: Sample, other: Sample, p: Floats, middle: Floats, level: float
) -> tuple[Floats, Floats]:
    """Two ECDFs of one distribution differ at p with the variance p (1 − p) (1 / n + 1 / m)."""
    variance = middle * (1 - middle) * (1 / sample.effective_n + 1 / other.effective_n)
    margin = z_critical(level) * np.sqrt(variance)
    lower, upper = (
        np.where((limit >= 0) & (limit <= 1), other.quantiles(limit.clip(0, 1)), np.nan)
        for limit in (p - margin, p + margin)
    )
    return lower, upper


def _quartile_line(horizontal: Floats, sample: Sample) -> QQLine | None:
    left, right = horizontal.tolist()
    if left == right:
        return None
    q1, _, q3 = sample.quartiles
    slope = (q3 - q1) / (right - left)
    if not math.isfinite(intercept := q1 - slope * left):
        raise OverflowError
    return QQLine(slope, intercept)
