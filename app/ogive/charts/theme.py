"""Colours and fonts."""

from ogive.charts.layers import ACCENT, Spec

PADDING = 12
_THEMES = {
    "light": {"ink": "#2B3036", "muted": "#C3C8CE", "paper": "#FFFFFF", "accent": "#0072B2"},
    "dark": {"ink": "#E3E8EE", "muted": "#59636F", "paper": "#171C22", "accent": "#3D9BD6"},
}
_GRID = {"light": "#E9ECEF", "dark": "#2A313A"}
_QUIET = {"light": "#59636F", "dark": "#A5AFBB"}
_VIRIDIS = {"light": [0.1, 0.9], "dark": [0.3, 1]}
"""The part of the viridis scheme that stands out from the background."""
_OKABE_ITO = [ACCENT, "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#8CCBF0", "#888888", "#D9CB2A"]
"""After Okabe and Ito's colours, which people with any common colour blindness can tell apart."""
_MORE = [
    *("#7B4FB5", "#8C564B", "#A6D854", "#E7298A", "#17BECF", "#FDBF8F"),
    *("#6B7A1E", "#C5B0F0", "#B2182B", "#8FE0C0", "#45508F", "#C9A37C"),
]
MOST_COLOURS = len(_OKABE_ITO) + len(_MORE)


def palette(count: int, is_ordered: bool) -> Spec:
    """Ordered groups run from dark to light. Others differ in hue, and imply no order."""
    if is_ordered and count > 3:
        return {"range": "ordinal"}
    return {"range": (_OKABE_ITO + _MORE)[:count]}


def theme_properties(name: str) -> Spec:
    """The top-level properties of a specification."""
    colours, quiet = _THEMES[name], _QUIET[name]
    ink = colours["ink"]
    text = {"labelFontSize": 11, "labelColor": quiet, "titleFontSize": 12, "titleColor": ink}
    lines = {
        "gridColor": _GRID[name],
        "domainColor": colours["muted"],
        "tickColor": colours["muted"],
    }
    config = {
        # Vega-Lite's own descriptions of marks splice the titles into expressions.
        "mark": {"aria": False, "color": colours["accent"]},
        # Text is measured in the first of these, and the next two have the same widths.
        "font": "Liberation Sans, Arial, Helvetica, sans-serif",
        "range": {"ordinal": {"scheme": "viridis", "extent": _VIRIDIS[name]}},
        "view": {"stroke": None},
        "axis": text | lines | {"titlePadding": 8, "labelFlush": False, "labelOverlap": False},
        "legend": text
        | {
            "orient": "top",
            "offset": 8,
            "titlePadding": 8,
            "symbolOpacity": 1,
            "symbolLimit": 0,
            "gradientThickness": 10,
        },
        "title": {
            "anchor": "start",
            "color": ink,
            "fontSize": 15,
            "subtitleColor": quiet,
            "subtitleFontSize": 12,
        },
        "style": {"note": {"fontSize": 12, "fontWeight": "normal", "fill": quiet}},
    }
    return {
        "background": colours["paper"],
        "padding": PADDING,
        "params": [{"name": key, "value": value} for key, value in colours.items()],
        "config": config,
    }
