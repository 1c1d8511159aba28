"""One column to numbers, with its missing and invalid rows marked."""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.results import Floats, Ints, Mask
from ogive.data.table import Column, Numbers, Table
from ogive.problems import RequestError, quoted
from ogive.query.levels import levels_of
from ogive.query.model import EXACT_INTEGERS, Domain, Transform, Use
from ogive.query.ordering import OrderedRows
from ogive.query.yes_no import numbers_of
from ogive.settings import enforce

TRANSFORMS: dict[Transform, np.ufunc] = {"log": np.log, "log10": np.log10, "sqrt": np.sqrt}

_OUTSIDE: dict[Domain, str] = {
    "positive": "is not positive, as a log scale needs",
    "elapsed": "is negative, which a length of time cannot be",
    "exposure": "is not positive, as an exposure must be",
    "weight": "is negative, which a weight cannot be",
    "count": "is not a whole number from 0 to 2^53, as a count must be",
}


class Cleaned(NamedTuple):
    values: Floats
    missing: Mask | None
    faults: dict[str, Mask]
    """The invalid rows, by what is wrong with them."""
    levels: list[str] | None = None
    is_huge: bool = False
    """Whether some value is so large that float64 may have rounded it as an integer."""

    @property
    def bytes(self) -> int:
        return self.values.nbytes + len(self.values) * (1 + len(self.faults))


def clean(rows: OrderedRows, use: Use) -> Cleaned:
    """The column in the order of `rows`."""
    whole = _as_levels(rows.table, use) if use.labels else _as_numbers(rows.table, use)
    if rows.rows is None and whole.missing is None and not whole.faults:
        return whole
    return whole._replace(
        values=rows.take(whole.values),
        missing=rows.take(whole.missing)
        if whole.missing is not None and whole.missing.any()
        else None,
        faults={cause: rows.take(mask) for cause, mask in whole.faults.items() if mask.any()},
    )


def _as_levels(table: Table, use: Use) -> Cleaned:
    levels = levels_of(table, use)
    faults = {}
    if use.buckets:
        enforce("max_bins", levels.size, f"buckets of column {quoted(use.column)}")
        faults = number_faults(table.column(use.column))
    missing = levels.codes == levels.size
    for mask in faults.values():
        missing &= ~mask
    names = levels.names(np.arange(levels.size))
    return Cleaned(levels.codes.astype(np.float64), missing, faults, names)


def _as_numbers(table: Table, use: Use) -> Cleaned:
    column = table.column(use.column)
    numbers = numbers_of(column)
    values, missing, faults = numbers.values, None, number_faults(column, numbers)
    # The extent is needed only to find what is missing or huge.
    low, high = (0.0, 0.0) if numbers.is_finite_and_exact else numbers.extent
    if math.isnan(high) and len(values):
        low, high = numbers.known_extent
        missing = np.isnan(values)
        if numbers.unreadable is not None:
            missing &= ~numbers.unreadable
    if use.transform:
        if not numbers.extent[0] > 0:
            outside = values < 0 if use.transform == "sqrt" else values <= 0
            faults[f"is outside the domain of {use.transform}"] = outside
        values = TRANSFORMS[use.transform](values)
    if use.domain != "real":
        faults[_OUTSIDE[use.domain]] = _outside(values, use.domain)
    return Cleaned(values, missing, faults, is_huge=max(-low, high) >= EXACT_INTEGERS)


def number_faults(column: Column, numbers: Numbers | None = None) -> dict[str, Mask]:
    """The rows that hold something other than a finite number or a missing value."""
    numbers, faults = numbers or column.numbers, {}
    if not numbers.is_finite_and_exact and any(map(math.isinf, numbers.known_extent)):
        faults["is infinite"] = np.isinf(numbers.values)
    if numbers.unreadable is not None:
        faults["is not a date" if column.kind == "date" else "is not a number"] = numbers.unreadable
    return faults


def _outside(values: Floats, domain: Domain) -> Mask:
    if domain == "count":
        return (values < 0) | (values > np.floor(values)) | (values > EXACT_INTEGERS)
    return values <= 0 if domain in ("positive", "exposure") else values < 0


def refuse_faults(
    rows: OrderedRows, name: str, faults: dict[str, Mask], chosen: Mask | None
) -> None:
    """Refuses the first invalid value among the `chosen` rows, if there is one."""
    if not faults:
        return
    found = {
        cause: rows.input_rows(mask if chosen is None else mask & chosen)
        for cause, mask in faults.items()
    }
    firsts = {cause: int(invalid.min()) for cause, invalid in found.items() if len(invalid)}
    if not firsts:
        return
    column, cause = rows.table.column(name), min(firsts, key=firsts.__getitem__)
    count = np.count_nonzero(np.bincount(np.concatenate(list(found.values()))))
    others = f" ({count:,} of {len(column):,} rows are invalid)" if count > 1 else ""
    has_number = rows.take(~np.isnan(numbers_of(column).values))
    for mask in faults.values():
        has_number &= ~mask
    if (has_number if chosen is None else has_number & chosen).any():
        advice = "Correct it, or send invalid=drop to leave such rows out."
    else:
        advice = "No row has a value that can be used."
    if column.type == "label":
        advice += " To count a column of labels, use pmf."
    place = f"Column {quoted(column.name)}, row {firsts[cause] + 1}"
    raise RequestError("invalid-value", f"{place}: the value {cause}{others}. {advice}")


def refuse_rounded_integers(column: Column, rows: Ints | None) -> None:
    """Refuse integers so large, and so close together, that rounding would show in the result."""
    values = column.numbers.values if rows is None else column.numbers.values[rows]
    size = float(np.abs(values).max(initial=0))
    if not EXACT_INTEGERS <= size < 1e40 or np.ptp(values) > 2**20 * math.ulp(size):
        return
    codes, names = column.labels
    present = np.bincount(codes if rows is None else codes[rows]).nonzero()[0]
    written = [names[code] for code in present]
    integers = [int(text) for text in written if text.removeprefix("-").isdecimal()]
    if len(written) > 1 and any(float(integer) != integer for integer in integers):
        raise RequestError(
            "invalid-value",
            f"Column {quoted(column.name)} holds integers beyond 2^53 that float64 cannot tell "
            "apart. Subtract a common offset from them first.",
        )
