"""Rows among the data that are blank, comments or repeats of the header, or start a new table."""

import numpy as np
import polars as pl

from ogive.core.results import Mask
from ogive.readers.layout.body import Body
from ogive.readers.layout.row_profile import cell
from ogive.readers.layout.stacked import Break, find_breaks

_MOST_TITLES = 30


def find_asides(body: Body) -> tuple[Mask, Mask]:
    """The blank rows, and the comments and repeats. Each shows in the first column."""
    is_blank, is_aside = np.zeros((2, len(body)), bool)
    if body.is_plain:
        return is_blank, is_aside
    first, names, types = body.parsed(0), body.header.names, body.profile.types
    name = cell(names or (), 0)
    if first.dtype == pl.String:  # The blanks and the comment sign sort before the dollar sign.
        may_be = (first < "$") | first.str.starts_with(name or "#")
    else:
        may_be = first.eq_missing(pl.Series([name]).cast(first.dtype, strict=False))
    if len(at := np.flatnonzero((may_be | first.is_null()).to_numpy())):
        cells = body.take(at)
        texts = [pl.col(column).str.strip_chars().fill_null("") for column in cells.columns]
        # Among labels, #ff0000 and #3 are data; among numbers, so are errors such as #REF!.
        aside = texts[0].str.contains(r"^#([^A-Z]|[A-Z][a-z]|$)" if 0 in types else r"^#[\s#]")
        if 0 not in types:
            others = [texts[i] for i in types if i < len(texts)] or texts[1:]
            aside &= pl.all_horizontal(bool(others), *(~t.str.contains("[0-9]") for t in others))
        if names and (types or len(names) > 1):
            aside |= pl.all_horizontal(t == name for t, name in zip(texts, names, strict=False))
        blank = pl.all_horizontal(text == "" for text in texts)
        is_blank[at], is_aside[at] = cells.select(blank=blank, aside=aside).to_numpy().T
    return is_blank, is_aside


def next_break(body: Body, is_blank: Mask) -> Break | None:
    """The next table. Only the gaps that are followed by no number but a year are looked at."""
    if not (body.profile.types and is_blank.any()):
        return None
    starts = np.flatnonzero(is_blank[:-1] > is_blank[1:]) + 1
    has_number = pl.all().str.contains(r"^[^\pL#]*[0-9][^\pL]*$")
    has_number &= ~pl.all().str.contains(r"^(?:18|19|20)[0-9]{2}$")
    is_data = body.take(starts).select(pl.any_horizontal(has_number.fill_null(False)))
    places = np.unique(starts[~is_data.to_series().to_numpy(), None] + np.arange(-1, _MOST_TITLES))
    places = places[places < len(body)]
    found = next(find_breaks([body.header.names or ["#"], *body.rows(places)]), None)
    return found and found._replace(row=int(places[found.row - 1]))
