"""The rule: a row is a summary if its label and its arithmetic both show it to be one.

With only a plain label, or only arithmetic that is unlikely to be chance, it is in doubt.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from ogive.core.results import Floats, Ints, Mask
from ogive.problems import RequestError
from ogive.readers.layout.body import Rows
from ogive.readers.layout.profile import cell, count_filled
from ogive.readers.summaries.arithmetic import Claims, digits_of_sum, weigh_claims
from ogive.readers.summaries.labels import Label, find_labels

_DATA, _DOUBT, _SUMMARY = range(3)
_MOST_COLUMNS = 8
_MOST_JUDGED = 20
"""Rows with one label, which share a verdict."""
_DIGITS_BEYOND_CHANCE = 5


class Summaries(NamedTuple):
    shown: Ints
    doubtful: Ints


class _Labelled(NamedTuple):
    """The rows that have one label. A blank label has no column."""

    column: int | None
    label: Label
    rows: Ints
    may_be_brand: bool = False
    """Whether it is the one word Total, in rows as full as any other."""


def find_summaries(rows: Rows, last_gap: int) -> Summaries:
    """`last_gap` is the first row after the last blank one, or 0."""
    shown = doubtful = np.empty(0, np.intp)
    if not rows.profile.types:
        return Summaries(shown, doubtful)
    with np.errstate(all="ignore"):
        if (
            len(rows.names) > 1
            and not rows.body.is_plain
            and (found := list(_labelled(rows, last_gap)))
        ):
            verdicts = _judge(found, rows)
            shown, doubtful = (np.flatnonzero(verdicts == each) for each in (_SUMMARY, _DOUBT))
        if not len(shown) + len(doubtful) and len(rows) > 3:
            doubtful = _ends_that_add_up(rows)
    return Summaries(shown, doubtful)


def _labelled(rows: Rows, last_gap: int) -> Iterator[_Labelled]:
    """A row's first label counts. Those of totals are also sought in the next columns."""
    is_free = np.ones(len(rows), bool)
    found = []
    is_first = True
    for i, places, cells in rows.words():
        labels = {
            text: label
            for text, label in find_labels(cells).items()
            if label.summary is np.sum or not label.may_be_name or is_first or places is not None
        }
        is_first &= i not in rows.profile.labels
        if labels:
            frame = pl.DataFrame({"text": cells}).with_row_index().filter(cells.is_in(list(labels)))
            for text, index in frame.group_by("text", maintain_order=True).all().iter_rows():
                at = np.array(index) if places is None else places[index]
                if len(at := at[is_free[at]]):
                    is_free[at] = False
                    found.append(_Labelled(i, labels[text], at, text.lower() == "total"))
    if found:
        # An empty label beside it, or a blank row above it, sets a row apart from the data.
        is_apart = last_gap and not is_free[last_gap:].any()
        firsts = rows.take(np.array([each.rows[0] for each in found]))
        for each, row in zip(found, firsts, strict=True):
            is_thin = count_filled(row) < rows.profile.filled and not all(
                cell(row, i) for i in rows.profile.labels
            )
            is_set_off = (is_thin and each.label.is_total) or (
                is_apart and each.rows[0] >= last_gap
            )
            label = each.label._replace(is_plain=True)
            yield _Labelled(each.column, label, each.rows) if is_set_off else each
    if len(blank := rows.without_words()) and len(blank := blank[is_free[blank]]):
        is_last = bool(rows.profile.labels) and blank.tolist() == [len(rows) - 1]
        yield _Labelled(None, Label(np.sum, is_phrase=not is_last), blank)


def _judge(found: list[_Labelled], rows: Rows) -> Ints:
    verdicts = np.zeros(len(rows), np.intp)
    is_labelled = np.zeros(len(rows), bool)
    for each in found:
        is_labelled[each.rows] = True
    if is_labelled.all():
        return verdicts
    end = int(np.flatnonzero(~is_labelled)[-1]) + 1
    columns, claims = _numbers(rows), _claims(found)
    groups = _groups(found, rows)
    starts = np.cumsum([0, *(min(len(each.rows), _MOST_JUDGED) for each in found)])
    # A total does not add up while data such as Total Wine is left out, so there is a second try.
    left_out = is_labelled
    for _ in range(2):
        by_row = _verdicts(claims, columns, np.flatnonzero(left_out), groups)
        left_out = np.zeros(len(rows), bool)
        for each, start, stop in zip(found, starts, starts[1:], strict=False):
            verdict = _shared_verdict(each, by_row[start:stop], rows)
            verdicts[each.rows] = verdict = max(verdict, verdicts[each.rows[0]])
            is_statistic = each.label.summary is not np.sum and not each.label.may_be_name
            left_out[each.rows] = verdict or (is_statistic and each.rows[0] >= end)
        if (left_out == is_labelled).all():
            break
    _extend_blocks(verdicts, is_labelled, end)
    return verdicts


def _verdicts(claims: Claims, columns: list[Floats], left_out: Ints, groups: Ints | None) -> Ints:
    numbers, agreeing, digits, copies = weigh_claims(claims, columns, left_out, groups)
    summary, is_total, is_plain, _, may_be_name, _ = map(np.array, zip(*claims.labels, strict=True))
    is_sum = summary == np.sum
    is_strong = (agreeing > 1) | (digits > 2)
    agrees = (2 * agreeing > numbers) | (is_sum & (digits > 2))
    agrees |= is_plain & is_total & ((agreeing > 0) | (copies == numbers))
    is_shown = agrees & (is_sum | (is_strong & ~may_be_name))
    is_doubtful = is_plain | (agrees & (~may_be_name | (is_strong & (agreeing == numbers))))
    return np.select([is_shown, is_doubtful], [_SUMMARY, _DOUBT], _DATA)


def _shared_verdict(labelled: _Labelled, verdicts: Ints, rows: Rows) -> int:
    column, label, at, may_be_brand = labelled
    verdict = int(np.sort(verdicts)[(len(verdicts) - 1) // 2])
    if column is None:
        return min(verdict, _DOUBT)
    # A word cannot be data in a column of numbers or dates, and a balance is no transaction.
    if (column in rows.profile.types and not label.may_be_name) or label.is_balance:
        return _SUMMARY
    if verdict == _DOUBT and len(at) > 2 and may_be_brand and np.mean(verdicts == _SUMMARY) < 1 / 3:
        # As a category, a total would come just as often as some other label.
        counts = rows.text(column).value_counts()[:, 1]
        return _DOUBT if (counts == len(at)).sum() > 1 else _DATA
    return verdict


def _extend_blocks(verdicts: Ints, is_labelled: Mask, end: int) -> None:
    """Summaries stand together: one settles a doubt beside it, and the last labels below it."""
    blocks = np.cumsum(~is_labelled)
    verdicts[(verdicts == _DOUBT) & np.isin(blocks, blocks[verdicts == _SUMMARY])] = _SUMMARY
    verdicts[end:][np.maximum.accumulate(verdicts[end:] == _SUMMARY)] = _SUMMARY


def _claims(found: list[_Labelled]) -> Claims:
    judged = [each.rows[:_MOST_JUDGED] for each in found]
    at = np.concatenate(judged)
    previous = np.full(len(at), -1)
    columns = np.repeat([each.column for each in found], [*map(len, judged)])
    for column in set(columns.tolist()):
        alike = np.sort(np.concatenate([each.rows for each in found if each.column == column]))
        is_here = columns == column
        previous[is_here] = np.append(-1, alike)[alike.searchsorted(at[is_here])]
    labels = [each.label for each, rows in zip(found, judged, strict=True) for _ in rows]
    return Claims(at, labels, previous)


def _groups(found: list[_Labelled], rows: Rows) -> Ints | None:
    """Where Total is a category, as beside Male and Female, the other keys tell its rows."""
    recurring = {each.column for each in found if len(each.rows) > 1 and each.label.is_total}
    keys = [i for i in range(len(rows.names))[:_MOST_COLUMNS] if rows.profile.is_key(i)]
    keys = [i for i in keys if i not in recurring]
    if not recurring or not keys:
        return None
    frame = pl.DataFrame({str(i): rows.text(i).fill_null("") for i in keys})
    return frame.select(pl.struct(pl.all()).rank("dense")).to_series().to_numpy().astype(np.intp)


def _numbers(rows: Rows, columns: set[int] | None = None) -> list[Floats]:
    typed = [i for i in rows.profile.types if i < len(rows.names)]
    if columns is None:
        chosen = ([i for i in typed if not rows.profile.is_key(i)] or typed)[:_MOST_COLUMNS]
    else:
        chosen = [i for i in typed if i in columns and rows.profile.types[i] == "number"]
    rows.body.load(chosen)
    found = []
    for i in chosen:
        with suppress(RequestError):
            found.append(rows.column(i).numbers.values)
    return found


def _ends_that_add_up(rows: Rows) -> Ints:
    """The first or last row, if it is exactly the sum of the others in a column that is used."""
    ends = np.array([0, len(rows) - 1])
    digits = sum(digits_of_sum(values, ends) for values in _numbers(rows, rows.used))
    if np.any(digits):
        digits = np.maximum(digits, sum(digits_of_sum(values, ends) for values in _numbers(rows)))
    return ends[np.broadcast_to(digits, 2) >= _DIGITS_BEYOND_CHANCE]
