"""The options that choose the form of the answer."""

from typing import Literal

from ogive.options import Options

FormatName = Literal["json", "records", "csv", "vega-lite", "svg", "png"]


class FormatOptions(Options):
    format: FormatName | None = None
    """The form of the answer. Default: as the Accept header asks, or else `json`."""
    table: str | None = None
    """What `csv` holds: `points`, `series`, `warnings` or a part such as `coefficients`. Default:
    `series` for `describe`, and otherwise `points`."""
