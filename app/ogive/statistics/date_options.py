"""Options that are positions on a column, which on dates and times may be given as text."""

from typing import Any, TypeVar

from ogive.data.table import Column, Table
from ogive.options import validate
from ogive.problems import RequestError, quoted
from ogive.query.groups import Axis
from ogive.query.options import RowOptions
from ogive.query.positions import describe_values, read_position, refuse_unlikely_dates
from ogive.statistics.fields import PositionText

Asked = TypeVar("Asked", bound=RowOptions)

_ROLE_OF_OPTION = {"range": "x", "at": "x", "edges": "x", "bounds": "x", "y_range": "y"}


def with_numeric_positions(options: Asked, table: Table, series: list[dict[str, Axis]]) -> Asked:
    """The options with each such text replaced by a number in the units of its column."""
    changes: dict[str, Any] = {}
    for name in options.model_fields_set & _ROLE_OF_OPTION.keys():
        given, role = getattr(options, name), _ROLE_OF_OPTION[name]
        for axis in {each[role] for each in series} if isinstance(given, list) else ():
            column = table.column(axis.column)
            if axis.type == column.type:  # A transform makes plain numbers of dates.
                refuse_unlikely_dates(column, [each for each in given if type(each) is float])
            if any(isinstance(each, PositionText) for each in given):
                numbers = [_number(name, each, column, axis, options.timezone) for each in given]
                if changes.setdefault(name, numbers) != numbers:
                    raise _refusal(name, "the columns count time in different units")
    if not changes:
        return options
    return validate(type(options), options.model_dump(exclude_unset=True) | changes)


def _number(name: str, given: float | None, column: Column, axis: Axis, zone: str) -> float | None:
    if not isinstance(given, PositionText):
        return given
    if axis.type != column.type:
        raise _refusal(name, "after a transform, a position is a plain number")
    number = read_position(column, given.text, zone)
    if number is None:
        place = f"{quoted(given.text)} is no position on column {quoted(column.name)}"
        raise _refusal(name, f"{place}. {describe_values(column).rstrip('.')}")
    return number


def _refusal(name: str, cause: str) -> RequestError:
    return RequestError("invalid-option", f"Option '{name}': {cause}.")
