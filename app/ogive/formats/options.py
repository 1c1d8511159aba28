"""The options that choose the form of the answer."""

from typing import Literal

from ogive.options import Options


class FormatOptions(Options):
    format: Literal["json"] | None = None
    """The form of the answer. Default: as the Accept header asks, or else `json`."""
