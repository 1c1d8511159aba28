"""One column's figures and picture, by its kind."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

import numpy as np

from ogive.core.histograms.bins import Binning
from ogive.core.histograms.histogram import histogram
from ogive.core.profiling.associations import Association
from ogive.core.results import Floats, Points, Result
from ogive.core.sample import Sample

ProfileKind = Literal["number", "date", "label", "boolean", "empty"]
Flag = Literal[
    "missing_code",
    "identifier",
    "constant",
    "similar_labels",
    "mostly_missing",
    "unreadable",
    "ambiguous",
]


@dataclass
class ProfileBars(Points):
    """A histogram, with null labels, or the commonest labels, with null edges."""

    left: Floats
    right: Floats
    label: list[str | None]
    count: Floats


@dataclass(kw_only=True)
class ColumnProfile(Result):
    kind: ProfileKind = "empty"
    type: str = "empty"
    """The kind in more detail, as a dataset's description gives it."""
    unit: str | None = None
    """Of its numbers; for dates, what they count."""
    distinct: int
    min: float | None = None
    """Null for labels, as are the other figures up to `std`."""
    q1: float | None = None
    median: float | None = None
    q3: float | None = None
    max: float | None = None
    mean: float | None = None
    """For booleans, the share that is true."""
    std: float | None = None
    flags: list[Flag] = field(default_factory=list)
    """What looks wrong. Each has a warning of the same code."""
    associations: list[Association] = field(default_factory=list)
    """The strongest three, of those that reach 0.1 and are beyond chance."""
    points: ProfileBars


def profile_numbers(sample: Sample, binning: Binning) -> ColumnProfile:
    bars, (q1, median, q3) = histogram(sample, binning, False).points, sample.quartiles
    return ColumnProfile(
        distinct=int(np.count_nonzero(sample.x[1:] != sample.x[:-1])) + 1,
        min=sample.min,
        q1=q1,
        median=median,
        q3=q3,
        max=sample.max,
        mean=sample.moments.mean,
        std=sample.moments.std if sample.effective_n > 1 else None,
        points=ProfileBars(bars.left, bars.right, [None] * len(bars.left), bars.count),
    )


def commonest_labels(sample: Sample, levels: list[str], most: int) -> tuple[dict[str, float], int]:
    """The counts of the `most` commonest labels, from the commonest down, and how many occur."""
    counts = np.bincount(sample.values.astype(np.int64), sample.weights)
    # Sums of weights that differ by rounding alone are ties.
    order = np.argsort(-counts.round(9), kind="stable")[:most]
    found = {levels[code]: counts[code].item() for code in order.tolist() if counts[code]}
    return found, int(np.count_nonzero(counts))


def profile_labels(
    sample: Sample, counts: dict[str, float], distinct: int, bars: int
) -> ColumnProfile:
    labels: list[str | None] = [*islice(counts, bars)]
    edges, shown = np.full(len(labels), np.nan), np.array([*counts.values()][:bars])
    return ColumnProfile(
        distinct=distinct, points=ProfileBars(edges, edges, labels, sample.as_counts(shown))
    )
