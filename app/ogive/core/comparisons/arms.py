"""The rows of one level of a factor, and the sampling error of a mean of them.

Without clusters the variance is the usual one, or the design-based one under weights. With them it
is CR2 (Bell and McCaffrey 2002), which for a mean is

    Σ (cluster's weighted sum of residuals / Σw)² / (1 − h),    h = the cluster's share of Σw,

on their degrees of freedom. A row with a denominator counts as a cluster of that size. Two levels
that share clusters have a covariance: the sum of the products of those terms. A pair is a cluster
with one row at each level.
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.lazy import lazy
from ogive.core.observations import Frame, Variable
from ogive.core.results import Floats, Ints, UndefinedError
from ogive.core.sample import Sample
from ogive.core.uncertainty.standard_error import degrees_of_freedom, standard_error

_FEW_DF = 4
_MOST_KEPT = 20
_FEW_LEVELS = 6
"""Up to here, a pass over the rows for each level is quicker than sorting them by level."""


class Codes(NamedTuple):
    present: Ints
    """The codes that occur, ascending."""
    places: Ints
    """For each row, an index into `present`."""


def present_codes(labels: Variable) -> Codes:
    codes = labels.values.astype(np.int64)
    if codes.max() > 4 * len(codes):
        return Codes(*np.unique(codes, return_inverse=True))
    occurs = np.bincount(codes) > 0
    return Codes(occurs.nonzero()[0], codes if occurs.all() else (occurs.cumsum() - 1)[codes])


def occurring_codes(labels: Variable) -> Ints:
    codes = labels.values.astype(np.min_scalar_type(len(labels.levels or ())))
    if labels.levels and len(labels.levels) <= _FEW_LEVELS:
        return np.flatnonzero([(codes == code).any() for code in range(len(labels.levels))])
    codes.sort(kind="stable")  # By radix, on small integers.
    return np.asarray(codes[np.append(True, codes[1:] != codes[:-1])], np.int64)


class Error(NamedTuple):
    """The sampling error of one level's estimate."""

    variance: float
    df: float
    cubes: float = 0.0
    """The third cumulant."""
    terms: Floats | None = None
    """With clusters, each one's part of the error. Their squares sum to the variance."""


class Arm(Frame):
    """Its roles are `x`, and any of `denominator`, `covariate`, `cluster` and `paired`."""

    def __init__(self, label: str, frame: Frame, rows: Ints) -> None:
        roles = {
            role: [Variable(each.name, each.values.take(rows), each.levels)]
            for role, (each,) in frame.roles.items()
            if role != "factor"
        }
        mass = None if frame.weights is None else frame.weights.take(rows)
        super().__init__(roles, *((None, mass) if frame.sampled else (mass, None)))
        self.label = label

    @lazy
    def sample(self) -> Sample:
        return Sample.like(self, self["x"].values)

    @lazy
    def clusters(self) -> Codes | None:
        role = "cluster" if "cluster" in self else "paired"
        return present_codes(self[role]) if role in self else None

    @lazy
    def row_ratios(self) -> "Arm":
        """With x over the denominator in place of x, on the rows where that is positive."""
        ratios = Arm(self.label, self, (self["denominator"].values > 0).nonzero()[0])
        (denominator,) = ratios.roles.pop("denominator")
        np.divide(ratios["x"].values, denominator.values, out=ratios["x"].values)
        return ratios

    @property
    def is_plain(self) -> bool:
        """Whether it is a simple random sample of x, with or without counts."""
        return not self.sampled and len(self.roles) == 1

    @property
    def independent_n(self) -> float:
        """How many independent rows or clusters it has."""
        return min(self.effective_n, len(self.clusters.present) if self.clusters else math.inf)

    def mean(self, values: Floats) -> float:
        return float(values.mean() if self.weights is None else values @ self.weights / self.n)

    def error(self, values: Floats) -> Error:
        """Of the mean of a value on each row."""
        residuals = values - values[0]  # Equal values give exactly 0.
        residuals -= self.mean(residuals)
        if self.clusters is None and "denominator" not in self:
            totals = self._totals(residuals)
            cubes = self._sum(totals * totals * totals) / float(self.n) ** 3
            return Error(standard_error(values, self) ** 2, degrees_of_freedom(self), cubes)
        terms = self._totals(residuals) / (self.n * np.sqrt(1 - self._shares))
        variance, cubes = self._sum(terms * terms), self._sum(terms * terms * terms)
        return Error(variance, self._cluster_df, cubes, terms if self.clusters else None)

    def _totals(self, values: Floats) -> Floats:
        """For each cluster. Without them, each observation is a cluster."""
        if self.clusters:
            weighted = values if self.weights is None else values * self.weights
            return np.bincount(self.clusters.places, weighted).astype(np.float64, copy=False)
        return values * self.weights if self.sampled and self.weights is not None else values

    def _sum(self, totals: Floats) -> float:
        is_counted = not (self.clusters or self.sampled)
        return float(
            totals @ self.weights if is_counted and self.weights is not None else totals.sum()
        )

    @lazy
    def _shares(self) -> Floats:
        has_sizes = "denominator" in self
        sizes = self._totals(
            np.abs(self["denominator"].values) if has_sizes else np.ones(self.length)
        )
        return sizes / self._sum(sizes)

    @lazy
    def _cluster_df(self) -> float:
        h = self._shares
        a = h * h / (1 - h)
        return max(1 / (self._sum(h * h) + self._sum(a) ** 2 - self._sum(a * a)), 1.0)


def split_by_level(frame: Frame) -> dict[int, Arm]:
    """An arm for each level of the role `factor` that occurs, by its code.

    A frame of only an outcome and a factor keeps its few arms, and so their sorted values.
    """
    arms: dict[int, Arm] = frame.samples.get("factor") or _split(frame)
    if len(frame.roles) == 2 and len(arms) <= _MOST_KEPT:
        frame.samples["factor"] = arms
    return dict(arms)


def _split(frame: Frame) -> dict[int, Arm]:
    factor = frame["factor"]
    assert factor.levels is not None
    codes = factor.values.astype(np.min_scalar_type(len(factor.levels)))
    if len(factor.levels) <= _FEW_LEVELS:
        rows_of = {code: (codes == code).nonzero()[0] for code in range(len(factor.levels))}
    else:
        order = codes.argsort(kind="stable")
        codes = codes.take(order)
        starts = np.append(0, (codes[1:] != codes[:-1]).nonzero()[0] + 1)
        rows_of = dict(zip(codes[starts].tolist(), np.split(order, starts[1:]), strict=True))
    return {
        code: Arm(factor.levels[code], frame, rows) for code, rows in rows_of.items() if len(rows)
    }


class TwoArms:
    """A level and the reference, with the clusters that they have in common."""

    def __init__(self, level: Arm, reference: Arm) -> None:
        self.level, self.reference = level, reference
        self.shared: tuple[Ints, Ints] | None = None
        if level.clusters and reference.clusters:
            common, here, there = np.intersect1d(
                level.clusters.present, reference.clusters.present, True, return_indices=True
            )
            self.shared = (here, there) if len(common) else None

    @property
    def arms(self) -> tuple[Arm, Arm]:
        return self.level, self.reference

    def shared_terms(self, first: Error, second: Error) -> tuple[Floats, Floats]:
        if self.shared is None or first.terms is None or second.terms is None:
            return np.empty(0), np.empty(0)
        return first.terms[self.shared[0]], second.terms[self.shared[1]]

    def covariance(self, first: Error, second: Error) -> float:
        return float(np.dot(*self.shared_terms(first, second)))

    def df(self, first: Error, second: Error) -> float:
        """Of the difference: Welch's (1947), or the lesser where clusters are shared."""
        total = first.variance + second.variance
        if self.shared is not None or not total > 0:
            return min(first.df, second.df)
        shares = [first.variance / total]
        if min(first.df, second.df) < _FEW_DF:
            # So rough a variance may be tiny by chance, and its level would then seem not to count.
            shares.append((second.df + 1) / (first.df + second.df + 2))
        return 1 / max(share**2 / first.df + (1 - share) ** 2 / second.df for share in shares)


def complete_pairs(level: Arm, reference: Arm) -> TwoArms:
    """Only the rows whose pair has a row at both levels."""
    ids = level["paired"].values, reference["paired"].values
    if any(len(occurring_codes(arm["paired"])) < arm.n for arm in (level, reference)):
        raise UndefinedError("repeated_pair", "A pair has several rows at one level.")
    common, *rows = np.intersect1d(*ids, assume_unique=True, return_indices=True)
    if not len(common):
        raise UndefinedError("no_pairs", "No pair has a row at both levels.")
    return TwoArms(Arm(level.label, level, rows[0]), Arm(reference.label, reference, rows[1]))
