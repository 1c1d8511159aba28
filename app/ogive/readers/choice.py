"""Choosing one of a file's tables: a sheet, a file in an archive or an array of records."""

from collections.abc import Sequence

from ogive.core.results import Note
from ogive.data.names import fold
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError, quoted, suggestion

Readings = dict[str, Table | RequestError]

_MOST_LISTED = 30


def find_title(titles: Sequence[str], chosen: str) -> str:
    """The title that the option `sheet` names or numbers."""
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    known = numbered | {fold(title): title for title in titles}
    if fold(chosen) not in known:
        raise RequestError(
            "invalid-option", f"There is no sheet {quoted(chosen)}. {suggestion(chosen, titles)}"
        )
    return known[fold(chosen)]


def choose_table(readings: Readings, wanted: Wanted) -> Table:
    """The one that holds the named columns or, if none is named, numbers.

    One that was refused counts as holding them, as it may be the one that is meant.
    """
    tables = {title: each for title, each in readings.items() if isinstance(each, Table)}
    fitting = [
        each for each in readings if each not in tables or wanted.is_met_by(tables[each].names)
    ]
    if len(fitting) > 1 and not wanted.numbers:
        fitting = [title for title in fitting if _has_values(readings[title])] or fitting
    if len(readings) > 1 and not wanted.any_sheet:
        if not fitting:
            raise wanted.unknown_column([name for each in tables.values() for name in each.names])
        if len(fitting) > 1:
            listed = ", ".join(map(quoted, fitting[:_MOST_LISTED]))
            detail = f"The file holds several tables. Choose with sheet= among {listed}."
            raise RequestError("ambiguous-file", detail)
    table = readings[next(iter(fitting or readings))]
    if isinstance(table, RequestError):
        raise table
    if len(fitting) > 1:
        message = f"This is the first of {len(fitting)} tables. Choose with sheet=."
        table.notes.append(Note("several_sheets", message))
    return table


def _has_values(reading: Table | RequestError) -> bool:
    if isinstance(reading, RequestError):
        return reading.kind != "no-data"
    return any(column.kind in ("number", "boolean") for column in reading.columns)
