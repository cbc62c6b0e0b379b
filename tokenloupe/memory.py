"""When garbage is collected, how much numpy reserves, and when freed memory goes back to the system."""

import ctypes
import gc
import os
import sys

# One for each library of linear algebra that numpy may be built with.
_THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def cap_numpy_threads() -> None:
    """Call before numpy is imported, and only in a process of our own. The user's own setting stands.

    OpenBLAS reserves about 40 MB for each core that it sees, and a Space sees all those of its host.
    """
    if os.environ.get("OMP_NUM_THREADS"):  # The variables above would take precedence over it.
        return
    for variable in _THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")


def collect_garbage_seldom() -> None:
    """By default, a new process spends much of its start looking for garbage among its imports."""
    gc.set_threshold(100_000)


def release_freed_memory() -> None:
    """glibc keeps freed small blocks, for each thread apart, unless it is asked."""
    # Python's cache of methods keeps names that were made among many short-lived objects, and each pins a megabyte.
    if clear_caches := getattr(sys, "_clear_internal_caches", None) or getattr(sys, "_clear_type_cache", None):
        clear_caches()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
