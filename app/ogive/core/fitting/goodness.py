"""The two tests of a fit, with what a reader must know to trust them."""

import math
from dataclasses import dataclass

import numpy as np

from ogive.core.families.base import Family
from ogive.core.fitting.distances import Distances, distances, touches_edge
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.p_values import (
    SMALLEST_N,
    TABULATED,
    Bootstrap,
    bootstrap_p_values,
    tabulated_p_values,
)
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats, Note, UndefinedError
from ogive.core.sample import Sample

_TIES = Note(
    "ties",
    "The largest tie's share exceeds half the KS statistic. Rounded data fails these tests for "
    "its ties alone, so judge the fit by its QQ plot.",
    "ks",
)
_EDGE = Note(
    "edge_of_support", "A² leaves out the values at or beyond the ends of the support.", "ad"
)
_OVERFLOW = Note("out_of_range", "A² is undefined, or beyond what float64 can hold.", "ad")


@dataclass
class GoodnessOfFit:
    statistic: float
    p_value: float
    """Allows for the parameters having been estimated. Null, with a warning, where it cannot."""


def judge(
    estimator: Estimator, model: Family, data: Quadrature, bootstrap: Bootstrap | None
) -> tuple[GoodnessOfFit, GoodnessOfFit, list[Note]]:
    """Kolmogorov–Smirnov, Anderson–Darling, and their notes."""
    sample, found = data.sample, distances(model, data)
    notes = [_EDGE] if touches_edge(model, sample) else []
    if not math.isfinite(found.ad):
        notes.append(_OVERFLOW)
    try:
        ks, ad = _p_values(estimator, model, found, sample, bootstrap)
        if not model.discrete and _has_tie_above(sample, sample.n * found.ks / 2):
            notes.append(_TIES)
    except UndefinedError as why:
        ks = ad = math.nan
        notes += [Note(why.code, why.message, field) for field in ("ks", "ad")]
    return GoodnessOfFit(found.ks, ks), GoodnessOfFit(found.ad, ad), notes


def _p_values(
    estimator: Estimator,
    model: Family,
    found: Distances,
    sample: Sample,
    bootstrap: Bootstrap | None,
) -> tuple[float, float]:
    if sample.sampled:
        raise UndefinedError("weighted", "This p-value has no meaning under sampling weights.")
    if sample.n < SMALLEST_N:
        raise UndefinedError("too_few", f"A p-value needs n of {SMALLEST_N} or more.")
    if null := TABULATED.get((model.name, estimator.method)):
        return tabulated_p_values(null, found, sample.n)
    if bootstrap is None:
        message = f"For a p-value of the {model.name} family, send bootstrap=999."
        raise UndefinedError("needs_bootstrap", message)
    ks, ad = bootstrap_p_values(estimator, model, found, sample.n, bootstrap)
    if math.isnan(ks):
        raise UndefinedError("bootstrap_failed", "Too few samples from this model could be fitted.")
    return ks, ad


def _has_tie_above(sample: Sample, count: float) -> bool:
    count = max(count, 1)
    if sample.w is not None:
        return bool(sample.run_masses().max() > count)
    # So long a run holds two neighbouring probes, which spares a pass over the data.
    x, lag = sample.x, int(count)
    return _repeats(x[:: max(lag // 2, 1)], 1) and _repeats(x, lag)


def _repeats(x: Floats, lag: int) -> bool:
    return bool(np.count_nonzero(x[lag:] == x[:-lag]))
