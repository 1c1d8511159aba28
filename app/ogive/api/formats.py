"""Every output format, and the choice among them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import Field

from ogive.api.long_tails import reframed
from ogive.api.negotiation import preferred_type
from ogive.charts.images import to_image
from ogive.charts.options import ChartOptions
from ogive.charts.page import to_html
from ogive.charts.spec import to_vega_lite
from ogive.data.table import Table
from ogive.formats.csv_text import to_csv
from ogive.formats.json_text import to_bounded_json
from ogive.formats.records import to_records
from ogive.options import Options
from ogive.problems import RequestError
from ogive.report import Report, Reports, Section
from ogive.statistics.registry import REGISTRY

FormatName = Literal["json", "records", "csv", "vega-lite", "svg", "png", "html"]


class FormatOptions(Options):
    format: FormatName | None = None
    """The form of the answer. Default: as the Accept header asks, or else `json`."""
    table: str | None = None
    """What `csv` holds: `points`, `series`, `warnings` or a part such as `coefficients`. Default:
    `series` for `describe`, and otherwise `points`."""
    chart: ChartOptions = Field(default_factory=ChartOptions)
    """How `svg`, `png` and `vega-lite` are drawn: an object of `width`, `height`, `title`, `theme`,
    `facet`, `view`, `x_scale` and `y_scale`."""


class Output(NamedTuple):
    """What there is to render."""

    answer: Report | Reports
    asked: Any
    """The statistic or summary that made the answer."""
    options: FormatOptions
    table: Table | None = None
    is_short: bool = False
    """Whether the request was too small to make a long answer."""

    @property
    def sections_to_draw(self) -> list[Section]:
        if self.table is None:
            return self.sections
        return [each for section in self.sections for each in reframed(section, self.table)]

    @property
    def sections(self) -> list[Section]:
        if isinstance(self.answer, Report):
            return [_section(None, self.answer, self.asked)]
        results = self.answer.results.items()
        return [_section(name, report, self.asked.parts[name]) for name, report in results]


def _section(name: str | None, report: Report, statistic: Any) -> Section:
    entry = REGISTRY[report.statistic]
    return Section(name, report, report.options or statistic, entry.chart, entry.layout)


class Format(NamedTuple):
    media_type: str
    render: Callable[[Output], bytes]
    schema: dict[str, Any]
    """For the OpenAPI document; empty where it depends on the statistic."""


def _object(description: str) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": True, "description": description}


FORMATS: dict[FormatName, Format] = {
    "json": Format("application/json", lambda out: to_bounded_json(out.answer, out.is_short), {}),
    "records": Format(
        "application/vnd.ogive.records+json",
        lambda out: to_records(out.answer),
        {},
    ),
    "csv": Format(
        "text/csv; charset=utf-8",
        lambda out: to_csv(out.sections, out.options.table),
        {"type": "string"},
    ),
    "vega-lite": Format(
        "application/vnd.vegalite.v6+json",
        lambda out: to_vega_lite(out.sections_to_draw, out.options.chart),
        _object("A Vega-Lite 6 specification."),
    ),
    "svg": Format(
        "image/svg+xml",
        lambda out: to_image("svg", out.sections_to_draw, out.options.chart),
        {"type": "string"},
    ),
    "png": Format(
        "image/png",
        lambda out: to_image("png", out.sections_to_draw, out.options.chart),
        {"type": "string", "format": "binary"},
    ),
    "html": Format(
        "text/html; charset=utf-8",
        lambda out: to_html(out.sections, out.options.chart),
        {"type": "string"},
    ),
}
# A browser accepts HTML for any address, so only `format` chooses it.
_BY_MEDIA_TYPE = {
    each.media_type.partition(";")[0]: name for name, each in FORMATS.items() if name != "html"
}
# The order decides a wildcard: JSON for */*, and PNG for image/*.
_OFFERED = list(dict.fromkeys(["application/json", "image/png", *_BY_MEDIA_TYPE]))


def choose_format(options: FormatOptions, accept: str) -> Format:
    name = options.format or _preferred(accept)
    if options.table is not None and name != "csv":
        raise RequestError("invalid-option", "table chooses what CSV holds: add format=csv.")
    return FORMATS[name]


@lru_cache(maxsize=64)
def _preferred(accept: str) -> FormatName:
    return _BY_MEDIA_TYPE[preferred_type(accept, _OFFERED)]
