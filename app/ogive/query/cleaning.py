"""One column to numbers, with its missing and invalid rows marked."""

import math
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.results import Floats, Ints, Mask
from ogive.data.table import Column
from ogive.problems import RequestError, quoted

Transform = Literal["log", "log10", "sqrt"]
Domain = Literal["real", "positive", "weight", "count"]

TRANSFORMS: dict[Transform, np.ufunc] = {"log": np.log, "log10": np.log10, "sqrt": np.sqrt}
EXACT_INTEGERS = 2.0**53

_OUTSIDE: dict[Domain, str] = {
    "positive": "is not positive, as a log scale needs",
    "weight": "is negative, which a weight cannot be",
    "count": "is not a whole number from 0 to 2^53, as a count must be",
}


class Use(NamedTuple):
    """How a statistic reads a column."""

    column: str
    transform: Transform | None = None
    domain: Domain = "real"
    labels: bool = False


class Cleaned(NamedTuple):
    values: Floats
    missing: Mask | None = None
    invalid: Mask | None = None
    levels: list[str] | None = None
    is_vast: bool = False
    """Whether some value was so large that float64 may have rounded it as an integer."""


def clean(column: Column, use: Use, chosen: Mask | None, drop_invalid: bool) -> Cleaned:
    """Unless `drop_invalid`, refuses the first invalid value among the `chosen` rows."""
    if use.labels:
        codes, names = column.labels
        return Cleaned(codes.astype(np.float64), codes == len(names), None, names)
    numbers = column.numbers
    values = numbers.values
    faults: dict[str, Mask] = {}
    missing = None
    # The extent is wanted only to find what is missing, infinite or vast.
    low, high = (0.0, 0.0) if numbers.is_moderate else numbers.extent
    if not math.isfinite(high - low) and len(values):
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        missing = np.isnan(values)
        if math.isinf(low) or math.isinf(high):
            faults["is infinite"] = np.isinf(values)
        if numbers.unreadable is not None:
            missing &= ~numbers.unreadable
            faults["is not a date" if column.kind == "date" else "is not a number"] = (
                numbers.unreadable
            )
    if use.transform:
        if not numbers.extent[0] > 0:
            outside = values < 0 if use.transform == "sqrt" else values <= 0
            faults[f"is outside the domain of {use.transform}"] = outside
        values = TRANSFORMS[use.transform](values)
    if use.domain != "real":
        faults[_OUTSIDE[use.domain]] = _outside(values, use.domain)
    cleaned = Cleaned(values, missing, is_vast=max(-low, high) >= EXACT_INTEGERS)
    if not faults:
        return cleaned
    invalid: Mask = np.logical_or.reduce(list(faults.values()))
    if chosen is not None:
        invalid &= chosen
    if not invalid.any():
        return cleaned
    if not drop_invalid:
        raise _refusal(column, invalid, faults)
    return cleaned._replace(invalid=invalid)


def _outside(values: Floats, domain: Domain) -> Mask:
    if domain == "count":
        return (values < 0) | (values > np.floor(values)) | (values > EXACT_INTEGERS)
    return values <= 0 if domain == "positive" else values < 0


def _refusal(column: Column, invalid: Mask, faults: dict[str, Mask]) -> RequestError:
    row = int(invalid.argmax())
    cause = next(cause for cause, rows in faults.items() if rows[row])
    count = np.count_nonzero(invalid)
    others = f" ({count:,} of {len(invalid):,} rows are invalid)" if count > 1 else ""
    mend = "Correct it, or send invalid=drop to leave such rows out."
    if column.kind == "text":
        mend += " To count a column of labels, use pmf."
    place = f"Column {quoted(column.name)}, row {row + 1}"
    return RequestError("invalid-value", f"{place}: the value {cause}{others}. {mend}")


def refuse_blurred_integers(column: Column, rows: Ints | None) -> None:
    """Refuse integers so large, and so close together, that rounding would show in the result."""
    values = column.numbers.values if rows is None else column.numbers.values[rows]
    size = float(np.abs(values).max(initial=0))
    if not EXACT_INTEGERS <= size < 1e40 or np.ptp(values) > 2**20 * math.ulp(size):
        return
    codes, names = column.labels
    written = [names[code] for code in np.unique(codes if rows is None else codes[rows])]
    integers = [int(text) for text in written if text.removeprefix("-").isdecimal()]
    if len(written) > 1 and any(float(integer) != integer for integer in integers):
        raise RequestError(
            "invalid-value",
            f"Column {quoted(column.name)} holds integers beyond 2^53 that float64 cannot tell "
            "apart. Subtract a common offset from them first.",
        )
