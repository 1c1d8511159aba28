"""The rule: a row is a summary if its label and its arithmetic both show it to be one."""

from collections.abc import Iterator
from contextlib import suppress
from statistics import median_low

import numpy as np
import polars as pl

from ogive.core.results import Floats, Ints, Mask
from ogive.problems import RequestError
from ogive.readers.layout.asides import count_odd_rows
from ogive.readers.layout.body import Body
from ogive.readers.layout.row_profile import Row, cell, count_filled
from ogive.readers.summaries.arithmetic import agreeing_digits, digits_of_sum
from ogive.readers.summaries.total_labels import (
    PHRASE,
    PLAIN,
    THIN,
    WORD,
    Labelled,
    find_labelled,
)

DATA, DOUBT, SUMMARY = range(3)
_MOST_COLUMNS = 8
_MOST_JUDGED = 20
"""Rows with the same label share a verdict, so only this many of them are checked."""
_MOST_AT_AN_END = 8
_DIGITS_BEYOND_CHANCE = 5


@np.errstate(all="ignore")
def judge_rows(body: Body, after_gap: int) -> Ints:
    """A verdict for each row. `after_gap` counts those below the last blank one."""
    verdicts: Ints = np.zeros(len(body), dtype="i1")
    if not body.profile.types:
        return verdicts
    found = [] if body.is_plain or len(body.names) == 1 else find_labelled(body)
    is_labelled = np.zeros(len(body), bool)
    for each in found:
        is_labelled[each.rows] = True
    # A table of nothing but statistics is data.
    if found and (not is_labelled.all() or any(each.label.strength is PHRASE for each in found)):
        _judge_labelled(verdicts, found, is_labelled, body)
    if len(body) > 3 and not verdicts.any():
        verdicts[_ends_that_add_up(body)] = DOUBT
    odd = count_odd_rows(body, after_gap, is_labelled)
    verdicts[len(body) - odd :] = np.maximum(verdicts[len(body) - odd :], DOUBT)
    return verdicts


def _judge_labelled(verdicts: Ints, found: list[Labelled], is_labelled: Mask, body: Body) -> None:
    columns = [*_numbers(body)] or [np.full(len(body), np.nan)]
    numbers, keys = pl.DataFrame(columns, orient="col").fill_nan(None), _other_keys(found, body)
    blocks = np.cumsum(~is_labelled, dtype=np.int64)  # One number for adjoining labelled rows.
    judged = [np.union1d(each.rows[:_MOST_JUDGED], each.rows[-1]) for each in found]
    rows, digits = np.concatenate(judged), np.zeros(len(body))
    labels = [each.label for each, at in zip(found, judged, strict=True) for _ in at]
    guesses = _guesses(found, is_labelled)
    tried = (agreeing_digits(rows, labels, numbers, out, keys) * out[rows] for out in guesses)
    digits[rows] = max(tried, key=np.sum)
    firsts = body.rows(np.array([at[0] for at in judged]))
    is_statistic = np.zeros(len(body), bool)
    for each, at, first in zip(found, judged, firsts, strict=True):
        verdicts[each.rows] = verdict = _verdict(each, digits[at], first, body)
        is_statistic[each.rows] = verdict == SUMMARY and each.label.summary != "sum"
    # Summaries stand together: one settles a doubt beside it, and beside a mean a digit is enough.
    verdicts[(verdicts == DOUBT) & np.isin(blocks, blocks[verdicts == SUMMARY])] = SUMMARY
    verdicts[(digits >= 1) & np.isin(blocks, blocks[is_statistic])] = SUMMARY
    # The next label is in doubt, unless a total heads the table. So are the last few rows after a
    # mean and a deviation, which may be more of their kind.
    is_next = _follows(is_statistic if verdicts[0] else verdicts == SUMMARY, blocks)
    if not (verdicts[0] or is_statistic[:-10].any()):
        is_next[-10:] |= np.cumsum(is_statistic[-10:]) > 1
    verdicts[is_next & (verdicts == DATA)] = DOUBT


def _follows(is_marked: Mask, blocks: Ints) -> Mask:
    """The marked rows, and those after them in their blocks."""
    return np.equal(np.maximum.accumulate(np.where(is_marked, blocks, -1)), blocks)


def _guesses(found: list[Labelled], is_labelled: Mask) -> list[Mask]:
    """Sets of rows to exclude from the sums. All labelled rows may be too many: Max may be data.

    So the likely summaries are also tried with each number of labelled rows at either end.
    """
    is_likely, place = np.zeros_like(is_labelled), np.arange(len(is_labelled))
    for _, _, (summary, strength, _), at in found:
        is_likely[at] = not strength.doubted_from or (strength is WORD and summary != "sum")
    ends = (
        each[:count]
        for each in (place, place[::-1])
        for count in range(_MOST_AT_AN_END + 1)
        if is_labelled[each[:count]].all()
    )
    guesses = [is_labelled, *(is_likely | np.isin(place, rows) for rows in ends)]
    return list({guess.tobytes(): guess for guess in guesses if guess.any()}.values())


def _verdict(labelled: Labelled, digits: Floats, first: Row, body: Body) -> int:
    column, text, (_, strength, says_total), at = labelled
    lacks_label = "" in (cell(first, i) for i in body.profile.searched(len(body.names)))
    is_thin = lacks_label and count_filled(first) < body.profile.filled
    if strength is PHRASE and says_total and is_thin:
        strength = THIN
    if text.lower() == "total" and strength is PLAIN and len(at) > 2 and np.mean(digits > 0) < 0.3:
        # It seldom adds up. It is a name, unless it recurs as often as another label does.
        counts = body.text(column or 0).value_counts()[:, 1]
        return DOUBT if column is None or (counts == len(at)).sum() > 1 else DATA
    typical = median_low(digits.tolist())
    typical += typical >= 1 and len(at) > 2  # Agreeing in several rows counts as one more digit.
    return sum(typical >= least for least in strength)


def _other_keys(found: list[Labelled], body: Body) -> list[Ints]:
    """If Total is a category, as beside Male and Female: the rows grouped by their other keys."""
    recurring = {each.column for each in found if len(each.rows) > 1 and each.label.says_total}
    keys = {i for i in range(len(body.names))[:_MOST_COLUMNS] if body.profile.is_key(i)} - recurring
    if not recurring or not keys:
        return []
    frame = pl.DataFrame({str(i): body.text(i).fill_null("") for i in keys})
    return [frame.select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy()]


def _numbers(body: Body, chosen: list[int] | None = None) -> Iterator[Floats]:
    if chosen is None:
        typed = [i for i in body.profile.types if i < len(body.names)]
        chosen = ([i for i in typed if not body.profile.is_key(i)] or typed)[:_MOST_COLUMNS]
    body.load(chosen)
    for i in chosen:
        with suppress(RequestError):
            yield body.column(i).numbers.values


def _ends_that_add_up(body: Body) -> Ints:
    """The first or last row, if it is exactly the sum of the others in a column that is used."""
    ends = np.array([0, len(body) - 1])
    used = [i for i in body.used if body.profile.types.get(i) == "number"]
    digits = sum((digits_of_sum(values, ends) for values in _numbers(body, used)), 0 * ends)
    if digits.any():
        digits = np.maximum(digits, sum(digits_of_sum(values, ends) for values in _numbers(body)))
    return ends[digits >= _DIGITS_BEYOND_CHANCE]
