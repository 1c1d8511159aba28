"""The one SQL builder. SQLGlot quotes every name and value, and writes each engine's dialect."""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any, Literal

import polars as pl
import sqlglot
from sqlglot import exp

Sql = exp.Expr
TypeFamily = Literal[
    "integer",
    "long_integer",
    "float32",
    "float",
    "boolean",
    "date",
    "datetime",
    "instant",
    "time",
    "duration",
    "text",
    "nested",
]
"""Engines' types that are read alike. A `long_integer` may not fit 64 signed bits."""

LARGEST = sys.float_info.max
_SQL_TYPES: dict[Any, str] = {pl.Float64: "DOUBLE", pl.Int64: "BIGINT", pl.String: "TEXT"}
_PRUNING_LITERALS: dict[TypeFamily, tuple[str, str]] = {
    "date": ("DATE", "%Y-%m-%d"),
    "datetime": ("TIMESTAMP", "%Y-%m-%d %H:%M:%S"),
    "instant": ("TIMESTAMPTZ", "%Y-%m-%d %H:%M:%S"),  # Every session is in UTC.
}
_PRUNABLE_SECONDS = 86_400, 2**32 - 86_400  # What every engine's dates and timestamps can hold.


@dataclass(frozen=True)
class Field:
    """A column of the engine's table."""

    name: str
    family: TypeFamily
    units_per_second: float = 1
    """For a duration that the engine sees as an integer."""

    @property
    def sql(self) -> exp.Column:
        return exp.Column(this=exp.Identifier(this=self.name, quoted=True))

    @property
    def fetched_type(self) -> Any:
        if self.family in ("text", "long_integer"):
            return pl.String
        return pl.Int64 if self.family == "integer" else pl.Float64


@dataclass(frozen=True, eq=False)
class SqlDialect:
    """What SQLGlot cannot translate: templates in the engine's own SQL, with `_` for arguments."""

    name: str
    seconds: Mapping[TypeFamily, str]
    """A date or a time as seconds: since 1970, or since midnight."""
    is_nan: str
    hash: str
    """Of text: a whole number, uniform from 0 to 2^52."""
    json_rows: str
    """From JSON text, a column `r` that holds each inner array as an array of text."""
    composed: str
    """Text in Unicode's form NFC, which compares by code point."""
    search: str | None = None
    """The greatest number that is not above `_`, of the sorted array that the text `_2` lists."""
    array_brackets: str = "[]"
    text: str = "CAST(_ AS TEXT)"
    float32_text: str | None = None
    """The shortest decimal that reads back as the same float32, where `text` gives another."""
    ln: str = "LN(_)"
    """Must never fall as its argument rises."""
    rounded: str = "FLOOR(_)"
    """A whole number near one that fits 16 bits. NaN may become null."""
    summand: str = "_"
    """For an engine that raises an error on overflow: 0 in place of an extreme value."""
    has_row_order: bool = False
    has_infinite_dates: bool = False
    longest_query: int = 50_000_000

    def fill(self, template: str, first: Sql, second: Sql | None = None) -> Sql:
        arguments = {"_": first, "_2": second}

        def place(node: Sql) -> Sql:
            argument = arguments.get(node.name) if isinstance(node, exp.Column) else None
            return node if argument is None else _parenthesised(argument)

        return _parse(template, self.name).transform(place)

    def number(self, field: Field) -> Sql:
        """As `as_double`, but a float32 0.7 stays 0.7, as in an upload. That cast is slow."""
        if field.family == "float32":
            return cast(self.fill(self.float32_text or self.text, field.sql), pl.Float64)
        return self.as_double(field)

    def as_double(self, field: Field) -> Sql:
        """The column as a double, in the units of an uploaded column. NaN stays NaN."""
        value: Sql = field.sql
        if field.units_per_second != 1:
            return divide(cast(value, pl.Float64), field.units_per_second)
        if field.family in self.seconds:
            value = cast(self.fill(self.seconds[field.family], value), pl.Float64)
            return divide(value, 86_400) if field.family == "date" else value
        if field.family == "boolean":
            value = exp.Cast(this=value, to=exp.DataType.build("INT"))
        return cast(value, pl.Float64)

    def fetched(self, field: Field) -> Sql:
        """The column as it is fetched, with null for NaN."""
        if field.fetched_type == pl.String:
            return self.fill(self.text, field.sql)
        if field.fetched_type == pl.Int64:
            return cast(field.sql, pl.Int64)
        value = self.without_infinite_dates(field, self.as_double(field))
        return exp.case().when(exp.not_(self.is_missing(field)), value)

    def without_infinite_dates(self, field: Field, value: Sql) -> Sql:
        """Filters compare them, but as values and keys they are missing."""
        if self.has_infinite_dates and field.family in self.seconds:
            return exp.case().when(is_finite(value), value)
        return value

    def is_missing(self, field: Field) -> Sql:
        is_null = field.sql.is_(exp.null())
        if field.family in ("float", "float32"):
            return exp.or_(is_null, self.fill(self.is_nan, self.as_double(field)))
        return is_null

    def edge_below(self, value: Sql, edges: Sequence[float]) -> Sql:
        """The greatest of the sorted edges that is not above the value, or else -LARGEST."""
        steps = [-LARGEST, *edges]
        if self.search:
            # One literal: an array of thousands of expressions passes some engines' limits.
            listed = ",".join(map(repr, steps)).join(self.array_brackets)
            return self.fill(self.search, value, text(listed))

        def bisect(first: int, stop: int) -> Sql:
            if stop - first == 1:
                return double(steps[first])
            middle = (first + stop) // 2
            below = exp.If(this=value < double(steps[middle]), true=bisect(first, middle))
            return exp.Case(ifs=[below], default=bisect(middle, stop))

        return bisect(0, len(steps))

    def table_of(self, frame: pl.DataFrame) -> exp.Select:
        """A small frame with no nulls, as a subquery."""
        doubles = pl.col(pl.Float64).cast(pl.String).str.replace("inf", "Infinity")
        rows = frame.with_columns(doubles).cast(pl.String).rows()
        arrays = self.fill(self.json_rows, text(json.dumps(rows, separators=(",", ":"))))
        assert isinstance(arrays, exp.Select)
        columns = {
            name: cast(self.fill(f"r[{i}]", exp.null()), dtype)
            for i, (name, dtype) in enumerate(frame.schema.items(), 1)
        }
        return select(columns, arrays)


def pruning_bound(field: Field, bound: float, is_lower: bool) -> Sql | None:
    """A slightly looser condition on the column itself, by which an engine can skip data."""
    if field.family == "integer" and abs(bound) < 2**53:
        literal: Sql = integer(math.floor(bound) if is_lower else math.ceil(bound))
    elif field.family in _PRUNING_LITERALS:
        unit = 86_400 if field.family == "date" else 1
        seconds = (bound + (-1 if is_lower else 1)) * unit
        if not _PRUNABLE_SECONDS[0] < seconds < _PRUNABLE_SECONDS[1]:
            return None
        name, layout = _PRUNING_LITERALS[field.family]
        moment = datetime(1970, 1, 1) + timedelta(seconds=math.floor(seconds))
        literal = exp.Cast(this=text(moment.strftime(layout)), to=exp.DataType.build(name))
    else:
        return None
    return field.sql >= literal if is_lower else field.sql <= literal


def select(columns: Mapping[str, Sql], source: exp.Table | exp.Select) -> exp.Select:
    """The source gets the alias `t`, which is the default table of `column`."""
    inner = source.subquery("t") if isinstance(source, exp.Select) else source.as_("t")
    return exp.select(*(value.as_(name) for name, value in columns.items())).from_(inner)


def column(name: str, table: str = "t") -> exp.Column:
    return exp.column(name, table)


def text(value: str) -> Sql:
    return exp.Literal.string(value)


def integer(value: int) -> Sql:
    return exp.Literal.number(value)


def double(value: float) -> Sql:
    """From text, as some engines would read 0.1 as a decimal."""
    return cast(text(repr(float(value)).replace("inf", "Infinity")), pl.Float64)


def cast(value: Sql, dtype: Any) -> Sql:
    return exp.Cast(this=value, to=exp.DataType.build(_SQL_TYPES[dtype]))


def call(function: str, *arguments: Sql) -> Sql:
    """A function that every engine spells alike."""
    return exp.Anonymous(this=function, expressions=[each.copy() for each in arguments])


def divide(value: Sql, by: Sql | float) -> Sql:
    divisor = by if isinstance(by, Sql) else double(by)
    return exp.Div(this=_parenthesised(value), expression=_parenthesised(divisor), typed=True)


def _parenthesised(value: Sql) -> Sql:
    is_compound = isinstance(value, exp.Binary | exp.Predicate | exp.Not)
    return exp.paren(value) if is_compound else value.copy()


def is_finite(value: Sql) -> Sql:
    """False for NaN, both where it compares as nothing and where it is the greatest number."""
    return call("ABS", value) <= double(LARGEST)


def row_count() -> Sql:
    return cast(exp.Count(this=exp.Star()), pl.Int64)


@cache
def _parse(template: str, dialect: str) -> Sql:
    return sqlglot.parse_one(template, dialect=dialect)
