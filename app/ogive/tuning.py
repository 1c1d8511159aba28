"""Settings of the whole process, made once before NumPy is imported."""

import os
import sys
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path


def tune() -> None:
    """Whatever the environment sets already is left as it is."""
    # Requests are the unit of parallelism. BLAS threads would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if _is_zen_4():  # NumPy's AVX-512 sort is five times slower there than its AVX2 sort.
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")
    if sys.version_info < (3, 12):
        # Until 3.12, all instances share a property's lock: a thread that sorts a large sample
        # would hold up the event loop as it sorts a small one.
        unlocked = nullcontext()
        cached_property.lock = property(lambda _: unlocked, lambda *_: None)  # type: ignore[attr-defined]


def _is_zen_4() -> bool:
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        words = " ".join(file.read(4096).split())
        return "AuthenticAMD cpu family : 25 " in words and " avx512f " in words
    return False
