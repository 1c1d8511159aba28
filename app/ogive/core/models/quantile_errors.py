"""The errors of a quantile fit: τ(1 − τ) H⁻², where H = Σ fᵢ qᵢqᵢᵀ and fᵢ is a density at the fit.

Both estimates of the density reach h either side of τ, with Hall and Sheather's h (Koenker 2005,
"Quantile Regression", section 3.4). The classical one is Powell's normal kernel. It takes its width
from a normal distribution, which is far too narrow in a long tail. The other counts the rows whose
residuals rank between τ − h and τ + h, and its degrees of freedom are those of that count.
"""

import math

import numpy as np
from scipy.special import ndtri

from ogive.core.models.covariance import Covariance
from ogive.core.models.model import Model
from ogive.core.models.sandwich import Influence
from ogive.core.models.small_sample import Units
from ogive.core.observations import Frame
from ogive.core.results import Floats
from ogive.core.sample import Sample

_MOST_UNITS = 2000


def quantile_influence(
    frame: Frame, basis: Floats, ranked: Sample, model: Model
) -> Influence | None:
    """None where the residuals are too heavily tied to show a density."""
    tau, units = model.tau, list[Units]()
    weights = 1.0 if frame.weights is None else frame.weights
    if model.is_textbook:
        kernel = _normal_kernel(ranked, tau)
        if kernel is None:
            return None
        bread = _inverse((basis * (kernel * weights)) @ basis.T)
    elif (window := _window(frame, basis, ranked, tau)) is None:
        return None
    else:
        bread, units = window
    df = frame.effective_n - len(basis)
    classical = Covariance("classical", math.sqrt(tau * (1 - tau)) * bread, df)
    return Influence(np.where(ranked.values < 0, tau - 1, tau), bread, classical, units=units)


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
    frame: Frame, basis: Floats, ranked: Sample, tau: float
) -> tuple[Floats, list[Units]] | None:
    n, rank, residuals = frame.effective_n, len(basis), ranked.values
    # The fit passes through as many rows as it has terms, and those show nothing of the density.
    reach = _reach(tau, n) + rank / (2 * n)
    low, high = ranked.quantiles(np.clip([tau - reach, tau + reach], 0, 1)).tolist()
    if not high > low or _is_stepped(frame, ranked, tau, rank):
        return None
    weights = np.ones(frame.length) if frame.weights is None else frame.weights
    rows = ((residuals >= low) & (residuals <= high)).nonzero()[0]
    inside, mass = basis[:, rows], weights[rows]
    on_fit = residuals[rows] == 0
    kept = mass * np.where(on_fit, 1 - rank / max(mass @ on_fit, rank), 1)
    # Half a row for each term keeps the density of a group with no row in the window above 0.
    few = slice(None, None, frame.length // (50 * _MOST_UNITS) + 1)
    extra = weights[few] * np.einsum("ij,ij->j", basis[:, few], basis[:, few]) * few.step / 2
    bread = _inverse((inside * kept) @ inside.T + (basis[:, few] * extra) @ basis[:, few].T)
    stride = len(rows) // (_MOST_UNITS * rank) + 1
    parts, copies = bread @ inside[:, ::stride], kept[::stride] * stride * 2
    if frame.sampled:
        parts, copies = parts * mass[::stride], copies / mass[::stride]
    return bread * (high - low), [Units(parts, np.zeros(len(copies)), copies)]


def _is_stepped(frame: Frame, ranked: Sample, tau: float, rank: int) -> bool:
    """Whether one value at the fit holds about as many rows as the quantile's rank can stray."""
    start, stop = ranked.span_of(0, 0)
    values = ranked.x.take([start - 1, start, stop], mode="clip")
    spans = np.array([ranked.x.searchsorted(values), ranked.x.searchsorted(values, "right")])
    before, through = spans if frame.sampled else ranked.mass_before(spans)
    tied = through - before - np.where(values == 0, rank, 1)
    return bool(tied.max() > max(1.5 * math.sqrt(frame.n * tau * (1 - tau)), 2))
