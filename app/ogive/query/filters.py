"""Which rows pass a query's filters."""

import operator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, Mask
from ogive.data.table import Column, Table
from ogive.query.model import Filter, Inequality, Match
from ogive.query.ordering import OrderedRows, bytes_of

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FEW_VALUES = 12
_PADDED = r"^\s*0[0-9]+\s*$"


def passing_rows(
    rows: OrderedRows, filters: tuple[Filter, ...], lenient: bool = False
) -> Mask | None:
    """None if there is no filter. With `lenient`, an unreadable value passes every comparison."""
    passed: Mask | None = None
    for each in filters:
        check_deadline()
        column = rows.table.column(each.column)
        if isinstance(each, Match):
            mask = _matches(rows, column, each)
        else:
            mask = _satisfies(rows, column, each)
            if lenient and (unreadable := unreadable_rows(rows.table, each)) is not None:
                mask |= rows.take(unreadable)
        passed = mask if passed is None else np.logical_and(passed, mask, out=passed)
    return passed


def unreadable_rows(table: Table, each: Filter) -> Mask | None:
    """The rows, in the input's order, that a comparison of numbers cannot judge."""
    if isinstance(each, Match) or isinstance(each.bound, str):
        return None
    column = table.column(each.column)
    key = "unreadable", column.name
    return table.remember(key, lambda: column.numbers.unreadable, bytes_of, evict_first=True)


def _satisfies(rows: OrderedRows, column: Column, comparison: Inequality) -> Mask:
    compare, bound = _COMPARE[comparison.operator], comparison.bound
    if isinstance(bound, str):
        return _has_label(rows, column, [compare(name, bound) for name in column.labels.names])
    values = _numbers(rows, column)
    is_whole = values.dtype.kind != "f" and bound % 1 == 0  # A float would widen the array.
    mask: Mask = compare(values, int(bound) if is_whole else bound)
    return mask


def _matches(rows: OrderedRows, column: Column, match: Match) -> Mask:
    texts, numbers = split_values(rows.table, match)
    is_label = column.type == "label"
    masks = []
    if texts or is_label:
        is_listed = [name in texts for name in column.labels.names]
        masks.append(_has_label(rows, column, is_listed, match.missing and is_label))
    if match.missing and not is_label:
        masks.append(rows.remember(("missing", column.name), lambda: _missing(column)).copy())
    if numbers or not masks:
        masks.append(_is_in(_numbers(rows, column), np.array(numbers)))
    mask: Mask = masks[0] if len(masks) == 1 else np.logical_or.reduce(masks)
    return np.logical_not(mask, out=mask) if match.negated else mask


def split_values(table: Table, match: Match) -> tuple[set[str], list[float]]:
    """The texts and numbers to look for.

    In a column that has cells such as 007, a value that some cell spells is matched as written.
    Any other is matched by its number, so that 7 finds 07 where that is the only spelling.
    """
    column = table.column(match.column)
    if column.type != "number":
        return set(match.texts), list(match.numbers)
    padded = [text for text in match.texts if text.isdecimal() and len(text) < 16]
    if not table.remember(
        ("padded", column.name), lambda: _has_padded(column), int, evict_first=True
    ):
        return set(match.texts).difference(padded), [*match.numbers, *map(float, padded)]
    written = set(column.labels.names)
    plain = {f"{number:.15g}": number for number in match.numbers if number % 1 == 0}
    as_text = {plain[text] for text in written.intersection(plain)}
    numbers = [number for number in match.numbers if number not in as_text]
    return set(match.texts) | written.intersection(plain), numbers


def _has_padded(column: Column) -> bool:
    cells = column.cells
    return cells.dtype == pl.String and bool(cells.str.contains(_PADDED).any())


def _missing(column: Column) -> Mask:
    numbers = column.numbers
    is_nan: Mask = np.isnan(numbers.values)
    return is_nan if numbers.unreadable is None else is_nan & ~numbers.unreadable


def _has_label(
    rows: OrderedRows, column: Column, is_wanted: list[bool], missing: bool = False
) -> Mask:
    codes = rows.remember(("codes", column.name), lambda: column.labels.codes)
    lookup = np.array([*is_wanted, missing])
    wanted = lookup.nonzero()[0]
    return _is_in(codes, wanted) if len(wanted) <= _FEW_VALUES else lookup.take(codes)


def _is_in(values: NDArray[Any], wanted: NDArray[Any]) -> Mask:
    if len(wanted) > _FEW_VALUES:
        listed = pl.Series(wanted + 0.0).implode()
        return pl.Series(values).cast(pl.Float64).is_in(listed).to_numpy(writable=True)
    mask = np.zeros(len(values), np.bool_)
    for value in wanted.tolist():
        mask |= values == (int(value) if values.dtype.kind != "f" and value % 1 == 0 else value)
    return mask


def _numbers(rows: OrderedRows, column: Column) -> NDArray[Any]:
    if rows.table.is_stored and rows.rows is not None:
        return rows.remember(("numbers", column.name), lambda: _compact(column.numbers.values))
    return rows.take(column.numbers.values)


def _compact(values: Floats) -> NDArray[Any]:
    """Whole numbers in the fewest bytes, as comparing them is bound by the speed of memory."""
    top = values.max(initial=0)
    if 0 <= top < 2**32:
        whole = values.astype(np.min_scalar_type(int(top)))
        if (whole == values).all():
            return whole
    return values
