"""Robust errors that allow for resting on few rows or clusters, and for skewed residuals.

An estimate is Σ aᵢyᵢ. Its robust variance is a weighted sum of squared residuals, and has
Satterthwaite's degrees of freedom under equal variances (Bell and McCaffrey 2002):

    ν = (Σ aᵢ²)² / (Σ aᵢ⁴ + Σᵢ≠ⱼ cᵢ cⱼ Hᵢⱼ²),   cᵢ = aᵢ² / (1 − hᵢ)

The sum over j is taken as cᵢhᵢ min(aᵢ², Σⱼ≠ᵢ cⱼhⱼ), which needs no pairs and is exact for the means
of groups.

Wald's test of several directions would divide by the least of their estimated variances, and so
reject far too often among small groups. The sum of their squared estimates is divided by the sum of
their variances instead, and referred to F with Box's degrees of freedom (Brunner, Dette and Munk
1997). Under equal variances that is about the classical F.

Under residuals of skewness γ, an error is small just when its estimate is far off: a group that
shows no events seems to have no variance. Two corrections follow, and both vanish as ν grows.
The variance is raised towards the classical one by up to about 2γ / √ν of it, which is the change
between the estimate and a limit of its interval, as in Wilson's interval. And 1 / ν gains a
multiple of the squared skewness of the estimate, the leading term of the Edgeworth expansion of a
two-sided t interval (Hall 1992). The constants were set by simulation.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.covariance import Covariance, Spread, f_test, interpolated, squared_lengths
from ogive.core.results import Floats, HypothesisTest, Ints

_CELLS_AT_ONCE = 2**20
_FEW_CLUSTERS = 200
_SKEW_WEIGHT = 1.5
_LEAST_SKEWED_DF = 4


class Units(NamedTuple):
    """Independent rows or clusters. A cluster has a part for each axis of its leverage."""

    parts: Floats
    """A column for each part. Its product with a direction is that part's aᵢ."""
    odds: Floats
    """h / (1 − h) for each part."""
    copies: Floats
    """How many units each stands for."""
    starts: Ints | None = None
    """Where each cluster's parts start."""

    def degrees_of_freedom(self, squares: Floats) -> Floats:
        """`squares` holds aᵢ², with a row for each direction."""
        own, shared = squares, squares * self.odds
        if self.starts is not None:
            own, shared = (np.add.reduceat(each, self.starts, axis=1) for each in (own, shared))
        terms = (shared @ self.copies)[:, None] - shared
        np.minimum(own, terms, out=terms)
        terms *= shared
        variance = np.add(terms, np.square(own, out=shared), out=terms) @ self.copies
        df: Floats = (own @ self.copies) ** 2 / variance
        return df

    def degrees_of_freedom_along(self, directions: Floats) -> Floats:
        """Among few clusters, the sum over their pairs is taken in full."""
        a = directions.T @ self.parts
        if self.starts is None or len(self.starts) > _FEW_CLUSTERS or self.parts.size > 10**5:
            return self.degrees_of_freedom(a * a)
        own, df = np.add.reduceat(a * a, self.starts, axis=1), []
        for row, sizes in zip(a * np.sqrt(1 + self.odds), own, strict=True):
            check_deadline()
            shared = np.add.reduceat(self.parts * row, self.starts, axis=1)
            pairs = shared.T @ shared
            np.fill_diagonal(pairs, sizes)
            df.append(sizes.sum() ** 2 / np.vdot(pairs, pairs))
        return np.array(df)


class ResidualShape(NamedTuple):
    """What the residuals are like."""

    std: float = 0.0
    skewness: float = 0.0
    is_coarse: bool = False
    """Whether y takes so few values that all of a small group may share one."""
    least_std: float = 0.0
    """No error is less than that of independent rows with this standard deviation."""


@dataclass(kw_only=True)
class SmallSampleCovariance(Covariance):
    rows: Units
    others: list[Units] = field(default_factory=list)
    """Further units, such as clusters, that may leave fewer degrees of freedom."""
    shape: ResidualShape
    is_weighted: bool

    def _moments(self, directions: Floats) -> Floats:
        """For each direction: Σ a², its squared skewness, and ν."""
        a = directions.T @ self.rows.parts
        squares = a * a
        size = squares @ self.rows.copies
        lean = ((squares * a) @ self.rows.copies) ** 2 / size**3
        df = self.rows.degrees_of_freedom(squares)
        for units in self.others:
            df = np.fmin(df, units.degrees_of_freedom_along(directions))
        return np.array([size, lean, df])

    def _moments_in_batches(self, directions: Floats) -> Floats:
        """As `_moments`, for directions of unit length, a few at a time."""
        units = directions / np.hypot.reduce(directions, axis=0)
        step, pieces = max(_CELLS_AT_ONCE // len(self.rows.odds), 1), []
        for start in range(0, units.shape[1], step):
            check_deadline()
            pieces.append(self._moments(units[:, start : start + step]))
        return np.concatenate(pieces, axis=1)

    def is_too_skewed(self, directions: Floats) -> bool:
        """Whether some estimate is like the mean of fewer than 12γ rows, which none can correct."""
        if not self.shape.skewness or self.shape.is_coarse:
            return False
        lean = np.fmax.reduce(self._moments_in_batches(directions)[1])
        return bool(self.shape.skewness * lean > 1 / 12)

    def _adjust(self, directions: Floats, errors: Floats, stride: int) -> Spread:
        size, lean, df = interpolated(self._moments_in_batches, directions, stride)
        df = np.fmax(np.fmin(df, self.df), 1)
        shape = self.shape
        unit_variance = squared_lengths(directions)
        if self.is_weighted:  # Otherwise the size is 1, and a sample of the rows only nearly so.
            unit_variance *= size
        variance, classical = errors * errors, shape.std**2 * unit_variance
        allowance = np.maximum(2.5 * abs(shape.skewness) / np.sqrt(df) - 0.25, 0)
        if shape.is_coarse:
            allowance += np.maximum(4 / df - 0.1, 0)
        if self.kind == "cr2":  # Skewness that the rows of a cluster share does not average out.
            lean = lean * np.fmax(variance / classical, 1)
        floor = np.minimum(classical, variance + allowance * classical)
        variance = np.maximum(variance, np.fmax(floor, shape.least_std**2 * unit_variance))
        skewed_df = 1 / (1 / df + _SKEW_WEIGHT * shape.skewness**2 * lean)
        return Spread(
            np.where(unit_variance > 0, np.sqrt(variance), errors),
            np.fmax(skewed_df, np.minimum(df, _LEAST_SKEWED_DF)),
        )

    def _joint_test(self, estimates: Floats, directions: Floats) -> HypothesisTest:
        errors, each_df, _ = self.spread(directions)
        # A direction in which the residuals happen to cancel adds nothing to the sum.
        variances = np.where(self.is_blind(directions), np.nan, np.nan_to_num(errors) ** 2)
        shares, df = variances / variances.sum(), self.df
        # Variances that are low by chance are offset by others that are high, so floor the sum.
        classical = max(self.shape.std, self.shape.least_std) ** 2 * len(estimates)
        total = max(min(variances.sum(), classical), np.square(directions.T @ self.factor).sum())
        for units in self.rows, *self.others:
            squares = np.square(directions.T @ units.parts).sum(axis=0)
            df = min(df, units.degrees_of_freedom(squares[None])[0])
        if self.kind == "hc3":  # Take out HC3's excess over the variance, at the mean leverage.
            total /= 1 + len(self.factor) / self.df
        df = max(min(df, 1 / (shares**2 @ (1 / each_df))), 1)
        f = float(estimates @ estimates / total)
        return f_test("anova_type_f", f, float(1 / (shares @ shares)), df)
