"""What a case declares: how to draw a table, the request to make, and what is true of it.

A field is a dotted path into a series, in which a number picks an item: `mean_lower`,
`points.p_value`, `coefficients.1.lower`. An interval is named by its lower end.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from benchmarks.calibration.populations import HEAVY_ROWS, heavy_rows, varied_weights

SIZES = 10, 30, 100, 1000, 10_000


@dataclass(frozen=True)
class Check:
    label: str
    """Its row in the table, such as "mean"."""
    fields: Sequence[str]
    is_test: bool
    error: Callable
    """From a series to the share of its points that miss or reject; NaN if all are null."""
    excused_by: str | None = None
    """The code of a warning that says not to trust it. Such an answer counts as declined."""
    widths: Callable | None = None
    """From a series and its table to this interval's width and the textbook's."""


@dataclass(frozen=True)
class Case:
    population: str
    draw: Callable
    """From a generator and n to a table, as a dict of arrays."""
    checks: Sequence[Check]
    options: dict = field(default_factory=dict)
    sizes: Sequence[int] = SIZES
    may_decline_below: int = 0
    """From this n on, at most a tenth of the answers may be null or excused."""
    series: int = 0
    """Which of the answer's series to judge."""
    effort: float = 1
    """Scales the number of runs. Lower it where a request takes more than a few milliseconds."""
    quick: int | None = None
    """The n at which the tests run this case too."""


def value_at(series, path):
    """As floats, with NaN for null."""
    value = series
    for step in path.split("."):
        if step.isdigit():
            value = value[int(step)] if value is not None and int(step) < len(value) else None
        elif value is not None:
            value = value[step] if isinstance(value, dict) else getattr(value, step)
    return np.asarray(np.nan if value is None else value, float)


def covers(label, lower, truth, *, at_once=False, textbook=None, excused_by=None, also=()):
    """A 95% interval or band. `truth` is a number, an array, or a function of the series.

    A band's points count one by one or, with `at_once`, as a whole. One null end is an open end.
    `textbook` gives the width of the textbook's interval from the table, for normal data.
    `also` names fields that repeat this one.
    """
    upper = "upper".join(lower.rsplit("lower", 1))

    def error(series):
        low, high = value_at(series, lower), value_at(series, upper)
        is_given = np.isfinite(low) | np.isfinite(high)
        if not is_given.any():
            return np.nan
        true = truth(series) if callable(truth) else truth
        slack = 1e-12 * np.abs(true)
        misses = ((true + slack < low) | (true - slack > high))[is_given]
        return misses.any() if at_once else misses.mean()

    def widths(series, table):
        return np.mean(value_at(series, upper) - value_at(series, lower)), textbook(table)

    return Check(label, [lower, *also], False, error, excused_by, textbook and widths)


def keeps_level(label, p_value, *, excused_by=None, also=()):
    """A test whose null hypothesis is true in this case."""

    def error(series):
        p = value_at(series, p_value)
        p = p[np.isfinite(p)]
        return np.mean(p <= 0.05) if p.size else np.nan

    return Check(label, [p_value, *also], True, error, excused_by)


def one_column(population, checks, options=None, weighted=False, **settings):
    """A case on the column `x`. HEAVY_ROWS always has its own weights."""
    options, name = {"x": ["x"]} | (options or {}), population.name
    if not weighted and population is not HEAVY_ROWS:
        return Case(
            name, lambda rng, n: {"x": population.draw(rng, n)}, checks, options, **settings
        )

    def draw(rng, n):
        if population is not HEAVY_ROWS:
            return {"x": population.draw(rng, n), "w": varied_weights(rng, n)}
        weights, spread = heavy_rows(rng, n)
        return {"x": rng.normal(size=n) * spread, "w": weights}

    return Case(f"{name}, weighted", draw, checks, options | {"weights": "w"}, **settings)
