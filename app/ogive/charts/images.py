"""SVG and PNG, drawn by a child process, as vl-convert holds the GIL while it works."""

from ogive.charts.options import ChartOptions
from ogive.charts.renderer import render
from ogive.charts.spec import to_vega_lite
from ogive.children import Children
from ogive.problems import RequestError
from ogive.report import Section
from ogive.settings import current_settings

_renderer = Children(kept=1)  # A second renderer would double the memory.


def to_image(kind: str, sections: list[Section], options: ChartOptions) -> bytes:
    spec = to_vega_lite(sections, options).decode()
    seconds = current_settings().max_chart_seconds
    try:
        picture = _renderer.call(seconds, render, kind, spec, options.width, options.height)
    except ChildProcessError:
        raise RequestError(
            "limit-exceeded",
            f"The renderer stopped, or did not finish within {seconds:g} s "
            "(OGIVE_MAX_CHART_SECONDS). Ask for fewer groups or a lower max_points.",
        ) from None
    if picture is None:
        raise RequestError("invalid-value", "These values cannot be drawn. Ask for format=json.")
    return picture
