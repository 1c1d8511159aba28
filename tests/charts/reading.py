"""What a chart shows, read from its SVG or its specification."""

import re
from xml.etree import ElementTree

from tests.service import post


def svg(name, data=None, **options):
    response = post(name, data, format="svg", **options)
    assert response.headers["content-type"] == "image/svg+xml", response.text
    return ElementTree.fromstring(response.content)


def drawn_text(name, data=None, **options):
    picture = svg(name, data, **options)
    assert not any(element.tag.endswith("script") for element in picture.iter())
    return [text for text in picture.itertext() if text.strip()]


def texts(picture, role, within=""):
    """The text of each mark with this role, inside the axis or legend whose label so starts."""
    parents = [each for each in picture.iter() if each.get("aria-label", "").startswith(within)]
    return [
        " ".join(text.itertext())
        for group in (parents[0] if within else picture).iter()
        if f"role-{role}" in group.get("class", "").split()
        for text in group
        if text.get("opacity") != "0"
    ]


def axis(picture, side="Horizontal"):
    """The kind and the ends of the first axis on that side that holds a column."""
    labels = (each.get("aria-label", "") for each in picture.iter())
    found = (re.match(rf"{side} axis, (\w+).*?, from (\S+) to (\S+):", each) for each in labels)
    kind, low, high = next(filter(None, found)).groups()
    return kind, float(low), float(high)


def panels(name, data=None, **options):
    """Every layered view of the specification."""
    response = post(name, data, format="vega-lite", **options)
    assert response.status_code == 200, response.text
    return list(_panels(response.json()))


def _panels(spec):
    if "layer" in spec:
        yield spec
    for part in spec.get("concat", []) + spec.get("vconcat", []):
        yield from _panels(part)


def marks(panel, kind):
    """The rows of the panel's layers with this mark."""
    layers = [each for each in panel["layer"] if each["mark"]["type"] == kind]
    return [row for each in layers for row in each["data"]["values"]]
