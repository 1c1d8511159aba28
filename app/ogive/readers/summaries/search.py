"""The rows whose labels may announce a summary."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from ogive.core.results import Ints
from ogive.readers.cells.spelling import MISSING
from ogive.readers.layout.body import Body
from ogive.readers.layout.row_profile import cell, count_filled
from ogive.readers.summaries.total_labels import (
    BLANK,
    CERTAIN,
    LAST_BLANK,
    NAME,
    PLAIN,
    Label,
    find_labels,
)


class Labelled(NamedTuple):
    column: int | None
    """None for the first word of rows that start with a blank, and for rows that have no word."""
    text: str
    label: Label
    rows: Ints


def find_labelled(body: Body) -> list[Labelled]:
    """The rows that have each label. A row's first label counts."""
    is_free, found, profile = np.ones(len(body), bool), [], body.profile
    for column, cells in _words(body):
        labels = find_labels(cells["text"]) | ({"": Label("sum", BLANK)} if column is None else {})
        cells = cells.filter(pl.col("text").is_in(list(labels))) if labels else cells[:0]
        for text, index in cells.group_by("text", maintain_order=True).all().iter_rows():
            at, label = np.array(index)[is_free[index]], labels[text]
            if label.strength is NAME and (np.diff(at) == 1).any():
                continue  # No summary comes twice running, but N for no does.
            if column in profile.types and label.strength is not NAME:
                label = label._replace(strength=CERTAIN)  # It is no number or date.
            if label.strength is BLANK and at.tolist() == [len(body) - 1]:
                label = label._replace(strength=LAST_BLANK)
            is_free[at] = False
            found += [Labelled(column, text, label, at)] * bool(len(at))
    firsts = body.rows(np.array([each.rows[0] for each in found], np.intp))
    for i, (each, row) in enumerate(zip(found, firsts, strict=True)):
        # A shop called Total Wine would fill the other columns of labels.
        is_thin = count_filled(row) < profile.filled and "" in (
            cell(row, j) for j in profile.labels
        )
        if is_thin and each.label.says_total and each.label.strength is not CERTAIN:
            found[i] = each._replace(text="", label=each.label._replace(strength=PLAIN))
    return found


def _words(body: Body) -> Iterator[tuple[int | None, pl.DataFrame]]:
    """The cells that may be labels, each with the index of its row."""
    text, size = pl.col("text"), pl.col("text").str.len_bytes()
    for i in body.profile.searched(len(body.names)):
        if body.parsed(i).dtype == pl.String:
            cells = body.text(i).to_frame("text").with_row_index()
            # Searching a million dates is slow. A label starts with a letter, or differs from
            # most of them in length, as "2020 Total" does.
            is_odd = (text >= "A") | (size != size.head(99).median())
            yield i, cells.filter(is_odd) if i in body.profile.types else cells
    first = body.parsed(0)
    if first.has_nulls():
        index = np.flatnonzero(first.is_null().to_numpy())
        each = pl.all().str.strip_chars()
        words = pl.when(each.str.contains(r"\pL") & ~each.str.contains(f"^{MISSING}$")).then(each)
        yield None, body.take(index).select(text=pl.coalesce(words, pl.lit("")), index=index)
