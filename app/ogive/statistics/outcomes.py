"""Reading a column as a yes-or-no outcome, and finding a level by what the caller calls it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from ogive.core.observations import Frame, Variable
from ogive.core.results import Note
from ogive.data.names import fold
from ogive.data.table import Table
from ogive.problems import RequestError, quoted, suggestion
from ogive.query.groups import Group
from ogive.query.model import Use

LevelName = str | bool
"""How a request names a level. A number arrives as text."""

_YES = {"1", "true", "t", "yes", "y"}
_NO = {"0", "false", "f", "no", "n", "censored", "alive", "active"}
_MOST_COMPARED = 2000
_BOOLEANS = {"true": "1", "false": "0"}


def find_level(wanted: LevelName | float, levels: list[str], option: str) -> int:
    """As written or, failing that, whatever its case or its spelling of a number."""
    if isinstance(wanted, str) and wanted in levels:
        return levels.index(wanted)
    with suppress(ValueError):
        return [_normalised(level) for level in levels].index(_normalised(str(wanted)))
    detail = f"Option '{option}': no row has {quoted(str(wanted))}."
    hint = suggestion(str(wanted), levels[:_MOST_COMPARED])
    raise RequestError("invalid-option", f"{detail} {hint}")


def _normalised(text: str) -> str:
    text = _BOOLEANS.get(fold(text), fold(text))
    with suppress(ValueError):
        if abs(float(text)) < 1e15:
            return f"{float(text) + 0:.15g}"
    return text


def occurring(groups: list[Group[Frame]], role: str) -> list[float]:
    """The distinct values in a role, in all the groups, ascending."""
    values = pl.Series(np.concatenate([group.data[role].values for group in groups]))
    return values.unique().sort().to_list()


def outcome_use(table: Table, name: str) -> Use:
    return Use(name, labels=table.column(name).type == "label")


def as_outcome(
    groups: list[Group[Frame]],
    role: str,
    positive: LevelName | None,
    notes: list[Note],
    may_choose: bool = True,
) -> list[Group[Frame]]:
    """The groups with 1 in this role for the positive value, and 0 for any other.

    The role's `levels` become a blank and the positive value. Of two values that do not say which
    is positive, the later one is taken if `may_choose`.
    """
    if not groups:
        return groups
    variable, values = groups[0].data[role], occurring(groups, role)
    labels = variable.levels
    names = [f"{value:.15g}" if labels is None else labels[int(value)] for value in values]
    if positive is None:
        chosen = _default_positive(variable.name, names, notes, may_choose)
    elif labels is None and _normalised(str(positive)) in ("0", "1") and set(names) <= {"0", "1"}:
        chosen = _normalised(str(positive))
    else:
        known = labels or names
        chosen = known[find_level(positive, known, "positive")] if known else str(positive)
    marked = [
        value
        for value, name in zip(values, names, strict=True)
        if _normalised(name) == _normalised(chosen)
    ]

    def recoded(frame: Frame) -> Frame:
        outcome = Variable(
            variable.name, np.isin(frame[role].values, marked).astype(np.float64), ["", chosen]
        )
        frame = frame.copy()  # The selection may be shared with other requests.
        frame.roles, frame.samples = frame.roles | {role: [outcome]}, {}
        return frame

    return [replace(group, data=recoded(group.data)) for group in groups]


def positive_value(frame: Frame, role: str) -> str:
    """The value that was counted as 1, in a role that `as_outcome` has recoded."""
    return (frame[role].levels or ["1"])[-1]


def _default_positive(column: str, names: list[str], notes: list[Note], may_choose: bool) -> str:
    spellings = {_normalised(name): name for name in names[:50]}
    yes = [name for plain, name in spellings.items() if plain in _YES]
    others = [name for plain, name in spellings.items() if plain not in _NO]
    if len(others) == len(yes) <= 1:
        return yes[0] if yes else "1"
    if len(others) == 1 and len(spellings) == 2:
        return others[0]
    if len(spellings) != 2 or not may_choose:
        detail = f"Column {quoted(column)} holds values other than 0 and 1, or yes and no."
        raise RequestError("invalid-value", f"{detail} Send positive=<value> to say which counts.")
    message = (
        f"In column {quoted(column)}, {quoted(names[-1])} was taken as positive. "
        "To choose, send positive."
    )
    notes.append(Note("positive_chosen", message))
    return names[-1]
