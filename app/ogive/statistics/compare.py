import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from ogive.core.comparisons.arms import occurring_codes
from ogive.core.comparisons.compare import Question, compare
from ogive.core.comparisons.results import Comparison, Measure
from ogive.core.observations import Frame
from ogive.core.results import Estimate, Note, UndefinedError
from ogive.data.names import fold
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError
from ogive.query.binding import bind_key, bind_keys
from ogive.query.groups import Group
from ogive.query.model import Transform, Use
from ogive.query.options import Names
from ogive.query.select import select_frames, selection_warnings
from ogive.query.syntax import read_key
from ogive.settings import enforce
from ogive.statistics.base import Outcome, Statistic
from ogive.statistics.fields import Level
from ogive.statistics.outcomes import LevelName, as_outcome, find_level, positive_value
from ogive.statistics.variables import numeric_columns

_LOGS_OF_BASES: dict[Transform | None, float] = {"log": 1.0, "log10": math.log(10)}
_ADVICE = {
    "heavy_tail": "measure=median asks a question that such data can answer.",
    "repeated_pair": "For repeated rows, send cluster in place of paired.",
}


class Compare(Statistic[Frame]):
    """Each level of a factor against a reference: the difference, the ratio, and where they lie."""

    name = "compare"
    result = Comparison
    example = {
        "data": {
            "variant": ["control"] * 10 + ["B"] * 10,
            "minutes": [4, 6, 7, 7, 8, 9, 10, 11, 12, 14, 7, 8, 10, 11, 12, 12, 14, 15, 17, 18],
        },
        "x": "minutes",
        "factor": "variant",
    }

    x: Names | None = None
    """The outcomes, by name or as `column_N`. Default: every other numeric column."""
    factor: str
    """The column whose levels are compared, or buckets as in `by`."""
    reference: LevelName | None = None
    """The level to compare with. Default: the one named `control`, or else the first."""
    measure: Literal["mean", "median", "quantile"] = "mean"
    """The mean of a yes-or-no outcome is compared as a proportion."""
    prob: Level | None = None
    """The quantile that `measure=quantile` compares."""
    denominator: str | None = None
    """A column. The sum of x over its sum is compared, as for revenue for each visit."""
    cluster: str | None = None
    """A column of labels. The errors allow for dependence among rows that share one."""
    paired: str | None = None
    """A column that names each pair or subject, which has one row at each level."""
    covariate: str | None = None
    """A column measured beforehand. Adjusting for it narrows the intervals."""
    method: Literal["t"] | None = None
    """`t` compares means by the textbook's test, with no allowance for skew or 0/1 data."""
    correction: Literal["holm", "none"] = "holm"
    """How `adjusted_p_value` allows for comparing several levels."""
    positive: LevelName | None = None
    """The value to count, where x is labels. Default: yes or true, or else the later of two."""
    transform: Transform | None = None
    """Applied to x first. Results are in the new units, except that `ratio` undoes a logarithm."""
    level: Level = 0.95
    """The confidence level."""

    @model_validator(mode="after")
    def _has_a_sound_method(self) -> Self:
        if (self.prob is None) == (self.measure == "quantile"):
            raise ValueError("Give measure=quantile and prob together")
        for option in ("denominator", "covariate", "method"):
            if self.measure != "mean" and getattr(self, option) is not None:
                raise ValueError(f"{option} needs measure=mean: a {self.measure} has no such form")
        if self.paired is not None and self.counts is not None:
            raise ValueError("paired cannot go with counts, as a pair has one row at each level")
        if self.positive is not None and self.transform:
            raise ValueError("positive cannot go with transform")
        if self.denominator is not None and self.transform:
            raise ValueError("denominator cannot go with transform, as it divides the sum of x")
        return self

    def _other_roles(self) -> dict[str, list[Use]]:
        numbers = {"denominator": self.denominator, "covariate": self.covariate}
        labels = {"factor": self.factor, "cluster": self.cluster, "paired": self.paired}
        return {
            role: [Use(name, labels=role in labels)]
            for role, name in (labels | numbers).items()
            if name is not None
        }

    def wanted(self) -> Wanted:
        uses = [use for (use,) in self._other_roles().values()]
        numbers = [use.column for use in uses if not use.labels]
        labels = [each.column for use in uses if use.labels for each in read_key(use.column)]
        numbers += [*(self.x or ()), *self.weight_columns()]
        return Wanted(numbers, [*labels, *self.key_columns()], not self.x)

    def select(self, table: Table, notes: list[Note]) -> list[Group[Frame]]:
        roles = self._other_roles()
        factor = bind_key(table, self.factor, self.timezone)
        if factor in bind_keys(table, self):
            raise RequestError("invalid-option", "The factor cannot be in by as well.")
        notes += selection_warnings(
            table, self.model_copy(update={"by": [self.factor], "where": None})
        )
        taken = {bind_key(table, use.column, self.timezone).column for (use,) in roles.values()}
        names = self.x or [
            name for name in numeric_columns(table, self, notes) if name not in taken
        ]
        if not names:
            raise RequestError("no-data", "The data has no numeric outcome. Name one with x.")
        columns = [table.column(name) for name in names]
        texts = [each for each in columns if each.type == "label" and not self.transform]
        groups = []
        for column in columns:
            use = Use(column.name, self.transform, labels=column in texts)
            selected = select_frames(table, self, {"x": [use]} | roles)
            if use.labels or (self.positive is not None and not texts):
                selected = as_outcome(selected, "x", self.positive, notes)
            groups += [replace(group, column=column.name) for group in selected]
            enforce("max_series", len(groups), "series (columns times groups)")
        return groups

    def plan(self, groups: list[Group[Frame]]) -> Callable[[Frame], Outcome]:
        frames = [group.data for group in groups if group.data.n]
        if not frames:
            return self.compute
        present = [occurring_codes(frame["factor"]) for frame in frames]
        enforce(
            "max_groups", sum(map(len, present)), "groups (levels of the factor, in all groups)"
        )
        measure = self._measure(frames)
        question = Question(
            reference=self._reference(frames[0], np.unique(np.concatenate(present)).tolist()),
            measure=measure,
            prob=0.5 if measure == "median" else self.prob,
            positive=positive_value(frames[0], "x") if measure == "proportion" else None,
            level=self.level,
            is_textbook=self.method == "t",
            is_corrected=self.correction == "holm",
            budget=self.max_points or 9,
            log_of_base=_LOGS_OF_BASES.get(self.transform),
        )
        if groups[0].axes["x"].type in ("date", "datetime", "instant"):
            return lambda frame: list(map(_without_ratio, compare(frame, question)))
        return partial(compare, question=question)

    def advice(self, code: str, data: Frame) -> str | None:
        return _ADVICE.get(code)

    def _measure(self, frames: list[Frame]) -> Measure:
        if self.measure != "mean":
            return self.measure
        if self.denominator is not None:
            return "ratio_of_sums"
        if self.method == "t":
            return "mean"
        outcomes = (frame["x"].values for frame in frames)
        return "proportion" if all(((x == 0) | (x == 1)).all() for x in outcomes) else "mean"

    def _reference(self, frame: Frame, present: list[int]) -> int:
        levels = frame["factor"].levels or []
        if self.reference is not None:
            return find_level(self.reference, levels, "reference")
        return next((code for code in present if fold(levels[code]) == "control"), present[0])


def _without_ratio(found: Comparison | UndefinedError) -> Comparison | UndefinedError:
    if isinstance(found, Comparison):
        found.ratio = Estimate(math.nan, math.nan, math.nan)
        found.notes = [note for note in found.notes if note.field != "ratio"]
        found.notes.append(Note("dates", "Dates have a difference, but no ratio.", "ratio"))
    return found
