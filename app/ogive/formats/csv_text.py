"""One tidy table of an answer as CSV: a row for each point, series or item of a named part."""

import io
from dataclasses import is_dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import polars as pl
import polars.selectors as cs

from ogive.core.results import Points, is_point_set
from ogive.formats.size import enforce_size, text_bytes
from ogive.problems import RequestError, quoted, suggestion
from ogive.report import Reason, Report, ResultLayout, Section
from ogive.settings import enforce

_CELL_BYTES = 16
"""The memory that Polars takes for a cell of text, however short."""
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_PLAIN_NUMBER = r"^-[0-9.]+([eE][-+]?[0-9]+)?$"


def to_csv(sections: list[Section], asked: str | None) -> bytes:
    tables, size, known = [], 0, ["points", "series", "warnings"]
    for section in sections:
        name = asked or _default_table(section)
        parts = [*_parts(section.options.result), *section.layout.arrays]
        known += parts
        if name in ("series", "warnings", *parts):
            size += _csv_bytes(section, name)
            enforce_size(size)
            table = _table(section.report, name, parts, section.layout)
            if section.name is not None:
                table.insert_column(0, pl.repeat(section.name, len(table)).alias("statistic"))
            tables.append(table)
    if not tables:
        hint = suggestion(name, dict.fromkeys(known))
        raise RequestError("invalid-option", f"There is no table {quoted(name)}. {hint}")
    _enforce_shape(sum(map(len, tables)), len({name for each in tables for name in each.columns}))
    table = pl.concat(tables, how="diagonal_relaxed")
    names = pl.select(_escape_formulas(pl.lit(pl.Series(table.columns)))).to_series().to_list()
    table.columns = [f"c{i}" for i in range(table.width)]  # Polars takes ^a$ for a pattern.
    table = table.with_columns(
        _escape_formulas(cs.string()), pl.when(cs.float().is_finite()).then(cs.float())
    )
    table.columns = names
    with io.BytesIO() as text:
        table.write_csv(text)
        return text.getvalue()


def _default_table(section: Section) -> str:
    def has_rows(name: str) -> bool:
        return any(_length(series[name]) for series in section.report.series)

    other = section.layout.without_points
    if other and not has_rows("points") and has_rows(other):
        return other
    return section.layout.default_table


def _length(part: Any) -> int:
    columns = vars(part).values() if isinstance(part, Points) else [part]
    return max((len(each) for each in columns if each is not None), default=0)


def _csv_bytes(section: Section, name: str) -> int:
    """The approximate size of a table, in which every row repeats the keys of its series."""
    if name in ("series", "warnings"):
        return text_bytes(getattr(section.report, name))
    size = 0
    for series in section.report.series:
        part, rows = series[name], _length(series[name])
        own = (series[key] for key in ("column", *section.layout.keys))
        keys = (section.name or "", *own, *series["group"].values())
        size += text_bytes(part) + rows * sum(max(text_bytes(key), _CELL_BYTES) for key in keys)
        enforce_size(size)
    return size


def _enforce_shape(rows: int, columns: int) -> None:
    enforce("max_columns", columns, "columns in the CSV (try table=points)")
    enforce_size(rows * columns * _CELL_BYTES // 2)


@cache
def _parts(result: Any) -> list[str]:
    """The fields that are tables: point sets and lists of objects."""
    return [
        name
        for name, hint in get_type_hints(result).items()
        if any(map(is_point_set, (hint, *get_args(hint))))
        or (get_origin(hint) is list and is_dataclass(get_args(hint)[0]))
    ]


def _table(report: Report, name: str, parts: list[str], layout: ResultLayout) -> pl.DataFrame:
    if name == "warnings":
        return _frame(
            [vars(each) for each in report.warnings], ["code", "message", "series", "field"]
        )
    series = report.series
    sizes = [1] * len(series)
    if name == "series":
        left_out = {"column", "group", *parts}
        body = _frame([flat_fields(_as_row(each, layout), left_out) for each in series], ["n"])
    elif name in layout.arrays:
        body, sizes = _points([{name.removesuffix("s"): each[name]} for each in series])
    elif any(isinstance(each[name], Points) for each in series):
        body, sizes = _points([{**vars(each[name])} if each[name] else {} for each in series])
    else:
        sizes = [len(each[name] or ()) for each in series]
        body = _frame([flat_fields(vars(item)) for each in series for item in each[name] or ()], [])
    body = _with_iso_dates(body, name, report, sizes, layout)
    keys = _frame([_keys(each, body.columns, layout) for each in series], ["column"])
    return keys[np.arange(len(series)).repeat(sizes)].hstack(body.get_columns())


def is_position(field: str, table: str, patterns: str) -> bool:
    """Whether a layout's `on_x` or `on_y` names this field of a table."""
    return any(
        fnmatchcase(name, each) for each in patterns.split() for name in (field, f"{table}:{field}")
    )


def _with_iso_dates(
    body: pl.DataFrame, table: str, report: Report, sizes: list[int], layout: ResultLayout
) -> pl.DataFrame:
    columns = [each["column"] for each in report.series]
    for role, patterns in (("x", layout.on_x), ("y", layout.on_y)):
        calendars = {name: report.calendar(name, role) for name in set(columns)}
        if not any(calendars.values()):
            continue
        rows = {
            calendar: pl.Series(np.repeat([calendars[name] == calendar for name in columns], sizes))
            for calendar in filter(None, calendars.values())
        }
        for cells in body.get_columns():
            if is_position(cells.name, table, patterns) and cells.dtype.is_float():
                text = cells.fill_nan(None).cast(pl.String)
                for calendar, is_own in rows.items():
                    text = calendar.iso(cells.to_numpy()).zip_with(is_own, text)
                body = body.with_columns(text.alias(cells.name))
    return body


def _points(given: list[dict[str, Any]]) -> tuple[pl.DataFrame, list[int]]:
    sizes = [max((len(v) for v in each.values() if v is not None), default=0) for each in given]
    columns = {}
    for field in next(each for each in given if each):
        pieces = [
            np.full(size, np.nan) if each[field] is None else each[field]
            for each, size in zip(given, sizes, strict=True)
            if size
        ]
        if all(isinstance(piece, np.ndarray) for piece in pieces) and pieces:
            columns[field] = pl.Series(np.concatenate(pieces))
        else:
            columns[field] = pl.Series([cell for piece in pieces for cell in piece], strict=False)
    return pl.DataFrame(columns), sizes


def _keys(series: dict[str, Any], taken: list[str], layout: ResultLayout) -> dict[str, Any]:
    """The columns that identify a series. A key named like a field becomes `group.<name>`."""
    own = {"column": series["column"]} | {k: series[k] for k in layout.keys if k not in taken}
    reserved = {*taken, *own, "statistic"}
    group = {f"group.{k}" if k in reserved else k: key for k, key in series["group"].items()}
    return {"column": None} | group | own


def _as_row(series: dict[str, Any], layout: ResultLayout) -> dict[str, Any]:
    reason: Reason | None = series["reason"]
    row = series | {"reason": reason and reason.message}
    if layout.points_in_row:
        positions, values, *_ = vars(series["points"]).values()
        row[layout.points_in_row] = dict(zip(map(float, positions), values, strict=True))
    return row


def flat_fields(fields: dict[str, Any], left_out: Any = ()) -> dict[str, Any]:
    """Nested values get dotted names, such as `ks.p_value` and `bounds.0`."""
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        if name in left_out:
            continue
        if is_dataclass(value):
            value = vars(value)
        elif isinstance(value, list | np.ndarray):
            value = dict(enumerate(value))
        if isinstance(value, dict):
            flat |= flat_fields({f"{name}.{key}": item for key, item in value.items()})
        else:
            flat[name] = value
    return flat


def _frame(rows: list[dict[str, Any]], names_if_empty: list[str]) -> pl.DataFrame:
    names = dict.fromkeys(name for row in rows for name in row) or names_if_empty
    _enforce_shape(len(rows), len(names))
    # A series whose `ks` is null must not add an empty column `ks` beside `ks.p_value`.
    parents = {name.rpartition(".")[0] for name in names}
    columns = {name: [row.get(name) for row in rows] for name in names}
    kept = {k: v for k, v in columns.items() if k not in parents or any(c is not None for c in v)}
    return pl.DataFrame(kept, strict=False)


def _escape_formulas(cells: pl.Expr) -> pl.Expr:
    """A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first."""
    is_formula = cells.str.contains(_FORMULA) & ~cells.str.contains(_PLAIN_NUMBER)
    return pl.when(is_formula).then(cells.str.replace("^", "'")).otherwise(cells)
