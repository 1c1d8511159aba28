"""In how many digits a row's numbers agree with the sum, or another summary, of other rows."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, Ints, Mask
from ogive.readers.summaries.total_labels import NAME, PLAIN, Label

# Published totals are often of figures that were rounded afterwards.
_ROUNDING = 0.005


def agreeing_digits(
    rows: Ints, labels: Sequence[Label], numbers: pl.DataFrame, is_left_out: Mask, keys: list[Ints]
) -> Floats:
    """For each row, the best match: with all the data, the run above or below, or its `keys`.

    Each further column that agrees counts as one more digit.
    """
    claimed = numbers[rows].to_numpy()
    written, half_unit = np.vectorize(_precision, "ff")(claimed)
    data = numbers.select(pl.when(pl.Series(~is_left_out)).then(pl.all()))
    summaries = np.array([[label.summary] for label in labels])
    is_plain, is_name = np.array([[each.strength is s for each in labels] for s in (PLAIN, NAME)])
    is_sum, filled = summaries == "sum", (np.abs(claimed) > 0).sum(axis=1)
    steps = np.diff(is_left_out.astype(np.int8), prepend=0)
    best = np.where(filled, 0, 0.5)  # A total with no numbers is not wrong.
    for i, groups in enumerate([0 * steps, np.cumsum(steps < 0), np.cumsum(steps > 0), *keys]):
        check_deadline()
        by = pl.Series(groups).set_sorted() if i < 3 else pl.Series(groups)
        found = {
            name: data.select(getattr(pl.all(), name)().over(by).gather(rows)).to_numpy()
            for name in {"count", "mean", *summaries.ravel().tolist()}
        }
        error = np.abs(
            np.select([summaries == name for name in found], [*found.values()]) - claimed
        )
        slack = np.minimum(half_unit, np.abs(claimed) / 20)
        cases = [
            (np.where(is_sum, error < 1e-7 * np.abs(claimed), (error < slack) & (i < 2)), written),
            (is_sum & (error < _ROUNDING * np.abs(claimed)), np.minimum(written, 2)),
            # A total may hold a mean where a sum would make no sense, but so may any row.
            (is_sum & (np.abs(found["mean"] - claimed) < slack), np.maximum(written - 2, 0)),
        ]
        digits = np.select(*zip(*cases, strict=True)) * (found["count"] > ~is_plain[:, None])
        agreeing = np.count_nonzero(digits, axis=1)
        score = digits.sum(axis=1) + agreeing - 1
        # Few columns of a total need be sums, but a statistic is one of most columns.
        score = np.where(2 * agreeing > filled, score, np.maximum(score - 1, 0.5) * is_sum[:, 0])
        needs_all = is_name | (found["count"].max(axis=1) == 1)
        best = np.maximum(best, score * (agreeing >= np.where(needs_all, filled, 1)))
    return best


def digits_of_sum(values: Floats, rows: Ints) -> Ints:
    """For each row, its digits if it is the sum of three or more others, or else 0."""
    total = float(np.add.reduce(values))
    half = (float(np.nansum(values)) if math.isnan(total) else total) / 2
    digits = [math.isclose(value, half) and _precision(half)[0] for value in values[rows].tolist()]
    return np.multiply(digits, any(digits) and np.count_nonzero(np.abs(values) > 0) > 3, dtype=int)


def _precision(value: float) -> tuple[int, float]:
    """The digits written, where the zeros of 5000 count as one, and half the unit of the last."""
    mantissa, _, exponent = f"{abs(value):.11e}".partition("e")
    digits = len(mantissa.rstrip("0")) - 1
    zeros = int(exponent or 0) + 1 - digits
    return (digits + (zeros > 0)) * bool(value), 0.5 * 10.0 ** min(zeros, 0)
