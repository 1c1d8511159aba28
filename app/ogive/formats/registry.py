"""Every output format, and the choice among them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ogive.formats.json_text import to_json
from ogive.formats.options import FormatOptions
from ogive.options import Options


class Format(NamedTuple):
    media_type: str
    render: Callable[[Any, Any], bytes]
    """Takes the answer and the operation that made it."""
    schema: dict[str, Any]
    seconds: float = 0.0
    """What rendering costs however small the answer."""


FORMATS = {"json": Format("application/json", lambda answer, _: to_json(answer), {})}


def choose_format(options: Options, accept: str) -> Format:
    return FORMATS[(options.format if isinstance(options, FormatOptions) else None) or "json"]
