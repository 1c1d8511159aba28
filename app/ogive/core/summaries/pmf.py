"""How often each distinct number or label occurs."""

from dataclasses import dataclass

import numpy as np

from ogive.core.results import Floats, Note, Points, Result
from ogive.core.sample import Sample


@dataclass
class Masses(Points):
    value: Floats | list[str]
    count: Floats
    probability: Floats
    cumulative: Floats
    """The share of all values up to this one, including any that are not listed."""


@dataclass
class Frequencies(Result):
    distinct: int
    omitted: float
    """The probability of the rarest values, which `max_points` left out."""
    points: Masses


def pmf(sample: Sample, budget: int) -> Frequencies:
    masses, bounds = sample.run_masses(), sample.run_bounds
    kept, omitted, notes = np.arange(len(masses)), 0.0, []
    if len(masses) > budget:
        least = np.sort(masses)[-budget]  # Among many ties, a partition is slower.
        is_kept = masses > least * (1 + 1e-12)
        # Equally rare values are taken evenly across their range, not all from one end.
        tied = ((masses >= least * (1 - 1e-12)) & ~is_kept).nonzero()[0]
        room = budget - int(np.count_nonzero(is_kept))
        is_kept[
            tied[np.rint(np.arange(room) * ((len(tied) - 1) / max(room - 1, 1))).astype(int)]
        ] = True
        kept, omitted = is_kept.nonzero()[0], float(masses @ ~is_kept) / sample.n
        message = f"Only the {budget:,} commonest of {len(masses):,} values are listed."
        notes.append(Note("values_omitted", message, "omitted"))
    values, count, levels = sample.x[bounds[kept]], masses[kept], sample.levels
    points = Masses(
        value=values if levels is None else [levels[int(code)] for code in values],
        count=sample.as_counts(count),
        probability=count / sample.n,
        cumulative=sample.mass_before(bounds[kept + 1]) / sample.n,
    )
    return Frequencies(len(masses), omitted, points, notes=notes)
