"""Every output format, and the choice among them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from ogive.charts.images import to_image
from ogive.charts.spec import to_vega_lite
from ogive.formats.csv_text import to_csv
from ogive.formats.json_text import to_json
from ogive.formats.options import FormatName, FormatOptions
from ogive.formats.records import to_records
from ogive.options import Options
from ogive.problems import RequestError


class Format(NamedTuple):
    media_type: str
    render: Callable[[Any, Any], bytes]
    """Takes the answer and the operation that made it."""
    schema: dict[str, Any]
    seconds: float = 0.0
    """What rendering costs however small the answer."""


def _object(description: str) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": True, "description": description}


FORMATS: dict[FormatName, Format] = {
    "json": Format("application/json", lambda answer, _: to_json(answer), {}),
    "records": Format(
        "application/vnd.ogive.records+json",
        lambda answer, _: to_records(answer),
        _object("The JSON answer, with each point set as an array of objects."),
    ),
    "csv": Format("text/csv; charset=utf-8", to_csv, {"type": "string"}),
    "vega-lite": Format(
        "application/vnd.vegalite.v6+json", to_vega_lite, _object("A Vega-Lite 6 specification.")
    ),
    "svg": Format("image/svg+xml", partial(to_image, "svg"), {"type": "string"}, 0.3),
    "png": Format(
        "image/png", partial(to_image, "png"), {"type": "string", "format": "binary"}, 0.5
    ),
}
_BY_MEDIA_TYPE = {each.media_type.partition(";")[0]: name for name, each in FORMATS.items()}
_BY_MEDIA_TYPE |= {"*/*": "json", "image/*": "png"}


def choose_format(options: Options, accept: str) -> Format:
    if not isinstance(options, FormatOptions):
        return FORMATS["json"]
    name = options.format or _preferred(accept)
    if options.table is not None and name != "csv":
        raise RequestError("invalid-option", "table chooses what CSV holds: add format=csv.")
    return FORMATS[name]


def _preferred(accept: str) -> FormatName:
    """The known media type of highest quality, the first among equals (RFC 9110, 12.5.1)."""
    best: FormatName = "json"
    best_quality = 0.0
    for offer in accept.lower().replace(" ", "").split(","):
        media_type, quality = offer.partition(";")[0], 1.0
        if ";q=" in offer:
            with suppress(ValueError):
                quality = float(offer.rpartition(";q=")[2])
        # A wildcard loses to any type that is named with the same quality.
        quality -= 1e-4 * media_type.endswith("*")
        name = _BY_MEDIA_TYPE.get(media_type)
        if name and quality > best_quality:
            best, best_quality = name, quality
    return best
