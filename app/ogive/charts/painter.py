"""What the child process that draws charts runs. It imports nothing else of the service."""

from contextlib import suppress


def paint(kind: str, spec: str) -> bytes | None:
    import vl_convert

    # With no allowed address, the renderer fetches nothing.
    with suppress(ValueError):
        if kind == "svg":
            return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()
        return vl_convert.vegalite_to_png(spec, scale=2, ppi=72, allowed_base_urls=[])
    return None
