"""The child process that draws charts. It ends when the service closes its input."""

import pickle
import signal
import sys
from contextlib import suppress

import vl_convert


def _paint(kind: str, spec: str) -> bytes | None:
    # With no allowed address, the renderer fetches nothing.
    with suppress(ValueError):
        if kind == "svg":
            return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()
        return vl_convert.vegalite_to_png(spec, scale=2, ppi=72, allowed_base_urls=[])
    return None


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C lets a request in progress finish.
    with suppress(EOFError, BrokenPipeError):
        while True:
            kind, spec = pickle.load(sys.stdin.buffer)
            pickle.dump(_paint(kind, spec.decode()), sys.stdout.buffer)
            sys.stdout.buffer.flush()
