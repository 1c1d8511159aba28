"""Warnings about filters and keys that are probably not what the caller meant."""

import re
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from heapq import nsmallest

import numpy as np

from ogive.core.results import Floats, Note
from ogive.data.table import Column, Table
from ogive.problems import nearest_name, quoted
from ogive.query.binding import read_conditions
from ogive.query.filters import split_values
from ogive.query.model import Filter, Match, Use
from ogive.query.options import RowOptions
from ogive.query.times import Calendar, Period, parse_iso
from ogive.settings import current_settings

_MOST_NAMED = 5
_MOST_COMPARED = 2000


def query_warnings(
    table: Table, filters: Sequence[Filter], keys: Sequence[Use], zone: str
) -> list[Note]:
    notes = [
        note for each in filters if isinstance(each, Match) for note in _absent(table, each, zone)
    ]
    for column in (table.column(key.column) for key in keys if not key.buckets):
        if column.type == "label":
            similar = table.remember(
                ("similar", column.name), partial(_similar, column), lambda _: 0
            )
            notes += similar
    return notes


def period_start_warnings(table: Table, options: RowOptions) -> list[Note]:
    """A day or a month stands for its start, so `ts<=2026-03-01` leaves out most of that day."""
    notes = []
    for (column, operator), values in read_conditions(table, options).items():
        calendar = Calendar.of(column.type, options.timezone)
        if not calendar or operator in ("<", ">=") or not values:
            continue
        text = str(values[0]).strip()
        if not (re.fullmatch(r"[0-9]{4}(-[0-9]{2}){1,2}", text) and (start := parse_iso(text))):
            continue
        word, period = ("day", Period(1, "d")) if len(text) > 7 else ("month", Period(1, "mo"))
        ends = np.array(column.extent)
        if (calendar.starts(ends, period) < ends).any() and start.year < 9999:
            after = (start + timedelta(1 if word == "day" else 31)).date().isoformat()[: len(text)]
            message = (
                f"On column {quoted(column.name)}, {text} is only the start of that {word}. "
                f"The whole {word} is >={text} with <{after}."
            )
            notes.append(Note("start_of_period", message))
    return notes


def _absent(table: Table, match: Match, zone: str) -> list[Note]:
    """Names the listed values that no row has, each with the nearest one that some row has."""
    column = table.column(match.column)
    texts, numbers = split_values(table, match)
    names = column.labels.names if texts else []
    absent_texts = texts.difference(names)
    pairs = [
        (text, nearest_name(text, names[:_MOST_COMPARED], cutoff=0.3))
        for text in nsmallest(_MOST_NAMED, absent_texts)
    ]
    absent_numbers = np.array(numbers)
    if numbers:
        distinct = table.remember(
            ("distinct values", column.name),
            lambda: _distinct(column),
            lambda new: new.nbytes,
            evict_first=True,
        )
        above = distinct.searchsorted(absent_numbers)
        absent_numbers = absent_numbers[np.append(distinct, np.nan)[above] != absent_numbers]
        for number in absent_numbers[: _MOST_NAMED - len(pairs)]:
            nearest = (
                _spell(column, distinct[np.abs(distinct - number).argmin()], zone)
                if len(distinct)
                else None
            )
            pairs.append((_spell(column, number, zone), nearest))
    return _absence_notes(column.name, pairs, len(absent_texts) + len(absent_numbers))


def _absence_notes(column: str, pairs: list[tuple[str, str | None]], count: int) -> list[Note]:
    """The warning for `count` absent values, the first few of which come with their nearest."""
    named = ", ".join(
        quoted(text) + (f" (the nearest is {quoted(nearest)})" if nearest else "")
        for text, nearest in pairs
    )
    more = f", or {count - len(pairs):,} more of those listed" if count > len(pairs) else ""
    message = f"No row of column {quoted(column)} has {named}{more}."
    return [Note("absent_value", message)] if count else []


def _distinct(column: Column) -> Floats:
    values = np.unique(column.numbers.values)
    return values[np.isfinite(values)]


def _spell(column: Column, number: float, zone: str) -> str:
    if column.type == "boolean" and number in (0, 1):
        return str(bool(number)).lower()
    calendar = Calendar.of(column.type, zone)
    return (calendar and calendar.iso(np.array([number]))[0]) or f"{number:.15g}"


def _similar(column: Column) -> list[Note]:
    """North and NORTH stay apart, as codes may differ by case alone, but are worth a warning."""
    seen: dict[str, str] = {}
    for name in column.labels.names[: current_settings().max_groups]:
        other = seen.setdefault(" ".join(name.casefold().rstrip(".").split()), name)
        if other != name:
            message = (
                f"In column {quoted(column.name)}, {quoted(other)} and {quoted(name)} are separate "
                "groups. If they mean the same, spell them alike."
            )
            return [Note("similar_keys", message)]
    return []
