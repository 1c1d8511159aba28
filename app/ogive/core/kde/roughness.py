"""How rough the density is: the quantity that plug-in bandwidth rules must estimate."""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.kde.cells import lattice_positions, linear_binning
from ogive.core.results import Floats
from ogive.core.sample import Sample

_STEPS_PER_PILOT = 3.0, 24.0
"""The pilot bandwidths, in lattice steps, that one spectrum serves."""
_HIGHEST_FREQUENCY = 10
"""Over the pilot bandwidth. Beyond it, the kernel damps every term to nothing."""
_MARGIN = 144
_MAX_NODES = 2**13


class _Spectrum(NamedTuple):
    step: float
    squared_frequencies: Floats
    power: Floats


class Roughness:
    """Estimates ∫ (f⁽ʳᐟ²⁾)², for even r, as |Σᵢ Σⱼ φ⁽ʳ⁾((xᵢ − xⱼ) / g)| / (n² gʳ⁺¹).

    By Parseval's theorem the double sum is a single one over the binned data's power spectrum.
    Lengths are in units of `scale`, so that high powers of them stay in range.
    """

    def __init__(self, sample: Sample, scale: float) -> None:
        self._sample = sample
        self._scale = scale
        self._spectra: list[_Spectrum] = []

    def __call__(self, r: int, pilot: float) -> float:
        step, squares, power = self._spectrum_for(pilot)
        count = squares.searchsorted((_HIGHEST_FREQUENCY / pilot) ** 2)
        squares, power = squares[:count], power[:count]
        # Linear binning has already blurred each pair's distance by a variance of step² / 3.
        terms = squares * ((pilot * pilot - step * step / 3) / -r)
        np.exp(terms, out=terms)
        terms *= squares
        terms **= r // 2
        return float(terms.dot(power))

    def _spectrum_for(self, pilot: float) -> _Spectrum:
        finest, coarsest = _STEPS_PER_PILOT
        for spectrum in self._spectra:
            if finest <= pilot / spectrum.step <= coarsest:
                return spectrum
        self._spectra.append(self._spectrum(pilot / (0.9 * coarsest)))
        return self._spectra[-1]

    def _spectrum(self, step: float) -> _Spectrum:
        sample = self._sample
        median = sample.quartiles[1]
        positions, masses = lattice_positions(sample, slice(None), median, step * self._scale)
        span = positions.item(-1) - positions.item(0) + _MARGIN
        if span <= _MAX_NODES:
            size = 1 << math.ceil(math.log2(span))
            nodes = linear_binning(positions - math.floor(positions[0]), masses, size)
        else:
            # Far values wrap round the lattice, where they add only noise that averages out.
            size = _MAX_NODES
            wrapped = np.nan_to_num(positions % size)
            nodes = linear_binning(wrapped, masses, size + 2)
            nodes[:2] += nodes[size:]
        transform = np.fft.rfft(nodes[:size])[1:]
        power = np.abs(transform) ** 2 * (2 / (size * step * sample.n**2))
        frequencies = np.arange(1, size // 2 + 1) * (2 * math.pi / (size * step))
        return _Spectrum(step, frequencies * frequencies, power)
