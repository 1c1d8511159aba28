"""Standard errors of estimates for rounded values, and under sampling weights."""

import math
from collections.abc import Sequence

import numpy as np

from ogive.core.families.base import Family
from ogive.core.fitting.likelihood import Likelihood, unit_steps
from ogive.core.fitting.rounding import RoundingCells
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample
from ogive.core.thinning import ranks_keeping_tails

_BLOCKS = 4000


def information_errors(model: Family, cells: RoundingCells, others: Sequence[float]) -> list[float]:
    """From the observed information. A parameter that is not regular keeps its one of `others`."""
    likelihood = Likelihood.of_cells(cells)
    try:
        _, inverse = _derivatives(likelihood, model)
    except FloatingPointError:
        return _in_parameters(model, None, others)
    return _in_parameters(model, inverse / likelihood.n, others)


def design_errors(
    model: Family, sample: Sample, cells: RoundingCells | None, others: Sequence[float]
) -> list[float]:
    """The linearised variance of `standard_error`, with the inverse information times the score
    as a row's influence (Binder 1983). Neighbouring rows of a large sample share one score."""
    assert sample.w is not None
    if cells:
        starts, likelihood = sample.x.searchsorted(cells.tally.x), Likelihood.of_cells(cells)
    else:
        starts = ranks_keeping_tails(sample.length, _BLOCKS)
        likelihood = _of_blocks(sample, sample.w, starts)
    try:
        scores, inverse = _derivatives(likelihood, model)
    except FloatingPointError:
        return _in_parameters(model, None, others)
    influence = inverse @ (scores - (scores @ likelihood.shares)[:, None])
    squares = np.add.reduceat(sample.w * sample.w, starts) / (sample.n * (sample.n - 1))
    return _in_parameters(model, (influence * squares) @ influence.T, others)


def _of_blocks(sample: Sample, weights: Floats, starts: Ints) -> Likelihood:
    x = sample.x[(starts + np.append(starts[1:], sample.length) - 1) // 2]
    shares = np.add.reduceat(weights, starts) / sample.n
    return Likelihood(lambda model: model.log_density(x), shares, sample.effective_n)


def _derivatives(likelihood: Likelihood, model: Family) -> tuple[Floats, Floats]:
    if not model.regular_parameters:
        raise FloatingPointError
    return likelihood.derivatives(model)


def _in_parameters(
    model: Family, covariance: Floats | None, others: Sequence[float]
) -> list[float]:
    """From the units of `Family.moved` to those of the parameters, by the delta method."""
    errors, regular = list(others), model.regular_parameters
    if len(regular) < len(errors) and not any(model.fitted_ends) and not model.discrete:
        errors[-1] = math.nan  # A shape at its limit.
    for i in regular:
        errors[i] = math.nan
        if covariance is not None:
            name = model.parameter_names()[i]
            slopes = [
                model.moved(step).parameters[name] - model.moved(-step).parameters[name]
                for step in unit_steps(model) * 1e-5
            ]
            size = max(map(abs, slopes)) or 1.0  # Squares must not overflow.
            unit = np.divide(slopes, size)
            errors[i] = size / 2e-5 * math.sqrt(max(unit @ covariance @ unit, 0))
    return errors
