"""How the ECDF scatters about a CDF, allowing for fitting, rounding and sampling weights.

In large samples √n (ECDF − CDF) is a Gaussian process: over cells of probability p, the running sum
of √p times white noise. Fitting by maximum likelihood removes the part of the noise that lies along
the model's scores (Durbin 1973). Unequal weights raise its variance where they are heavy (Rao and
Scott 1981). The process is held as a matrix, from the noise in a few dozen cells to its value at
each edge.
"""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from ogive.core.families.base import Family
from ogive.core.families.normal import Normal
from ogive.core.fitting.likelihood import NO_SUCH_MEMBER, STEP, unit_steps
from ogive.core.fitting.rounding import Rounding
from ogive.core.results import Floats
from ogive.core.sample import Sample

CELLS = 64
_EDGES = np.sin(np.linspace(0, np.pi / 2, CELLS + 1)) ** 2
"""Closer together in the tails, where the scores change fastest."""
_MOST_RANKS = 4000
_LEFT_BY_ROUNDING = 0.25
"""An estimate for rounded values may stop this many standard errors short of the maximum."""


class EcdfError(NamedTuple):
    edges: Floats
    """The CDF at the cells' edges, from 0 to 1."""
    loadings: Floats
    """A row for each edge, and a column for each cell's noise. n is the effective size."""
    noise_variances: Floats
    """The variance of each cell's noise: 1 without weights."""
    value_masses: Floats
    """The probability of one recorded value in each cell: 0 for exact values."""

    def variance_ratio(self, p: Floats) -> Floats:
        """The variance where the CDF is p, over the p (1 − p) of a known model without weights."""
        edges, loadings = self.edges[1:-1], self.loadings[1:-1]
        if not len(edges):
            return np.ones(len(p))
        ratios: Floats = (loadings * loadings).sum(axis=1) / (edges * (1 - edges))
        return np.interp(p, edges, ratios)


def known_model_error(sample: Sample) -> EcdfError:
    return _weighted(_known_error(), sample)


def fitted_model_error(model: Family, sample: Sample | None, rounding: Rounding) -> EcdfError:
    """For a model fitted by maximum likelihood. Without `sample`, weights are ignored."""
    if isinstance(model, Normal) and not rounding.cells:
        return _weighted(_normal_error(), sample)
    return _weighted(_fitted_error(model, rounding), sample)


@cache
def _known_error() -> EcdfError:
    return _error(_EDGES, np.empty((0, CELLS + 1)), np.zeros(CELLS), 0.0)


@cache
def _normal_error() -> EcdfError:
    """It is the same for every normal and lognormal."""
    return _fitted_error(Normal(0, 1), Rounding())


def _fitted_error(model: Family, rounding: Rounding) -> EcdfError:
    x = np.unique(rounding.nearest_edges(model.quantile(_EDGES[1:-1]) + 0.5 * model.discrete))
    cdf = model.cdf(x)
    is_kept = (np.diff(cdf, prepend=0) > 1e-9) & (cdf < 1 - 1e-9)
    x, edges = x[is_kept], np.concatenate([[0], cdf[is_kept], [1]])
    slopes = np.zeros((len(model.regular_parameters), len(edges)))
    with suppress(*NO_SUCH_MEMBER):  # At the family's very limit, the model counts as known.
        for slope, step in zip(slopes, unit_steps(model) * STEP, strict=True):
            slope[1:-1] = model.moved(step).cdf(x) - model.moved(-step).cdf(x)
    value_masses = np.zeros(len(edges) - 1)
    is_stepped = model.discrete or rounding.cells is not None
    if is_stepped and len(x):
        width = np.maximum(rounding.widths(x), model.discrete)
        value_masses = np.append(
            edges[1:-1] - model.cdf(x - width), model.cdf(x + width)[-1] - edges[-2]
        )
    return _error(edges, slopes, value_masses, _LEFT_BY_ROUNDING * is_stepped)


def _error(edges: Floats, slopes: Floats, value_masses: Floats, left: float) -> EcdfError:
    """`slopes` are the CDF's derivatives at the edges, and `left` what fitting leaves of them."""
    p = np.diff(edges)
    root = np.sqrt(p)
    scores = np.diff(slopes) / root
    sizes = np.linalg.norm(scores, axis=1)
    scores = scores[sizes > 0] / sizes[sizes > 0, None]
    _, strengths, directions = np.linalg.svd(scores, full_matrices=False)
    directions = directions[strengths > 1e-5]
    kept = np.eye(len(p)) - np.outer(root, root) - (1 - left) * directions.T @ directions
    loadings = np.zeros((len(edges), len(p)))
    np.cumsum(root[:, None] * kept, axis=0, out=loadings[1:])
    return EcdfError(edges, loadings, np.ones(len(p)), np.minimum(value_masses.clip(0), p))


def _weighted(error: EcdfError, sample: Sample | None) -> EcdfError:
    if not (sample and sample.sampled):
        return error
    squares = np.interp(error.edges, *sample.remember(_squared_weights))
    variances = np.diff(squares) / np.diff(error.edges)
    return error._replace(loadings=error.loadings * np.sqrt(variances), noise_variances=variances)


def _squared_weights(sample: Sample) -> tuple[Floats, Floats]:
    """Running shares of Σ w and of Σ w², at a few thousand ranks at most. Tied rows go together."""
    assert sample.w is not None
    if sample.length <= _MOST_RANKS:
        starts = sample.run_bounds[:-1]
    else:
        ranks = np.linspace(0, sample.length - 1, _MOST_RANKS).astype(np.int64)
        starts = np.unique(sample.x.searchsorted(sample.x[ranks]))
    first, second = (
        np.append(0, np.add.reduceat(each, starts).cumsum()) for each in (sample.w, sample.w**2)
    )
    return first / first[-1], second / second[-1]
