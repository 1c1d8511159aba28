"""Point sets as an object for each point, as d3, Observable Plot and Recharts take them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ogive.core.results import Points
from ogive.formats.json_text import to_json
from ogive.report import Report, Reports


def to_records(answer: Report | Reports) -> bytes:
    if isinstance(answer, Reports):
        return to_json(
            Reports({name: _with_records(each) for name, each in answer.results.items()})
        )
    return to_json(_with_records(answer))


def _with_records(report: Report) -> Report:
    series = [
        {name: records(part) if isinstance(part, Points) else part for name, part in each.items()}
        for each in report.series
    ]
    return replace(report, series=series)


def records(points: Points) -> list[dict[str, Any]]:
    columns = {
        name: values.tolist() if isinstance(values, np.ndarray) else values
        for name, values in vars(points).items()
        if values is not None
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
