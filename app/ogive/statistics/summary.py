from typing import Annotated, Any, Literal

from pydantic import Field

from ogive.core.deadline import check_deadline
from ogive.core.lazy import lazy
from ogive.core.results import Note
from ogive.data.table import Table, Wanted
from ogive.options import parse_options
from ogive.problems import RequestError, quoted, suggestion
from ogive.query.model import Transform
from ogive.query.options import Names
from ogive.query.select import refined_on_sources
from ogive.report import Report, Reports
from ogive.settings import enforce
from ogive.statistics.base import Analysis, Statistic
from ogive.statistics.fields import Range
from ogive.statistics.registry import STATISTICS
from ogive.statistics.variables import free_columns

SUMMARISED: dict[str, type[Statistic[Any]]] = {
    name: declared for name, declared in STATISTICS.items() if issubclass(declared, Statistic)
}
_SHARED_OPTIONS_HINT = " Options of the file, the dataset and the format go beside 'statistics'."


class Summary(Analysis):
    """Several statistics from one read and one sort.

    Each statistic takes those of the options here that it knows, unless it is given its own.
    """

    name = "summary"
    example = {
        "data": [2, 4, 4, 5, 7, 9, 30],
        "statistics": {"describe": {}, "histogram": {"bins": 4}},
    }

    statistics: (
        Names | Annotated[dict[str, dict[str, Any]], Field(min_length=1, max_length=100)]
    ) = [
        "describe",
        "histogram",
        "kde",
        "boxplot",
    ]
    """The statistics' names, or an object from each name to its own options, which replace the
    shared ones. An entry may have any name if it says its `statistic`."""
    x: Names | None = None
    """Columns, by name or as `column_N`."""
    y: str | None = None
    """The second column, for the statistics that take one."""
    transform: Transform | None = None
    """Applied to x first. Results are in the new units."""
    y_transform: Transform | None = None
    """Applied to y first."""
    scale: Literal["linear", "log"] | None = None
    """`log` computes on ln x and returns positions in the data's units."""
    range: Range | None = None
    """The range to zoom to."""

    @lazy
    def parts(self) -> dict[str, Statistic[Any]]:
        shared = self.model_dump(exclude_unset=True, exclude={"statistics"})
        asked = self.statistics
        own = asked if isinstance(asked, dict) else {name: {} for name in asked}
        parts = {name: _part(name, shared, options) for name, options in own.items()}
        for option in shared:
            if all(option not in type(part).model_fields for part in parts.values()):
                raise RequestError("invalid-option", f"None of these statistics takes '{option}'.")
        return parts

    def wanted(self) -> Wanted:
        needs = [part.wanted() for part in self.parts.values()]
        return Wanted(
            [name for need in needs for name in need.numbers],
            [name for need in needs for name in need.labels],
            any(need.everything for need in needs),
        )

    @refined_on_sources
    def report(self, table: Table) -> Reports:
        results, points = {}, 0
        for name, part in self.parts.items():
            check_deadline()
            results[name] = part.report(table)
            if not getattr(part, "x", True):
                results[name].warn(_left_out_notes(table, part, results[name]))
            points += results[name].point_count
            enforce("max_response_points", points, "points in the response")
        return Reports(results)


def _left_out_notes(table: Table, part: Statistic[Any], report: Report) -> list[Note]:
    """With no `x`, most statistics take only the columns of numbers."""
    used = {series["column"] for series in report.series}
    names = [
        quoted(column.name)
        for column in free_columns(table, part)
        if column.kind in ("text", "date") and column.name not in used
    ]
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    message = (
        f"Columns of text or dates were left out: {', '.join(names[:10])}{more}. The statistic "
        "profile describes every column."
    )
    return [Note("columns_left_out", message)] if names else []


def _part(name: str, shared: dict[str, Any], own: dict[str, Any]) -> Statistic[Any]:
    own = dict(own)
    statistic = str(own.pop("statistic", name))
    if statistic not in SUMMARISED:
        hint = suggestion(statistic, SUMMARISED)
        if statistic == name:
            hint += ' An entry of any other name says which it is, as in {"statistic": "kde"}.'
        raise RequestError("invalid-option", f"Unknown statistic {quoted(statistic)}. {hint}")
    declared = SUMMARISED[statistic]
    known = {option: value for option, value in shared.items() if option in declared.model_fields}
    # An empty list, like null, takes back a shared option.
    options = {option: value for option, value in (known | own).items() if value != []}
    try:
        return parse_options(declared, options.items())
    except RequestError as error:
        hint = _SHARED_OPTIONS_HINT if error.kind == "unknown-option" else ""
        raise RequestError(error.kind, f"In {name[:80]}: {error.detail}{hint}") from None
