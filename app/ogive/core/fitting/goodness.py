"""The two tests of a fit: Kolmogorov–Smirnov's and Anderson–Darling's."""

import math
from typing import Literal

import numpy as np

from ogive.core.families.base import Family
from ogive.core.fitting.distances import Distances, distances, touches_edge
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.p_values import (
    SMALLEST_N,
    TABULATED,
    UNSEEN_PEAK,
    Bootstrap,
    bootstrap_p_values,
    large_sample_p_values,
    tabulated_p_values,
)
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.fitting.rounding import Rounding
from ogive.core.results import HypothesisTest, Note, UndefinedError
from ogive.core.sample import Sample

_NullSource = Literal["lilliefors", "durbin", "bootstrap"]

_EDGE = Note(
    "edge_of_support", "A² leaves out the values at or beyond the ends of the support.", "ad"
)
_OVERFLOW = Note("out_of_range", "A² is undefined, or beyond what float64 can hold.", "ad")
_DECILES = np.arange(1, 10) / 10


def goodness_of_fit(
    estimator: Estimator,
    model: Family,
    data: Quadrature,
    rounding: Rounding,
    bootstrap: Bootstrap | None,
) -> tuple[HypothesisTest, HypothesisTest, list[Note]]:
    """Kolmogorov–Smirnov, Anderson–Darling, and their notes."""
    sample, found = data.sample, distances(model, data, rounding.cells)
    notes = [_EDGE] if not rounding.cells and touches_edge(model, sample) else []
    if not math.isfinite(found.ad):
        notes.append(_OVERFLOW)
    method = _null_source(estimator, sample, rounding, bootstrap)
    try:
        ks, ad = _p_values(method, estimator, model, rounding, found, sample, bootstrap)
    except UndefinedError as why:
        ks = ad = math.nan
        notes += [Note(why.code, why.message, field) for field in ("ks", "ad")]
    return HypothesisTest(method, found.ks, ks), HypothesisTest(method, found.ad, ad), notes


def _null_source(
    estimator: Estimator, sample: Sample, rounding: Rounding, bootstrap: Bootstrap | None
) -> _NullSource:
    is_tabulated = (estimator.family.name, estimator.method) in TABULATED
    if is_tabulated and not (sample.sampled or rounding.cells):
        return "lilliefors"
    if estimator.method == "moments":
        return "bootstrap"
    can_draw = rounding.is_even and not sample.sampled
    return "bootstrap" if bootstrap and can_draw and not is_tabulated else "durbin"


def _p_values(
    method: _NullSource,
    estimator: Estimator,
    model: Family,
    rounding: Rounding,
    found: Distances,
    sample: Sample,
    bootstrap: Bootstrap | None,
) -> tuple[float, float]:
    n = sample.effective_n
    if n < SMALLEST_N:
        message = f"A p-value needs n, or the effective size, to be {SMALLEST_N} or more."
        raise UndefinedError("too_few", message)
    if rounding.step and not (rounding.cells or model.discrete):
        found = found._replace(ks=max(found.ks - _added_by_ties(model, rounding.step, n), 0))
    if method == "lilliefors":
        return tabulated_p_values(TABULATED[model.name, estimator.method], found, sample.n)
    if method == "durbin":
        return large_sample_p_values(model, sample, rounding, found)
    if sample.sampled or not rounding.is_even:
        message = "With sampling weights or uneven rounding, a fit by moments has no p-value."
        raise UndefinedError("needs_mle", message)
    if bootstrap is None:
        raise UndefinedError("needs_bootstrap", "This fit by moments has no tabulated p-value.")
    ks, ad = bootstrap_p_values(estimator, model, rounding, found, sample.n, bootstrap)
    if math.isnan(ks):
        raise UndefinedError("bootstrap_failed", "Too few samples from this model could be fitted.")
    return ks, ad


def _added_by_ties(model: Family, step: float, n: float) -> float:
    """Fine rounding adds half the likeliest cell to D, and hides the peaks within the cells."""
    cell = step * float(np.exp(model.log_density(model.quantile(_DECILES)).max()))
    return max(cell / 2 - UNSEEN_PEAK * math.sqrt(cell / n), 0.0)
