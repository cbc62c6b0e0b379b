"""When garbage is collected, and when freed memory goes back to the system."""

import ctypes
import gc
import sys


def collect_garbage_seldom() -> None:
    """By default, a new process spends much of its start looking for garbage among its imports."""
    gc.set_threshold(100_000)


def release_freed_memory() -> None:
    """glibc keeps freed small blocks, for each thread apart, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
