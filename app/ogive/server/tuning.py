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
    """Huge pages take about 20% off a body of six million values, by sparing page faults.

    glibc reads this setting only as a process starts. Any tunables of the operator's stand.
    """
    if _glibc and "GLIBC_TUNABLES" not in os.environ:
        environment = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def tune() -> None:
    # The event loop waits this long for a busy thread after each system call. Against Python's own
    # 5 ms, it takes about a quarter off the slowest health check beside long Python loops.
    sys.setswitchinterval(0.001)
    if _glibc:
        # Threads then share freed memory: the peak under load falls by 35%.
        _glibc.mallopt(_M_ARENA_MAX, 1)
        # Freed memory is kept for the next request, which spares it the page faults. With the same
        # setting for Polars' allocator, that takes 15 to 20% off a body of a million values.
        _glibc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        _glibc.mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:3000")
    os.environ.setdefault("POLARS_THP", "1")  # Huge pages take 10% off the profile of a large CSV.
    # Idle BLAS threads spin against other work: on a busy machine they double a regression's time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if _is_zen_4():  # NumPy's AVX-512 sort is five times slower there than its AVX2 sort.
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")


def return_freed_memory() -> None:
    """Once a minute. It halves what the process holds after a burst of large requests."""
    while _glibc:
        time.sleep(60)
        _glibc.malloc_trim(0)


def _is_zen_4() -> bool:
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        words = " ".join(file.read(4096).split())
        return "AuthenticAMD cpu family : 25 " in words and " avx512f " in words
    return False
