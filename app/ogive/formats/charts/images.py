"""SVG and PNG, drawn by a child process, as vl-convert holds the interpreter while it works."""

import atexit
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Lock, Timer
from typing import Any

from ogive.formats.charts.spec import to_vega_lite
from ogive.problems import RequestError
from ogive.settings import settings


class _Painter:
    """Started on first use and then kept, as its start costs more than most charts."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)

    def paint(self, kind: str, spec: bytes) -> bytes:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._stop()
                command = [sys.executable, "-P", str(Path(__file__).with_name("painter.py"))]
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
            process = self._process
            assert process.stdin is not None
            assert process.stdout is not None
            deadline = Timer(settings.max_chart_seconds, process.kill)
            deadline.start()
            try:
                pickle.dump((kind, spec), process.stdin)
                process.stdin.flush()
                picture: bytes | None = pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                self._stop()
                raise RequestError(
                    "limit-exceeded",
                    f"The chart was not drawn within {settings.max_chart_seconds:g} s "
                    "(OGIVE_MAX_CHART_SECONDS). Ask for fewer groups or a lower max_points.",
                ) from None
            finally:
                deadline.cancel()
        if picture is None:
            raise RequestError(
                "invalid-value", "These values cannot be drawn. Ask for format=json."
            )
        return picture

    def _stop(self) -> None:
        if self._process is not None:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None


_painter = _Painter()


def to_svg(answer: Any, operation: Any) -> bytes:
    return _painter.paint("svg", to_vega_lite(answer, operation))


def to_png(answer: Any, operation: Any) -> bytes:
    return _painter.paint("png", to_vega_lite(answer, operation))
