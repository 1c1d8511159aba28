import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, cast

import numpy as np

from ogive.core.profiling.associations import MOST_ROWS, strongest_associations
from ogive.core.profiling.column import (
    ColumnProfile,
    Flag,
    ProfileKind,
    commonest_labels,
    profile_labels,
    profile_numbers,
)
from ogive.core.profiling.similar_labels import similar_labels
from ogive.core.results import Note
from ogive.core.sample import Sample
from ogive.core.summaries.missing_codes import missing_codes
from ogive.core.threads import each_of
from ogive.data.table import Column, Table, Wanted
from ogive.data.types import ColumnType
from ogive.problems import RequestError, quoted
from ogive.query.groups import Group
from ogive.query.model import Use
from ogive.query.options import Names
from ogive.query.select import select_frames, select_samples
from ogive.report import Report
from ogive.settings import enforce
from ogive.statistics.base import Statistic
from ogive.statistics.binning import AxisBins
from ogive.statistics.variables import free_columns

_BINS, _LABELS, _LABELS_COMPARED = 24, 10, 1000
_MOST_LEVELS, _MOST_ASSOCIATED = 100, 100
_LEAST_IDS = 20
_KINDS: dict[ColumnType, ProfileKind] = {"label": "label", "boolean": "boolean", "empty": "empty"}
_KINDS |= dict.fromkeys(("date", "datetime", "instant", "time"), "date")
_is_id_name = re.compile(r"(?i:(^|[^a-z])(id|key|no|nr)\.?$)|[a-z]I[dD]$").search


class Profile(Statistic[Sample]):
    """A first look at every column: its kind, figures and picture, and what looks wrong.

    An unreadable cell is counted in `dropped` and flagged, whatever `invalid` says.
    """

    name = "profile"
    result = ColumnProfile
    example = {
        "data": {
            "city": ["Oslo", "Lima", "oslo", "Lima", None],
            "celsius": [4.5, 21.0, -999, 23.5, 19.0],
        }
    }

    x: Names | None = None
    """Columns, by name or as `column_N`. Default: all of them."""

    def wanted(self) -> Wanted:
        return Wanted([*(self.x or ()), *self.weight_columns()], self.key_columns(), not self.x)

    def select(self, table: Table, notes: list[Note]) -> list[Group[Sample]]:
        columns = [*dict.fromkeys(map(table.column, self.x or ()))] or free_columns(table, self)
        lenient = self.model_copy(update={"invalid": "drop"})

        def select(column: Column) -> list[Group[Sample]] | RequestError:
            use = _use(column)
            try:
                groups = select_samples(table, lenient, use)
            except RequestError as refusal:
                if refusal.kind not in ("invalid-value", "unreadable-file") or not use.labels:
                    raise
                return refusal.with_traceback(None)  # Its type is unknown, like a list's.
            enforce("max_series", len(columns) * len(groups), "series (columns times groups)")
            for group in () if use.labels else groups:
                _ = group.data.x  # Sorts now, while columns are on separate threads.
            return groups

        groups = []
        for found in each_of(select, columns, table.source.rows * len(columns)):
            if isinstance(found, RequestError):
                notes.append(Note("unreadable_column", f"A column was left out. {found.detail}"))
            else:
                groups += found
        return groups

    def plan(self, groups: list[Group[Sample]]) -> Callable[[Sample], ColumnProfile]:
        column, column_type = groups[0].axes["x"]
        samples, budget = [each.data for each in groups if each.data.n], self.max_points
        rule = AxisBins("auto", None, None, False)
        bins = cache(lambda: rule.choose(samples, column_type, self.timezone, budget or _BINS))

        def compute(sample: Sample) -> ColumnProfile:
            levels = ["false", "true"] if column_type == "boolean" else sample.levels
            notes = []
            if levels is None:
                result = profile_numbers(sample, bins())
            else:
                counts, distinct = commonest_labels(sample, levels, _LABELS_COMPARED)
                result = profile_labels(sample, counts, distinct, budget or _LABELS)
                if column_type == "boolean":
                    result.mean = sample.moments.mean
                elif distinct < sample.n or distinct < _LEAST_IDS:
                    notes = _spelling_notes(counts)
            result.notes = notes + _repetition_notes(column, column_type, sample, result.distinct)
            result.flags = [cast(Flag, note.code) for note in result.notes]
            if levels is None and missing_codes(sample):  # Every statistic gives the warning.
                result.flags.insert(0, "missing_code")
            return result

        return compute

    def report(self, table: Table) -> Report:
        report = super().report(table)
        for index, series in enumerate(report.series):
            column = table.column(series["column"])
            notes = _reading_notes(column, series, self.weights is not None)
            report.warn(notes, index)
            is_ambiguous = any(note.code == "ambiguous" for note in notes)
            series["kind"] = "label" if is_ambiguous else _KINDS.get(column.type, "number")
            series["type"] = column.type
            series["unit"] = None if series["kind"] == "label" else column.unit
            series["flags"] = [*(series["flags"] or ()), *(note.code for note in notes)]
            series["associations"] = []
            if report.source and series["unit"]:
                report.source.units[column.name] = series["unit"]
        with np.errstate(all="ignore"):
            self._add_associations(table, report)
        return report

    def _add_associations(self, table: Table, report: Report) -> None:
        by_place = {(each["column"], *each["group"].values()): each for each in report.series}
        names = [*dict.fromkeys(each["column"] for each in report.series if _can_associate(each))]
        if len(names) < 2:
            return
        uses = [_use(table.column(name)) for name in names[:_MOST_ASSOCIATED]]
        lenient = self.model_copy(update={"invalid": "drop"})
        try:
            groups = select_frames(table, lenient, {"x": uses}, pairwise=True)
        except RequestError as refusal:
            report.warn([Note("no_associations", f"No associations were sought. {refusal.detail}")])
            return
        for group in (each for each in groups if each.data.n):
            for name, found in strongest_associations(group.data).items():
                by_place[name, *group.key.values()]["associations"] = found
        limits = []
        if any(group.data.length > MOST_ROWS for group in groups):
            limits.append(f"a sample of {MOST_ROWS:,} rows")
        if len(names) > len(uses):
            limits.append(f"the first {_MOST_ASSOCIATED} columns that suit them")
        if limits:
            message = f"Associations come from {' and '.join(limits)}."
            report.warn([Note("associations_sampled", message, "associations")])


def _use(column: Column) -> Use:
    """A column whose numbers or dates are ambiguous is read as labels."""
    if column.type != "label":
        with suppress(RequestError):
            _ = column.extent
            return Use(column.name)
    return Use(column.name, labels=True)


def _can_associate(series: dict[str, Any]) -> bool:
    if series["reason"] or {"identifier", "constant"} & set(series["flags"]):
        return False
    return bool(series["kind"] != "label" or series["distinct"] <= _MOST_LEVELS)


def _spelling_notes(counts: dict[str, float]) -> list[Note]:
    pairs = similar_labels(counts)
    named = "; ".join(f"{quoted(common)} and {quoted(rare)}" for common, rare in pairs[:5])
    more = f"; and {len(pairs) - 5} more pairs" if len(pairs) > 5 else ""
    message = f"These labels may be two spellings of one: {named}{more}."
    return [Note("similar_labels", message)] if pairs else []


def _repetition_notes(name: str, kind: ColumnType, sample: Sample, distinct: int) -> list[Note]:
    if distinct == 1 and sample.n > 1:
        return [Note("constant", "Every value is the same.")]
    if sample.n < _LEAST_IDS or distinct < 0.99 * sample.n or kind not in ("label", "number"):
        return []
    if kind == "number":
        is_serial = distinct == sample.n and np.ptp([sample.min, sample.max]) < 1.5 * distinct
        if not (sample.is_whole and (is_serial or _is_id_name(name))):
            return []
    return [
        Note("identifier", "Nearly every row has a different value: this looks like an identifier.")
    ]


def _reading_notes(column: Column, series: dict[str, Any], is_weighted: bool) -> list[Note]:
    notes, total = [], series["n"] + series["missing"] + series["dropped"]
    if column.type != "label":
        try:
            _ = column.extent
        except RequestError as refusal:
            notes.append(Note("ambiguous", f"It is described as labels. {refusal.detail}"))
    if series["missing"] > total / 2:
        message = f"{series['missing']:,} of {total:,} values are missing."
        notes.append(Note("mostly_missing", message))
    if series["dropped"]:
        cause = "unreadable or have no weight" if is_weighted else "unreadable"
        message = f"{series['dropped']:,} of {total:,} values are {cause}, and were left out."
        notes.append(Note("unreadable", message))
    return notes
