"""The answer to a statistic, in the one shape from which every format is rendered."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cache
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.results import Note, Result, ResultColumns, UndefinedError, is_point_set
from ogive.data.table import Source
from ogive.query.groups import Axis, Group
from ogive.query.times import Calendar
from ogive.settings import enforce

_OUT_OF_RANGE = "The value is undefined, or beyond what float64 can hold."

Series = dict[str, Any]
"""The fields of a `SeriesHead`, and then those of the statistic's result."""


@dataclass
class Reason:
    """Why a series could not be computed."""

    code: str
    message: str


@dataclass
class Caveat:
    """A warning. `series` indexes the response's series; `field` names one of its fields."""

    code: str
    message: str
    series: int | None = None
    field: str | None = None


@dataclass
class SeriesHead:
    """The fields with which every series starts."""

    column: str | None
    group: dict[str, str | None]
    """The keys of `by`; empty when ungrouped."""
    n: int
    """Observations used; with `counts`, their total."""
    missing: int
    """Observations left out as missing."""
    dropped: int
    """Observations left out by `invalid=drop`, or for a weight of 0."""
    reason: Reason | None


_HEAD = [each.name for each in fields(SeriesHead)]
_HEAD_IN_GROUP = "column", "key", "data.n", "missing", "dropped"
_head_of = attrgetter(*_HEAD_IN_GROUP)


@dataclass
class Report:
    statistic: str
    series: list[Series] = field(default_factory=list)
    warnings: list[Caveat] = field(default_factory=list)
    source: Source | None = None
    _points: int = 0  # orjson leaves out a name that starts with an underscore.
    _from_columns: int = 0
    _options: Any = None
    _axes: dict[str | None, dict[str, Axis]] = field(default_factory=dict)

    def set_origin(self, options: Any, axes: dict[str | None, dict[str, Axis]]) -> None:
        """Records what the formats need: the options, and the axes of each series' `column`."""
        self._options, self._axes = options, axes

    @property
    def options(self) -> Any:
        return self._options

    @property
    def types(self) -> dict[str, str]:
        """The type of each column in a role, as it was read or transformed."""
        return {axis.column: axis.type for roles in self._axes.values() for axis in roles.values()}

    def calendar(self, column: str | None, role: str) -> Calendar | None:
        """The calendar of an axis of the series named `column`. None unless it holds dates."""
        axis = self._axes.get(column, {}).get(role)
        return Calendar.of(axis.type, self._options.timezone) if axis else None

    @property
    def point_count(self) -> int:
        return self._points

    def warn(self, notes: Iterable[Note], series: int | None = None) -> None:
        self.warnings += [Caveat(note.code, note.message, series, note.field) for note in notes]

    @property
    def is_uniform(self) -> bool:
        """Whether all series are as long as the first, but for their columns' names and keys."""
        return 0 < self._from_columns == len(self.series)

    def add(self, group: Group[Any], result: Result) -> None:
        series = self._append(group, vars(result), None)
        self._count_points(type(result), 1)
        self._explain(len(self.series) - 1, type(result), series.pop("notes"))

    def add_columns(self, groups: list[Group[Any]], found: ResultColumns) -> None:
        check_deadline()
        kind: type = found.result
        arrays = {name: each for name, each in found.fields.items() if isinstance(each, np.ndarray)}
        numbers, first = np.array(list(arrays.values())), len(self.series)
        in_order = _blank(kind) | found.fields
        columns = in_order | dict(zip(arrays, numbers.tolist(), strict=True))
        heads = [map(attrgetter(name), groups) for name in _HEAD_IN_GROUP]
        rows = zip(*heads, repeat(None), *columns.values())
        self.series += map(dict, map(zip, repeat([*_HEAD, *columns]), rows))
        self._from_columns += len(groups)
        self._count_points(kind, len(groups))
        with_nulls = (~np.isfinite(numbers).all(axis=0)).nonzero()[0].tolist()
        for i in sorted({*with_nulls, *found.notes}):
            self._explain(first + i, kind, found.notes.get(i, []))

    def add_undefined(self, group: Group[Any], result: type, why: UndefinedError) -> None:
        self._append(group, _blank(result) | why.known, Reason(why.code, why.message))

    def _append(self, group: Group[Any], values: dict[str, Any], reason: Reason | None) -> Series:
        check_deadline()
        series: Series = dict(zip(_HEAD, (*_head_of(group), reason), strict=True))
        series |= values
        self.series.append(series)
        return series

    def _count_points(self, result: type, copies: int) -> None:
        """Of the last series."""
        for name, column in _fields_by_kind(result)[1]:
            self._points += copies * len(getattr(self.series[-1][name], column))
        enforce("max_response_points", self._points, "points in the response")

    def _explain(self, index: int, result: type, notes: list[Note]) -> None:
        """Gives a series its warnings, and one for each null that they do not explain."""
        series, numbers = self.series[index], _fields_by_kind(result)[0]
        if not math.isfinite(sum(filter(None, map(series.get, numbers)))):
            unexplained = (name for name in numbers if all(each.field != name for each in notes))
            nulls = [name for name in unexplained if not math.isfinite(series[name] or 0)]
            notes = notes + [Note("out_of_range", _OUT_OF_RANGE, name) for name in nulls]
        if notes:
            self.warn(notes, index)


@dataclass
class Reports:
    """Several statistics' reports, by name."""

    results: dict[str, Report]


ChartFunction = Callable[[Any], list[Any]]
"""Takes a `Panel` and returns its `View`s, whose types a higher layer defines."""


class ResultLayout(NamedTuple):
    """How a statistic's series are laid out as tables."""

    default_table: str = "points"
    keys: tuple[str, ...] = ()
    """The fields that tell apart several series of one group. Every table repeats them."""
    arrays: tuple[str, ...] = ()
    """Fields that are long arrays. Each is a table of one column, named in the singular."""
    points_in_row: str | None = None
    """If set, the `series` table has a column for each point, as in `quantile.0.99`."""
    on_x: str = ""
    """The fields that are positions on x, which CSV writes as ISO text if x holds dates. They are
    separated by spaces, may hold `*`, and may start with their table's name and a colon."""
    on_y: str = ""
    without_points: str | None = None
    """The default table of an answer that has no points, if this one has rows."""
    has_small_bars: bool = False
    """Whether a page draws each series' `left`, `right`, `label` and `count`, and no chart."""


class Section(NamedTuple):
    """One report of an answer, with what a format needs to know of its statistic."""

    name: str | None
    """Its name in a summary; None where it is the whole answer."""
    report: Report
    options: Any
    """The statistic, as it was asked for."""
    chart: ChartFunction
    layout: ResultLayout


@cache
def _fields_by_kind(result: type) -> tuple[list[str], list[tuple[str, str]]]:
    """The fields that may be floats, and the point sets, each with one of its columns."""
    hints = get_type_hints(result).items()
    return (
        [name for name, hint in hints if hint is float or hint == float | None],
        [(name, fields(hint)[0].name) for name, hint in hints if is_point_set(hint)],
    )


@cache
def _blank(result: type) -> dict[str, Any]:
    """Every field null, and every point set empty."""
    hints = get_type_hints(result)
    return {
        name: hint(*([] for _ in fields(hint))) if is_point_set(hint) else None
        for name, hint in hints.items()
        if name not in ("notes", "n")  # A result may give its own n in place of its group's.
    }
