"""The `chart` option."""

from typing import Annotated, Literal

from pydantic import Field

from ogive.options import Options


class ChartOptions(Options):
    width: Annotated[int, Field(ge=240, le=4000)] | None = None
    """Of the whole picture, in pixels. Text keeps its size, and panels wrap to fit."""
    height: Annotated[int, Field(ge=160, le=4000)] | None = None
    """Of the whole picture, in pixels. Default: what the panels need."""
    title: Annotated[str, Field(max_length=300)] | None = None
    """A heading above the chart."""
    theme: Literal["light", "dark"] = "light"
    facet: list[str] | str | bool | None = None
    """The `by` columns whose groups get a panel each: `true` for all, `false` for none. Default:
    all but the first."""
    view: str | None = None
    """Which picture to draw, where a statistic has several."""
    x_scale: Literal["linear", "log"] | None = None
    """The horizontal axis. It changes no number. Default: `log` for a long tail."""
    y_scale: Literal["linear", "log"] | None = None
    """The vertical axis. It changes no number. Default: `log` for a long tail."""
