"""What the child process that draws charts runs. It imports nothing else of the service."""

import re
import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from zlib import crc32

_MOST_PIXELS, _LONGEST_SIDE = 32e6, 32_000
_OTHER_SCRIPT = re.compile(r"[\u0530-\u1dff\u2e80-\U0010ffff]")
"""Beyond Latin, Greek, Cyrillic and symbols."""
_ID = re.compile(r'( id="|="url\(#)([^")]+)')
_SIZE = re.compile(
    r'width="(\d+)" height="(\d+)" viewBox="[^"]*">(<rect )width="[\d.]+" height="[\d.]+"'
)


def render(kind: str, spec: str, width: int | None, height: int | None) -> bytes | None:
    import vl_convert

    with suppress(ValueError):
        vega = vl_convert.vegalite_to_vega(spec)
        _describe_axes(vega)
        # With no allowed address, the renderer fetches nothing.
        svg = vl_convert.vega_to_svg(vega, allowed_base_urls=[])
        svg = _resized(_renumbered(svg), width, height)
        return svg.encode() if kind == "svg" else _png(svg)
    return None


def _png(svg: str) -> bytes:
    """vl-convert needs nothing installed, but garbles Indic scripts and labels that mix scripts."""
    import vl_convert

    across, down = map(int, _SIZE.findall(svg)[0][:2])
    scale = min(2, (_MOST_PIXELS / (across * down)) ** 0.5, _LONGEST_SIDE / down)
    if _OTHER_SCRIPT.search(svg) and (program := shutil.which("rsvg-convert")):
        command = [program, f"--zoom={scale}"]
        return subprocess.check_output(command, input=svg.encode(), timeout=60)
    return vl_convert.svg_to_png(svg, scale=scale, ppi=72)


def _describe_axes(group: dict[str, Any]) -> None:
    """Vega writes an axis' description into the SVG only from its encoding."""
    for axis in group.get("axes", ()):
        if "description" in axis:
            update = {"description": {"value": axis["description"]}}
            axis.setdefault("encode", {})["axis"] = {"update": update}
    for mark in group.get("marks", ()):
        _describe_axes(mark)


def _renumbered(svg: str) -> str:
    """Replaces Vega's ids, which count up from one chart to the next.

    The new ids depend only on the chart, and differ between charts so that a page can hold several.
    """

    def in_tags(change: Callable[[re.Match[str]], str]) -> str:
        return re.sub(r"<[^>]+>", lambda tag: _ID.sub(change, tag[0]), svg)

    prefix = f"c{crc32(in_tags(lambda found: found[1]).encode()):x}-"
    numbers: dict[str, int] = {}
    return in_tags(lambda found: f"{found[1]}{prefix}{numbers.setdefault(found[2], len(numbers))}")


def _resized(svg: str, width: int | None, height: int | None) -> str:
    """To the size asked for, which a grid only nearly has: by padding it, or by shrinking it."""

    def resize(found: re.Match[str]) -> str:
        drawn = int(found[1]), int(found[2])
        shrink = max(1, drawn[0] / (width or drawn[0]), drawn[1] / (height or drawn[1]))
        size = width or round(drawn[0] / shrink), height or round(drawn[1] / shrink)
        across, down = (f"{side * shrink:g}" for side in size)
        return (
            f'width="{size[0]}" height="{size[1]}" viewBox="0 0 {across} {down}">'
            f'{found[3]}width="{across}" height="{down}"'
        )

    return _SIZE.sub(resize, svg, count=1)
