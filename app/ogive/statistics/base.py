"""What a statistic declares, and the one loop that runs it over its groups."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic

import numpy as np

from ogive.core.observations import Frame
from ogive.core.results import Note, OptionError, Result, UndefinedError
from ogive.data.table import Source, Table, Wanted
from ogive.options import Options
from ogive.problems import RequestError
from ogive.query.groups import Data, Group
from ogive.query.options import RowOptions
from ogive.query.select import refined_on_sources, selection_warnings
from ogive.report import Report, Reports
from ogive.statistics.date_options import with_numeric_positions
from ogive.statistics.fields import Budget
from ogive.statistics.missing_codes import missing_code_notes

Outcome = Result | Sequence[Result | UndefinedError]
"""A group gives one series, or several (one for each family fitted, say)."""

_EQUAL_WEIGHTS = Note(
    "equal_weights",
    "The rows of each group have equal weights, which change nothing. If the sampling gave some "
    "rows more weight, none of them is here, and no estimate or interval allows for them.",
)


class PointOptions(Options):
    max_points: Budget | None = None
    """The most points in each point set. Default: 512 for curves, 2,000 for observations."""


class Analysis(RowOptions, PointOptions):
    """What can be asked of a table. The fields are its options, and the docstring describes it."""

    name: ClassVar[str]
    example: ClassVar[dict[str, Any]]
    """A request object that runs, for the docs and the conformance test."""

    @abstractmethod
    def wanted(self) -> Wanted: ...

    @abstractmethod
    def report(self, table: Table) -> Report | Reports: ...


class Statistic(Analysis, Generic[Data]):
    result: ClassVar[type]
    """The dataclass of one series."""

    @abstractmethod
    def select(self, table: Table, notes: list[Note]) -> list[Group[Data]]: ...

    def compute(self, data: Data) -> Outcome:
        """The answer for one group, which is not empty. May raise UndefinedError."""
        raise NotImplementedError

    def plan(self, groups: list[Group[Data]]) -> Callable[[Data], Outcome]:
        """Override this, and not `compute`, if a column's groups share something like bins."""
        return self.compute

    def advice(self, code: str, data: Data) -> str | None:
        """A sentence to add to a warning or reason from the core, which knows no options."""
        return None

    @refined_on_sources
    def report(self, table: Table) -> Report:
        notes = list(table.notes)
        with np.errstate(all="ignore"):  # Overflow shows as a null with a warning.
            groups = self.select(table, notes)
            source = Source(**vars(table.source))
            source.units = _units(table, groups)
            report = Report(self.name, source=source)
            report.warn(notes)
            if self.where and not any(g.data.n or g.missing or g.dropped for g in groups):
                report.warn([Note("no_match", "No row matches where.")])
            report.warn(selection_warnings(table, self))
            if self.weights and _have_equal_weights(groups):
                report.warn([_EQUAL_WEIGHTS])
            by_column: dict[str | None, list[Group[Data]]] = {}
            for group in groups:
                by_column.setdefault(group.column, []).append(group)
            axes = {column: siblings[0].axes for column, siblings in by_column.items()}
            statistic = with_numeric_positions(self, table, list(axes.values()))
            report.set_origin(statistic, axes)
            try:
                for siblings in by_column.values():
                    statistic.run(siblings, report)
            except OptionError as error:
                raise RequestError("invalid-option", str(error)) from None
        return report

    def run(self, groups: list[Group[Data]], report: Report) -> None:
        """Adds the series of one column. Override this to compute all its groups at once."""
        compute = self.plan(groups)
        for group in groups:
            first = len(report.series)
            for outcome in _attempt(compute, group.data):
                if isinstance(outcome, UndefinedError):
                    outcome.message = self._advised(outcome, group.data)
                    report.add_undefined(group, self.result, outcome)
                else:
                    if outcome.notes:
                        outcome.notes = [
                            note._replace(message=self._advised(note, group.data))
                            for note in outcome.notes
                        ]
                    report.add(group, outcome)
            if group.data.n and (notes := missing_code_notes(group.data)):
                report.warn(notes, first)

    def _advised(self, about: Note | UndefinedError, data: Data) -> str:
        advice = self.advice(about.code, data)
        return f"{about.message} {advice}" if advice else about.message


def _have_equal_weights(groups: Sequence[Group[Any]]) -> bool:
    return any(g.data.n > 1 for g in groups) and not any(g.data.sampled for g in groups)


def _units(table: Table, groups: Sequence[Group[Any]]) -> dict[str, str]:
    """The units of the columns that the groups hold as numbers."""
    if groups and isinstance(frame := groups[0].data, Frame):
        used = {each.name for each in frame.variables if each.levels is None}
    else:
        used = {group.column or "" for group in groups if group.data.levels is None}
    return {
        column.name: column.unit for column in table.columns if column.name in used and column.unit
    }


def _attempt(compute: Callable[[Data], Outcome], data: Data) -> Sequence[Result | UndefinedError]:
    if not data.n:
        return [UndefinedError("no_data", "There are no values to compute on.")]
    try:
        outcome = compute(data)
    except UndefinedError as undefined:
        return [undefined]
    except ArithmeticError:
        return [UndefinedError("out_of_range", "The result is beyond what float64 can hold.")]
    return [outcome] if isinstance(outcome, Result) else outcome
