"""Runs the cases, and judges each cell: one check on one population at one size."""

import math
import re
from dataclasses import dataclass, field, is_dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import get_args, get_type_hints

import numpy as np
import polars as pl

from benchmarks.calibration import cases
from benchmarks.calibration.case import Case, Check
from ogive.data.table import Source, Table
from ogive.options import parse_options
from ogive.readers.cells.typed import SeriesColumn
from ogive.readers.json.columns import items_column
from ogive.readers.options import FileOptions
from ogive.statistics.registry import STATISTICS

MOST_MISSES = 0.08
MOST_REJECTIONS = 0.075
MOST_DECLINED = 0.1
MOST_WIDTH = 1.1
WIDTH_MATTERS_FROM = 50

_FIRST_RUNS = 200
_DOUBLINGS = 4
_PROMISING_FIELD = re.compile(r"(^|[._])(lower|p_value)(_|$)")


@dataclass
class Cell:
    statistic: str
    case: Case
    check: Check
    n: int
    runs: int = 0
    errors: float = 0
    declined: int = 0
    widths: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def add(self, series, codes, table):
        self.runs += 1
        is_declined = series["reason"] or self.check.excused_by in codes
        error = math.nan if is_declined else float(self.check.error(series))
        if math.isnan(error):
            self.declined += 1
            return
        self.errors += error
        if self.check.widths and self.n >= WIDTH_MATTERS_FROM:
            self.widths += self.check.widths(series, table)

    @property
    def rate(self):
        """The share of all requests that get a wrong answer with no word of warning."""
        return self.errors / self.runs

    @property
    def width(self):
        """As a multiple of the textbook's."""
        return self.widths[0] / self.widths[1] if self.widths[1] else None

    @property
    def excess(self):
        """How many standard errors the rate lies above its limit."""
        limit = MOST_REJECTIONS if self.check.is_test else MOST_MISSES
        return (self.rate - limit) / math.sqrt(limit * (1 - limit) / self.runs)

    def fault(self, tolerance=0.0):
        """What is wrong, if anything. `tolerance` is in standard errors."""
        declined = self.declined / self.runs
        noise = tolerance * math.sqrt(MOST_DECLINED * (1 - MOST_DECLINED) / self.runs)
        if self.excess > tolerance:
            return f"{'rejects' if self.check.is_test else 'misses'} {self.rate:.1%}"
        if self.n >= self.case.may_decline_below and declined > MOST_DECLINED + noise:
            return f"declines {declined:.0%}"
        if self.width is not None and not self.width <= MOST_WIDTH:
            return f"is {self.width:.2f} times as wide as the textbook's"
        return None

    def __str__(self):
        return f"{self.statistic}, {self.check.label}: {self.case.population}, n = {self.n}"


def case_modules():
    names = [module.name for module in iter_modules(cases.__path__)]
    return {name: import_module(f"{cases.__name__}.{name}") for name in names}


def run_case(statistic, case, n, runs=_FIRST_RUNS, doublings=_DOUBLINGS):
    """The runs double while any cell is too near its limit to tell on which side it lies."""
    request = parse_options(STATISTICS[statistic], case.options.items())
    rng = np.random.default_rng([n, *f"{statistic} {case.population}".encode()])
    cells = [Cell(statistic, case, check, n) for check in case.checks]
    for doubled in range(doublings + 1):
        while cells[0].runs < math.ceil(runs * case.effort) * 2**doubled:
            table = case.draw(rng, n)
            report = request.report(_as_table(table))
            index = case.series % len(report.series)
            codes = {each.code for each in report.warnings if each.series in (None, index)}
            for cell in cells:
                cell.add(report.series[index], codes, table)
        if not any(-1 < cell.excess < 3 for cell in cells):
            break
    return cells


def _as_table(arrays):
    columns = [
        items_column(name, values.tolist(), FileOptions())
        if values.dtype.kind in "UO"
        else SeriesColumn(name, pl.Series(values))
        for name, values in arrays.items()
    ]
    return Table(columns, Source("json", len(columns[0])))


def unchecked_fields(statistic):
    """The limits and p-values in a statistic's result that no case checks."""
    module = case_modules().get(statistic)
    checked = {
        re.sub(r"\.\d+", "", path)
        for case in getattr(module, "CASES", ())
        for check in case.checks
        for path in check.fields
    }
    promised = set(filter(_PROMISING_FIELD.search, _paths(STATISTICS[statistic].result)))
    return promised - checked - getattr(module, "EXEMPT", {}).keys()


def _paths(hint, prefix=""):
    """The path of each field, through nested dataclasses, lists and optional values."""
    if is_dataclass(hint):
        for name, inner in get_type_hints(hint).items():
            yield prefix + name
            yield from _paths(inner, f"{prefix}{name}.")
    for inner in get_args(hint):
        yield from _paths(inner, prefix)
