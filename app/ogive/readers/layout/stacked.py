"""Where one table ends and another starts below it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from ogive.core.deadline import check_deadline
from ogive.core.results import Mask
from ogive.data.names import fold
from ogive.readers.layout.body import Body
from ogive.readers.layout.profile import Row, cell, count_filled, is_value, reach
from ogive.readers.layout.years import is_year

_MOST_TITLES = 30


class Break(NamedTuple):
    row: int
    """The first row that is not of the table above."""
    names: Row
    is_titled: bool


def first_break(head: Sequence[Row], asked: set[str]) -> Break | None:
    """Among the first rows, what stands above a table may be only its titles and settings.

    It is a table too if it has three rows of figures, or the requested names over figures.
    """
    figures = [0]
    for found in _breaks(head):
        if not found.is_titled and found.names in head[: found.row]:
            continue
        for i in range(len(figures), found.row):
            values = 0 if head[i][0].startswith("#") else sum(map(is_value, head[i]))
            figures.append(figures[-1] + 1 if values > 1 else 0)
            is_named = (
                asked and asked <= set(map(fold, head[i - 1])) and _heads(head[i - 1], head[i])
            )
            if figures[-1] == 3 or (is_named and not asked <= set(map(fold, found.names))):
                return found
    return None


def next_break(body: Body, is_blank: Mask, stop: int, names: Row | None) -> Break | None:
    """Below the header. `is_blank` covers the rows above any notes, which end at `stop`."""
    end = len(is_blank)
    starts = np.flatnonzero(is_blank[:-1] > is_blank[1:]) + 1
    if len(starts):  # Titles and names hold no numbers but years.
        has_number = pl.all().str.contains(r"^[^\pL#]*[0-9][^\pL]*$")
        has_number &= ~pl.all().str.contains(r"^(?:18|19|20)[0-9]{2}$")
        is_data = body.take(starts).select(pl.any_horizontal(has_number.fill_null(False)))
        starts = starts[~is_data.to_series().to_numpy()]
    places = (starts[:, None] + np.arange(-1, _MOST_TITLES)).ravel()
    places = np.unique(np.append(places, np.arange(end, stop)))
    places = places[places < stop]
    for found in _breaks(body.rows(places), reach_above=np.inf) if len(places) else ():
        # A header that comes again with no title starts a new page of the same table.
        is_repeat = names and [*found.names[: reach(found.names)]] == [*names[: reach(names)]]
        if found.is_titled or not is_repeat:
            return found._replace(row=int(places[found.row]))
    return None


def _breaks(rows: Sequence[Row], reach_above: float = 0) -> Iterator[Break]:
    """Names over figures, after a blank row and any titles, or wider than all the rows above."""
    start = None
    for i, row in enumerate(rows[:-1]):
        if not any(row):
            check_deadline()
            start = i + 1 if start is None else start
        elif (
            (start is not None or len(row) > reach_above)
            and count_filled(row) > 1
            and not row[0].startswith("#")
        ):
            is_wider = 0 < reach_above < len(row) and reach_above < reach(row)
            if (start is not None or is_wider) and _heads(row, rows[i + 1]):
                first = i if start is None else start
                yield Break(first, row, any(map(any, rows[first:i])))
            start = None
            if len(row) > reach_above:
                reach_above = max(reach_above, reach(row))


def _heads(row: Row, below: Row) -> bool:
    """Whether a row has a name over each value of the next, and no value but a year."""
    over = [(cell(row, i), text) for i, text in enumerate(below) if is_value(text)]
    is_named = any(name[:1].isalpha() and not is_value(name) for name, _ in over)
    are_years = len(over) > 1 and all(is_year(name) and not is_year(text) for name, text in over)
    return are_years or (is_named and not any(is_value(name) for name in row))
