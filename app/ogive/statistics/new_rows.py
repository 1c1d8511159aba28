"""The option `predict`: values of the predictors, read as the data's own columns were."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

from ogive.core.observations import Variable
from ogive.core.results import Floats
from ogive.data.names import NameIndex
from ogive.data.table import Column
from ogive.data.types import DAYS, SECONDS
from ogive.problems import RequestError, quoted, suggestion
from ogive.query.cleaning import TRANSFORMS, Transform
from ogive.readers.cells.dates import read_dates
from ogive.settings import enforce

Cell = float | str | bool
Cells = Annotated[list[Cell], Field(min_length=1)]
NewRows = Cells | dict[str, Cells | Cell]

_CONVERSIONS: dict[tuple[str | None, str | None], float] = {
    (DAYS, SECONDS): 86_400,
    (SECONDS, DAYS): 1 / 86_400,
}


def dates_as_numbers(
    given: NewRows, predictors: Sequence[Column], labelled: Sequence[Column]
) -> NewRows:
    """Dates and times in the units of the columns that they are given for."""
    if isinstance(given, list):
        given = {predictors[0].name: given}
    dated = {each.name: each for each in predictors if each.kind == "date" and each not in labelled}
    names, converted = list(dated), dict(given)
    for name, cells in given.items():
        position = NameIndex(names).find(name)
        cells = cells if isinstance(cells, list) else [cells]
        if position is not None and any(isinstance(cell, str) for cell in cells):
            texts = [cell if isinstance(cell, str) else None for cell in cells]
            dates = read_dates(name, pl.Series(texts, dtype=pl.String), "ymd")
            units = dates.unit, dated[names[position]].numbers.unit
            values = dates.values * _CONVERSIONS.get(units, 1 if units[0] == units[1] else np.nan)
            converted[name] = [
                cell if np.isnan(value) else value
                for cell, value in zip(cells, values.tolist(), strict=True)
            ]
    return converted


def read_new_rows(
    given: NewRows, predictors: Sequence[Variable], transform: Transform | None
) -> list[Floats]:
    """A column for each predictor. A single value serves for every row."""
    names = list(dict.fromkeys(each.name for each in predictors))
    if isinstance(given, list):
        given = {names[0]: given}
    columns: dict[str, list[Cell]] = {}
    for name, cells in given.items():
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
    return [np.resize(_read(columns[each.name], each, transform), length) for each in predictors]


def _read(cells: list[Cell], variable: Variable, transform: Transform | None) -> Floats:
    if variable.levels is None:
        values = np.array([_number(cell) for cell in cells])
        values = TRANSFORMS[transform](values) if transform else values
        fault = f"is not a number in the domain of {transform}" if transform else "is not a number"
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
