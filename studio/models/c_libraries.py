"""Keeping the C libraries from slowing the networks down, and from hoarding memory."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController


def keep_freed_memory() -> None:
    """Stop glibc from giving a block's temporaries back to the system and faulting them in again for the next.

    That would take a fifth of the networks' time. It keeps twice the largest mapping that was freed, up to 32 MB.
    """
    np.empty(31 << 20, np.uint8)


def return_freed_memory() -> None:
    """Small results that are kept between large temporaries leave holes that glibc cannot reuse: 3 MB a minute."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


_lock, _limit, _holders = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """After even a small product in NumPy, OpenBLAS's threads spin for long on the cores that torch needs next.

    The limit is the whole process's, so it is lifted when the last thread that needs it leaves.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_openblas().limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


@cache
def _openblas() -> ThreadpoolController:
    """Those with threads of their own. One that uses OpenMP shares torch's, and a limit on it would hold torch too."""
    return ThreadpoolController().select(threading_layer="pthreads")
