"""Counts and densities in bins that are [a, b), the last one closed."""

from dataclasses import dataclass

from ogive.core.histograms.bins import Binning, bin_widths
from ogive.core.results import Floats, Points, Result
from ogive.core.sample import Sample


@dataclass
class Bars(Points):
    left: Floats
    right: Floats
    count: Floats
    density: Floats
    """count / (n × width); per unit of ln x on a log scale."""


@dataclass
class Binned(Result):
    width: float | None
    """Of every bin, in ln x on a log scale; null where they are uneven."""
    period: str | None
    """The length of calendar bins, such as `1mo`; null for any others."""
    below: float
    """How many values lie below the first bin."""
    above: float
    """How many values lie above the last bin."""
    points: Bars


def histogram(sample: Sample, binning: Binning, log: bool) -> Binned:
    edges = binning.edges
    cuts = sample.x.searchsorted(edges)
    if binning.is_closed:
        cuts[-1] = sample.x.searchsorted(edges[-1], "right")
    first, stop = cuts.item(0), cuts.item(-1)
    before = sample.mass_before(cuts)
    count = before[1:] - before[:-1]
    left, right = edges[:-1], edges[1:]
    return Binned(
        width=binning.width,
        period=binning.period,
        below=sample.mass_outside(first, sample.length) if first else 0,
        above=sample.mass_outside(0, stop) if stop < sample.length else 0,
        points=Bars(
            left, right, sample.as_counts(count), count / sample.n / bin_widths(edges, log)
        ),
        notes=list(binning.notes),
    )
