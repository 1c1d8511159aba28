"""Point sets as an object for each point, as d3, Observable Plot and Recharts take them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ogive.core.results import Points
from ogive.formats.json_text import to_bounded_json
from ogive.formats.size import text_bytes
from ogive.report import Report, Reports


class _Records:
    """A point set that becomes objects only as it is written, a slice at a time."""

    def __init__(self, columns: dict[str, Any]) -> None:
        self._columns = {name: values for name, values in columns.items() if values is not None}

    def __len__(self) -> int:
        return max(map(len, self._columns.values()), default=0)

    def __getitem__(self, rows: slice) -> "_Records":
        return _Records({name: values[rows] for name, values in self._columns.items()})

    def text_bytes(self) -> int:
        return text_bytes(self._columns) + len(self) * text_bytes(list(self._columns))

    def tolist(self) -> list[dict[str, Any]]:
        lists = [v.tolist() if isinstance(v, np.ndarray) else v for v in self._columns.values()]
        return [dict(zip(self._columns, row, strict=True)) for row in zip(*lists, strict=True)]


def to_records(answer: Report | Reports) -> bytes:
    if isinstance(answer, Reports):
        results = {name: _with_records(each) for name, each in answer.results.items()}
        return to_bounded_json(Reports(results))
    return to_bounded_json(_with_records(answer))


def _with_records(report: Report) -> Report:
    series = [
        {
            name: _Records(vars(part)) if isinstance(part, Points) else part
            for name, part in each.items()
        }
        for each in report.series
    ]
    return replace(report, series=series)


def records(points: Points) -> list[dict[str, Any]]:
    return _Records(vars(points)).tolist()
