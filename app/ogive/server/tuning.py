"""Settings of the whole process, made once before NumPy is imported."""

import ctypes
import os
import platform
import sys
import time
from contextlib import suppress
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From glibc's malloc.h.
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def restart_with_huge_pages() -> None:
    """Faulting in a large body 4 kB at a time costs more than receiving it.

    glibc reads this setting only as a process starts. Any tunables of the operator's stand.
    """
    if _glibc and "GLIBC_TUNABLES" not in os.environ:
        environment = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def tune() -> None:
    if _glibc:
        # Keep some freed memory for the next request: faulting its pages in anew can cost a third
        # of a large one. With one arena, threads share that memory and do not each hoard it.
        _glibc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        _glibc.mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)
        _glibc.mallopt(_M_ARENA_MAX, 1)
    # The same for Polars' allocator, which would give its pages back after half a second.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:3000")
    # Requests are the unit of parallelism. BLAS threads would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if _is_zen_4():  # NumPy's AVX-512 sort is five times slower there than its AVX2 sort.
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")


def return_freed_memory() -> None:
    """Once a minute, so that one huge request does not leave the process large for ever."""
    while _glibc:
        time.sleep(60)
        _glibc.malloc_trim(0)


def _is_zen_4() -> bool:
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        words = " ".join(file.read(4096).split())
        return "AuthenticAMD cpu family : 25 " in words and " avx512f " in words
    return False
