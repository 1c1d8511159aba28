"""From what the caller wrote to a `Query` on this table's columns, with values of their types."""

import math
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ogive.data.labels import tidy_label
from ogive.data.table import Column, Table
from ogive.problems import RequestError, quoted
from ogive.query.buckets import Buckets, Cuts, Periods, Widths
from ogive.query.model import EXACT_INTEGERS, Filter, Inequality, Match, Use
from ogive.query.options import RowOptions
from ogive.query.positions import describe_values, read_position, refuse_unlikely_dates
from ogive.query.syntax import NameReading, Value, read_condition, read_key
from ogive.query.times import Calendar, parse_period
from ogive.settings import enforce

_MOST_FILTERS = 200
_ORDERINGS = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_is_padded = re.compile(r"0[0-9]+").fullmatch


def read_conditions(table: Table, options: RowOptions) -> dict[tuple[Column, str], list[Value]]:
    """The values as they were sent, for each column and operator."""
    conditions: dict[tuple[Column, str], list[Value]] = {}
    if isinstance(options.where, dict):
        for name, given in options.where.items():
            parts: Any = given if isinstance(given, dict) else {"=": given}
            for word, values in parts.items():
                operator = _ORDERINGS.get(word, "!=" if word == "not" else "=")
                listed = conditions.setdefault((table.column(name), operator), [])
                listed += values if isinstance(values, list) else [values]
    else:
        for text in options.where or ():
            column, reading = _resolve(table, read_condition(text))
            conditions.setdefault((column, reading.operator), []).append(reading.operand)
    return conditions


def bind_filters(table: Table, options: RowOptions) -> tuple[Filter, ...]:
    filters: list[Filter] = []
    for (column, operator), values in read_conditions(table, options).items():
        if operator in ("=", "!="):
            filters.append(_match(column, values, operator == "!=", options.timezone))
        else:
            filters += [_inequality(column, operator, each, options.timezone) for each in values]
        if len(filters) > _MOST_FILTERS:
            raise RequestError("limit-exceeded", f"'where' may hold {_MOST_FILTERS} conditions.")
    return tuple(filters)


def bind_key(table: Table, text: str, zone: str) -> Use:
    """A column of labels, or buckets such as `ts:1h`."""
    column, (_, mark, operand) = _resolve(table, read_key(text))
    buckets: Buckets | None = None
    if mark:
        if column.type == "label":
            raise _refusal(column, "holds labels, which cannot be cut into buckets")
        buckets = (
            _equal_buckets(column, operand, zone) if mark == ":" else _cuts(column, operand, zone)
        )
    return Use(column.name, labels=True, buckets=buckets)


def bind_keys(table: Table, options: RowOptions) -> tuple[Use, ...]:
    keys = tuple(
        dict.fromkeys(bind_key(table, each, options.timezone) for each in options.by or ())
    )
    if len({key.column for key in keys}) < len(keys):
        raise RequestError("invalid-option", "'by' may cut each column in only one way.")
    return keys


def _resolve(table: Table, readings: list[NameReading]) -> tuple[Column, NameReading]:
    meant = next((each for each in readings if table.has(each.column)), readings[-1])
    return table.column(meant.column), meant


def _text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else tidy_label(str(value))


def _match(column: Column, values: list[Value], negated: bool, zone: str) -> Match:
    given = dict.fromkeys(map(_text, values))
    texts, numbers = [], []
    for text in filter(None, given):
        number = None if column.type == "label" else read_position(column, text, zone)
        # An id is text: 007 is not 7, and float64 cannot tell long ones apart.
        if (
            number is None
            or _is_padded(text)
            or (abs(number) >= EXACT_INTEGERS and text.isdecimal())
        ):
            texts.append(text)
        else:
            _refuse_unlikely_date(column, text)
            numbers.append(number)
    return Match(column.name, tuple(texts), tuple(numbers), "" in given, negated)


def _inequality(column: Column, operator: Any, value: Value, zone: str) -> Inequality:
    text = _text(value)
    if column.type == "label" and text:
        return Inequality(column.name, operator, text)
    return Inequality(column.name, operator, _position(column, text, zone))


def _position(column: Column, text: str, zone: str) -> float:
    number = read_position(column, text, zone)
    if number is None:
        raise _refusal(column, f"cannot be compared with {quoted(text)}. {describe_values(column)}")
    _refuse_unlikely_date(column, text)
    return number


def _refuse_unlikely_date(column: Column, text: str) -> None:
    if column.kind == "date":
        with suppress(ValueError):
            refuse_unlikely_dates(column, [float(text)])


def _equal_buckets(column: Column, text: str, zone: str) -> Widths | Periods:
    period, calendar = parse_period(text), Calendar.of(column.type, zone)
    if calendar and period:
        if column.type == "date" and not period.is_days:
            raise _refusal(column, "holds dates with no time. Use buckets of a day or more: 1d")
        return Periods(period, calendar)
    if calendar:
        example = quoted(f"{column.name}:1d")
        raise _refusal(
            column, f"holds dates. Give a period in s, m, h, d, w, mo, q or y: {example}"
        )
    if period and column.type in ("time", "duration", "empty"):
        return Widths(period.seconds, column.type == "time")
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return Widths(float(text))
    example = quoted(f"{column.name}:100")
    raise _refusal(column, f"holds numbers, not dates. Give a positive width, as in {example}")


def _cuts(column: Column, text: str, zone: str) -> Cuts:
    enforce("max_groups", text.count(",") + 2, "groups")
    texts = tuple(each.strip() for each in text.split(","))
    edges = tuple(_position(column, each, zone) for each in texts)
    if any(low >= high for low, high in pairwise(edges)):
        raise _refusal(column, "should be cut at edges in strictly ascending order")
    return Cuts(edges, texts)


def _refusal(column: Column, cause: str) -> RequestError:
    return RequestError("invalid-option", f"Column {quoted(column.name)} {cause.rstrip('.')}.")
