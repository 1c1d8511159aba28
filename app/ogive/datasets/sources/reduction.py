"""One numeric column reduced to cells by the engine, in passes that divide the cells of interest.

The first rows suggest a grid of cells. If they mislead, more passes follow; no answer changes.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from sqlglot import exp

from ogive.core.results import Floats
from ogive.datasets.sources.cell_sample import Cells, ReducedSample
from ogive.datasets.sources.grids import grids
from ogive.datasets.sources.keys import KeyGroups, find_groups, key_columns
from ogive.datasets.sources.remote import Remote
from ogive.datasets.sources.session import Columns
from ogive.datasets.sources.sql import (
    LARGEST,
    Sql,
    call,
    cast,
    column,
    divide,
    double,
    integer,
    row_count,
    select,
    text,
)
from ogive.problems import RequestError, quoted
from ogive.query.model import EXACT_INTEGERS, Query, Use

FIRST_CELLS = 300_000
"""The first pass aims at no more cells than this, over all groups."""
NEW_CELLS = 150_000
FETCHED_VALUES = 1_000_000
"""A later pass adds at most NEW_CELLS by dividing, and FETCHED_VALUES single values."""

_MOST_CELLS = 4_000_000
_LEAST_PARTS = 8
_FIRST_ROWS = 20_000
_PLAN_ROW_CHARACTERS = 160
_NO_KEY: dict[Any, Any] = {pl.String: "", pl.Int64: 1 - 2**63, pl.Float64: -LARGEST / 2}
_SUMS: dict[str, Any] = {"size": pl.Int64} | dict.fromkeys(("low", "high", "s1", "s2"), pl.Float64)


class Reduction:
    def __init__(self, remote: Remote, query: Query, where: Sequence[Sql], count: int) -> None:
        self._remote, self._session, self._use = remote, remote.session, query.uses[0]
        self._is_raw_float32 = (
            remote.field(self._use.column).family == "float32" and not self._use.transform
        )
        """Whether the engine works on float32 as stored, and only cells' ends become decimals."""
        keys, groups = (
            key_columns(remote, query.keys, where),
            KeyGroups([{}], [count], pl.DataFrame()),
        )
        if keys:
            groups = find_groups(remote, query, keys, where)
        self._rows = self._grouped_rows(where, keys, groups)
        self.keys, self._groups = groups.keys, len(groups.keys)
        self.has_changed = False
        """Whether a later pass has found other counts than the first."""
        found = self._first_pass(groups.sizes)
        self.missing = self._totals(found.filter(pl.col("cell").is_null()))
        self.invalid = self._totals(found.filter(pl.col("low").is_infinite()))
        valid = found.filter(pl.col("low").is_finite())
        self._set_cells(_with_moments(valid.with_columns(origin=self._grid.centre)))

    def _grouped_rows(self, where: Sequence[Sql], keys: Columns, groups: KeyGroups) -> exp.Select:
        """`g` is the group, and `x` the value: null or NaN if missing, and infinite if invalid."""
        dialect, use = self._remote.dialect, self._use
        field = self._remote.field(use.column)
        stored = dialect.as_double(field) if self._is_raw_float32 else dialect.number(field)
        stored = dialect.without_infinite_dates(field, stored)
        known = {
            name: (call("COALESCE", key, _literal(_NO_KEY[dtype])), dtype)
            for name, (key, dtype) in keys.items()
        }
        rows = self._session.rows({"v": (stored, pl.Float64), **known}, where)
        group = column("g", "k") if keys else integer(0)
        query = select({"g": group, "x": self._transformed(column("v"))}, rows)
        if not keys:
            return query
        members = groups.members.with_columns(
            pl.col(name).fill_null(_NO_KEY[dtype]) for name, (_, dtype) in keys.items()
        )
        same = [column(name).eq(column(name, "k")) for name in keys]
        return query.join(dialect.table_of(members.unique()).subquery("k"), on=exp.and_(*same))

    def _transformed(self, v: Sql) -> Sql:
        dialect, use = self._remote.dialect, self._use
        x = v
        is_valid: Sql | None = v > 0 if use.domain == "positive" else None
        if use.transform == "sqrt":
            x, is_valid = call("SQRT", v), is_valid or v >= 0
        elif use.transform:
            x = dialect.fill(dialect.ln, v) if use.transform == "log" else call("LOG10", v)
            is_valid = v > (1 if use.domain == "positive" else 0)
        if is_valid is None:
            return x
        is_number = exp.not_(dialect.fill(dialect.is_nan, v))
        return exp.case().when(is_valid, x).when(is_number, double(math.inf))

    def _rows_with_cells(self) -> exp.Select:
        x = column("x")
        cell = self._grid.cell(x, self._remote.dialect)
        parts = {"g": column("g"), "x": x, "d": self._grid.distance(x), "cell": cell}
        return select(parts, self._rows)

    def _first_pass(self, sizes: list[int]) -> pl.DataFrame:
        """The cell of missing values is null."""
        query = select({"x": column("x")}, self._rows).limit(_FIRST_ROWS)
        first = self._session.fetch(query, {"x": pl.Float64})["x"].to_numpy()
        # Grouping by a constant would add a sixth to the pass.
        by = {"cell": pl.Float64} | ({"g": pl.Int64} if self._groups > 1 else {})
        most = 2 * FIRST_CELLS + 4000
        for grid in grids(first, sizes, FIRST_CELLS):
            self._grid = grid
            found = self._sums(self._rows_with_cells(), by, most + 1)
            found = found.with_columns(pl.col("cell").fill_nan(None))
            if len(found) <= most and grid.suits(found, FETCHED_VALUES // 10):
                return found if "g" in by else found.with_columns(g=pl.lit(0, pl.Int64))
        raise _too_detailed(self._use)

    def _sums(self, rows: exp.Select, by: dict[str, Any], limit: int) -> pl.DataFrame:
        dialect, x = self._remote.dialect, column("x")
        d, keys = dialect.fill(dialect.summand, column("d")), {name: column(name) for name in by}
        sums = row_count(), call("MIN", x), call("MAX", x), call("SUM", d), call("SUM", d * d)
        query = select(keys | dict(zip(_SUMS, sums, strict=True)), rows)
        return self._session.fetch(query.group_by(*keys.values()).limit(limit), by | _SUMS)

    def _totals(self, cells: pl.DataFrame) -> list[int]:
        totals = np.bincount(cells["g"].to_numpy(), cells["size"].to_numpy(), self._groups)
        return [int(each) for each in totals]

    def _set_cells(self, cells: pl.DataFrame) -> None:
        if len(cells) > _MOST_CELLS:
            raise _too_detailed(self._use)
        self._cells = cells = cells.sort("g", "low")
        bounds = cells["g"].to_numpy().searchsorted(np.arange(self._groups + 1))
        if self._is_raw_float32:
            ends = pl.col("low", "high").cast(pl.Float32).cast(pl.String).cast(pl.Float64)
            cells = cells.with_columns(ends)
        arrays = [cells[name].cast(pl.Float64).to_numpy() for name in Cells._fields]
        self.samples = [
            ReducedSample(Cells(*(each[part] for each in arrays)))
            for part in map(slice, bounds, bounds[1:])
        ]

    def refuse_bad_values(self, drop_invalid: bool) -> None:
        use = self._use
        if (invalid := sum(self.invalid)) and not drop_invalid:
            needs = use.transform or ("a log scale" if use.domain == "positive" else "")
            cause = f"infinite, or outside the domain of {needs}" if needs else "infinite"
            raise RequestError(
                "invalid-value",
                f"Column {quoted(use.column)}: {invalid:,} of its values are {cause}. Send "
                "invalid=drop to leave such rows out.",
            )
        if self._remote.field(use.column).family.endswith("integer"):
            for sample in (each for each in self.samples if each.n):
                size = max(-sample.min, sample.max)
                if size >= EXACT_INTEGERS and sample.max - sample.min <= 2**20 * math.ulp(size):
                    raise RequestError(
                        "invalid-value",
                        f"Column {quoted(use.column)} holds integers beyond 2^53 that float64 "
                        "cannot tell apart. Subtract a common offset from them first.",
                    )

    def refine(self, columns: int) -> bool:
        """Divides the cells that the samples have been asked for. False if there are none.

        The request's budget of values is split among `columns` reductions.
        """
        plan = self._plan(FETCHED_VALUES // columns)
        if plan.is_empty():
            return False
        batch = self._remote.dialect.longest_query // 2 // _PLAN_ROW_CHARACTERS
        found = pl.concat(map(self._divide, plan.iter_slices(batch)))
        parents = self._cells[found["id"]].select("g", "cell", origin="low")
        children = _with_moments(found.with_columns(parents))
        before = self._cells[plan["id"]]["size"].to_numpy()
        after = np.bincount(found["id"].to_numpy(), found["size"].to_numpy(), len(self._cells))
        self.has_changed |= bool((after[plan["id"].to_numpy()] != before).any())
        kept = self._cells.filter(~pl.int_range(pl.len()).is_in(plan["id"].implode()))
        self._set_cells(pl.concat([kept, children]))
        return True

    def _plan(self, most_fetched: int) -> pl.DataFrame:
        """A row for each cell to divide. A `step` of 0 sets each distinct value apart."""
        parts, cuts, is_wanted, is_nearby = (
            np.concatenate([getattr(sample, name) for sample in self.samples])
            for name in ("parts", "cuts", "is_wanted", "is_nearby")
        )
        if self._is_raw_float32:
            cuts = cuts.astype(np.float32).astype(np.float64)
        size = self._cells["size"].to_numpy()
        choices = is_wanted | is_nearby, is_wanted
        fitting = (each for each in choices if size[each].sum() <= most_fetched)
        is_fetched = next(fitting, is_wanted & (size <= _LEAST_PARTS))
        is_divided = (parts > 0) & ~is_fetched
        parts = parts.clip(1, _most_parts(parts[is_divided]))
        width = pl.col("high") - pl.col("low")
        # A little more than the width, so that the greatest value gets no part of its own.
        step = pl.when(pl.Series(is_fetched)).then(0.0).otherwise(width / pl.Series(parts - 1e-6))
        cells = self._cells.select("g", "cell", "low", "high", step=step, cut=pl.Series(cuts))
        return cells.with_columns(id=pl.int_range(pl.len())).filter(is_fetched | is_divided)

    def _divide(self, plan: pl.DataFrame) -> pl.DataFrame:
        x, low, step = column("x"), column("low", "p"), column("step", "p")
        side = cast(call("SIGN", x - column("cut", "p")), pl.Float64)
        part = call("FLOOR", divide(x - low, step)) * 3 + side
        parts = {"id": column("id", "p"), "part": exp.case().when(step > 0, part).else_(x)}
        keys = ("g", "cell") if self._groups > 1 else ("cell",)
        same = [column(name).eq(column(name, "p")) for name in keys]
        rows = select(parts | {"x": x, "d": x - low}, self._rows_with_cells())
        rows = rows.join(self._remote.dialect.table_of(plan).subquery("p"), on=exp.and_(*same))
        rows = rows.where(x >= low, x <= column("high", "p"))
        return self._sums(rows, {"id": pl.Int64, "part": pl.Float64}, _MOST_CELLS + 1)


def _with_moments(sums: pl.DataFrame) -> pl.DataFrame:
    low, high, size, origin = map(pl.col, ("low", "high", "size", "origin"))
    shift, half = pl.col("s1") / size, high / 2 - low / 2
    reach = pl.max_horizontal((low - origin).abs(), (high - origin).abs())
    is_exact, is_in_range = (low == high) | (size == 2), reach.is_between(1e-140, 1e145)

    def known(exact: pl.Expr, summed: pl.Expr) -> pl.Expr:
        return pl.when(is_exact).then(exact).when(is_in_range).then(summed).otherwise(math.nan)

    return sums.select(
        *("g", "cell", "low", "high", "size", "origin"),
        above_low=known(half, (origin - low + shift).clip(0, 2 * half)),
        variance=known(half**2, (pl.col("s2") / size - shift**2).clip(0, half**2)),
    )


def _most_parts(parts: Floats) -> int:
    """The largest cap, a power of two, under which the parts total at most NEW_CELLS."""
    caps = (2**power for power in range(10, 2, -1))
    return next((cap for cap in caps if np.minimum(parts, cap).sum() <= NEW_CELLS), _LEAST_PARTS)


def _literal(value: str | int | float) -> Sql:
    if isinstance(value, str):
        return text(value)
    return integer(value) if isinstance(value, int) else double(value)


def _too_detailed(use: Use) -> RequestError:
    return RequestError(
        "limit-exceeded",
        f"An exact answer needs too many of the values of column {quoted(use.column)}. Ask for "
        "fewer groups, quantiles or bins, or send sample=100000 for an answer from a sample.",
    )
