"""Values derived from rows keep the rows' counts or sampling weights."""

from ogive.core.observations import Observations
from ogive.core.results import Floats
from ogive.core.sample import Sample


def weighted_like(
    data: Observations, values: Floats, weights: Floats | None = None, ascending: bool = False
) -> Sample:
    """One value for each row as a sample. Give `weights` if the rows were reordered or cut."""
    weights = data.weights if weights is None else weights
    sample = Sample(values, None, weights) if data.sampled else Sample(values, weights)
    return sample.alike(values, weights, ascending=True) if ascending else sample
