"""The option `predict`: values of the predictors, read as the data's own columns were."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import numpy as np
from pydantic import Field

from ogive.core.observations import Variable
from ogive.core.results import Floats
from ogive.problems import RequestError, quoted, suggestion
from ogive.readers.table import find_column
from ogive.selection.cleaning import TRANSFORMS, Transform
from ogive.settings import enforce

Cell = float | str | bool
Cells = Annotated[list[Cell], Field(min_length=1)]
NewRows = Cells | dict[str, Cells | Cell]


def read_new_rows(
    given: NewRows, predictors: Sequence[Variable], transform: Transform | None
) -> list[Floats]:
    """A column for each predictor. A single value serves for every row."""
    names = list(dict.fromkeys(each.name for each in predictors))
    if isinstance(given, list):
        given = {names[0]: given}
    columns: dict[str, list[Cell]] = {}
    for name, cells in given.items():
        position = find_column(names, name)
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
    return [np.resize(_read(columns[each.name], each, transform), length) for each in predictors]


def _read(cells: list[Cell], variable: Variable, transform: Transform | None) -> Floats:
    if variable.levels is None:
        values = np.array([_number(cell) for cell in cells])
        values = TRANSFORMS[transform](values) if transform else values
        fault = f"is not a number{f' in the domain of {transform}' if transform else ''}"
    else:
        # As in `where`, text is matched as written and a number by its value.
        codes: dict[Cell, int] = {_number(name): i for i, name in enumerate(variable.levels)}
        codes |= {name: code for code, name in enumerate(variable.levels)}
        labels = [str(cell).lower() if isinstance(cell, bool) else cell for cell in cells]
        values = np.array([codes.get(label, np.nan) for label in labels], np.float64)
        fault = "is not one of the levels in the data"
    if not (usable := np.isfinite(values)).all():
        raise _refusal(f"value {usable.argmin() + 1} of {quoted(variable.name)} {fault}.")
    return values


def _number(cell: Cell) -> float:
    with suppress(ValueError):
        return float(cell)
    return np.nan


def _refusal(cause: str) -> RequestError:
    return RequestError("invalid-option", f"Option 'predict': {cause}")
