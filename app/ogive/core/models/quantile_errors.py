"""The errors of a quantile fit: τ(1 − τ) H⁻², where H = Σ fᵢ qᵢqᵢᵀ and fᵢ is a density at the fit.

Both estimates of the density reach h either side of τ, with Hall and Sheather's h (Koenker 2005,
"Quantile Regression", section 3.4). The classical one is Powell's normal kernel. It takes its width
from a normal distribution, which is far too narrow in a long tail. The other counts the rows whose
residuals rank between τ − h and τ + h, and its degrees of freedom are in proportion to it.

A quantile of rounded values moves in whole steps, however many rows there are. So where residuals
are tied, each fitted value's error gains a part of a step.
"""

import math

import numpy as np
from scipy.special import ndtri

from ogive.core.models.codings import rounding_step
from ogive.core.models.covariance import Covariance
from ogive.core.models.design import Design
from ogive.core.models.sandwich import Influence
from ogive.core.models.small_sample import Units
from ogive.core.models.specification import Model
from ogive.core.observations import Frame
from ogive.core.results import Floats
from ogive.core.sample import Sample

_MOST_UNITS = 2000
_DF_PER_ROW = 0.7
_SAME = 1e-9
_MOST_TIED = 0.12
"""The share of the rows at one value beyond which a median moves in steps too coarse to bound."""
_ROUNDING = 0.4
"""The error that rounding adds, in steps: so two groups one step apart do not differ."""


def quantile_influence(
    design: Design, basis: Floats, ranked: Sample, model: Model
) -> tuple[Influence, Floats] | None:
    """With each row's score where rows are independent. None if ties hide the density."""
    frame, tau, units = design.frame, model.tau, list[Units]()
    scores = own_scores = np.where(ranked.values < 0, tau - 1, tau)
    if model.is_textbook:
        if (kernel := _normal_kernel(ranked, tau)) is None:
            return None
        bread = _inverse(
            (basis * kernel * (1 if frame.weights is None else frame.weights)) @ basis.T
        )
    else:
        tied = _tied_share(ranked, len(basis))
        most_tied = _MOST_TIED * math.sqrt(4 * tau * (1 - tau))
        if "cluster" in frame:  # Its scores have no part for rounding, which must be negligible.
            most_tied = math.sqrt(tau * (1 - tau) / frame.n)
        # A sloping fit through a few coarse values ties no residuals, but moves in steps too.
        if rounding_step(frame["y"].values, design.response) > 0.5 * ranked.moments.std:
            return None
        if tied > most_tied or (window := _window(frame, basis, ranked, tau, tied)) is None:
            return None
        bread, units = window
        variances = np.full(frame.length, tau * (1 - tau))
        if tied:
            variances += (_ROUNDING * tied) ** 2 / np.fmax(np.vecdot(basis.T, basis.T), 1e-300)
        own_scores = np.sqrt(variances)
    df = frame.effective_n - len(basis)
    classical = Covariance("classical", math.sqrt(tau * (1 - tau)) * bread, df)
    return Influence(scores, bread, classical, units=units), own_scores


def _reach(tau: float, n: float) -> float:
    normal = float(ndtri(tau))
    density = math.exp(-(normal**2) / 2) / math.sqrt(math.tau)
    return math.cbrt(1.5 * (ndtri(0.975) * density) ** 2 / (2 * normal**2 + 1) / n)


def _inverse(curvature: Floats) -> Floats:
    return np.linalg.pinv(curvature, rcond=1e-15, hermitian=True).astype(np.float64)


def _normal_kernel(ranked: Sample, tau: float) -> Floats | None:
    reach = _reach(tau, ranked.effective_n)
    while reach >= min(tau, 1 - tau):
        reach /= 2
    q1, _, q3 = ranked.quartiles
    width = (ndtri(tau + reach) - ndtri(tau - reach)) * min(ranked.moments.std, (q3 - q1) / 1.34)
    if not width > 0:
        return None
    kernel: Floats = np.exp(-0.5 * (ranked.values / width) ** 2) / (width * math.sqrt(math.tau))
    return kernel


def _window(
    frame: Frame, basis: Floats, ranked: Sample, tau: float, tied: float
) -> tuple[Floats, list[Units]] | None:
    n, rank, residuals = frame.effective_n, len(basis), ranked.values
    # The fit passes through as many rows as it has terms, and those show nothing of the density.
    reach = max(_reach(tau, n), 1.5 * tied) + rank / (2 * n)
    low, high = ranked.quantiles(np.clip([tau - reach, tau + reach], 0, 1)).tolist()
    if not high > low:
        return None
    weights, slack = (
        np.ones(frame.length) if frame.weights is None else frame.weights,
        _SAME * (high - low),
    )
    rows = ((residuals >= low - slack) & (residuals <= high + slack)).nonzero()[0]
    inside, mass, values = basis[:, rows], weights[rows], residuals[rows]
    kept = mass * np.where(values == 0, 1 - rank / max(mass @ (values == 0), rank), 1)
    kept[(values < low + slack) | (values > high - slack)] /= 2
    # Half a row for each term keeps the density of a group with no row in the window above 0.
    few = slice(None, None, frame.length // (50 * _MOST_UNITS) + 1)
    extra = weights[few] * np.einsum("ij,ij->j", basis[:, few], basis[:, few]) * few.step / 2
    bread = _inverse((inside * kept) @ inside.T + (basis[:, few] * extra) @ basis[:, few].T)
    stride = len(rows) // (_MOST_UNITS * rank) + 1
    parts, copies = bread @ inside[:, ::stride], kept[::stride] * stride * _DF_PER_ROW
    if frame.sampled:
        parts, copies = parts * mass[::stride], copies / mass[::stride]
    return bread * (high - low), [Units(parts, np.zeros(len(copies)), copies)]


def _tied_share(ranked: Sample, rank: int) -> float:
    """Of the rows, at the commonest value on the fit or next to it, beyond those of any fit."""
    start, stop = ranked.span_of(0, 0)
    values = ranked.x.take([start - 1, start, stop], mode="clip")
    slack = _SAME * np.abs(values)
    spans = np.array(
        [ranked.x.searchsorted(values - slack), ranked.x.searchsorted(values + slack, "right")]
    )
    before, through = spans if ranked.sampled else ranked.mass_before(spans)
    return max(float((through - before - np.where(values == 0, rank, 1)).max()), 0) / ranked.n
