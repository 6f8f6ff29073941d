"""How much of the host's memory a run holds on to."""

import ctypes
import gc
import os
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
KERNELS_KEPT = 256


def bound_kernel_caches() -> None:
    """oneDNN and torch each keep 1,024 kernels, one for each shape met. They read these limits at their first use."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(KERNELS_KEPT))


def keep_freed() -> None:
    """Stop glibc from returning each large tensor to the system: mapping it again costs a third of a CPU step."""
    if _GLIBC:
        trim_threshold, mmap_max = -1, -4
        _GLIBC.mallopt(mmap_max, 0)
        _GLIBC.mallopt(trim_threshold, -1)


def release_freed() -> None:
    """Between the stages of a run."""
    gc.collect()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
