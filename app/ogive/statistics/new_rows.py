"""Values that a caller gives for a model's columns, read as the data's own were."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import numpy as np
from pydantic import Field

from ogive.core.observations import Variable
from ogive.core.results import Floats
from ogive.data.names import NameIndex
from ogive.data.table import Column
from ogive.problems import RequestError, quoted, suggestion
from ogive.query.cleaning import TRANSFORMS
from ogive.query.model import Transform
from ogive.query.positions import describe_values, read_position, refuse_unlikely_dates
from ogive.settings import enforce

Cell = float | str | bool
CellList = Annotated[list[Cell], Field(min_length=1)]
NewRows = CellList | dict[str, CellList | Cell]


def cells_by_column(
    given: NewRows, names: Sequence[str], defaults: dict[str, list[Cell]]
) -> list[list[Cell]]:
    """The cells of `predict` for each of these columns. A single value serves for every row."""
    columns = dict(defaults)
    for name, cells in ({names[0]: given} if isinstance(given, list) else given).items():
        position = NameIndex(names).find(name)
        if position is None:
            raise _refusal(f"{quoted(name)} is not a predictor. {suggestion(name, names)}")
        columns[names[position]] = cells if isinstance(cells, list) else [cells]
    for name in names:
        if name not in columns:
            raise _refusal(f"{quoted(name)} is missing. Give an object with every predictor.")
    length = max(map(len, columns.values()))
    enforce("max_bins", length, "rows in predict")
    if any(len(cells) not in (1, length) for cells in columns.values()):
        raise _refusal("its columns should have one length, or hold a single value.")
    return [columns[name] * (length // len(columns[name])) for name in names]


def read_numbers(
    cells: list[Cell], column: Column, transform: Transform | None, zone: str
) -> Floats:
    for cell in dict.fromkeys(cells) if column.kind == "date" else ():
        if np.isfinite(number := _number(cell)):
            refuse_unlikely_dates(column, [number])
    values = np.array(
        [read_position(column, cell, zone) if isinstance(cell, str) else cell for cell in cells],
        np.float64,
    )
    _require_finite(values, column.name, f"is not a number. {describe_values(column)}")
    if transform:
        values = TRANSFORMS[transform](values)
        _require_finite(values, column.name, f"is outside the domain of {transform}.")
    return values


def read_levels(cells: list[Cell], variable: Variable) -> Floats:
    """As in `where`, text is matched as written and a number by its value."""
    levels = list(enumerate(variable.levels or ()))
    codes: dict[Cell, int] = {_number(name): code for code, name in levels}
    codes |= {name.lower(): code for code, name in levels if name.lower() in ("true", "false")}
    codes |= {name: code for code, name in levels}
    labels = [str(cell).lower() if isinstance(cell, bool) else cell for cell in cells]
    found = np.array([codes.get(label, np.nan) for label in labels], np.float64)
    _require_finite(found, variable.name, "is not one of the levels in the data.")
    return found


def _number(cell: Cell) -> float:
    with suppress(ValueError):
        return float(cell)
    return np.nan


def _require_finite(values: Floats, name: str, fault: str) -> None:
    if not (usable := np.isfinite(values)).all():
        raise _refusal(f"value {usable.argmin() + 1} of {quoted(name)} {fault}")


def _refusal(cause: str) -> RequestError:
    return RequestError("invalid-option", f"Option 'predict': {cause}")
