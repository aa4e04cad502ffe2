import platform
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from studio.models.c_libraries import keep_freed_memory, one_blas_thread, return_freed_memory


def test_the_callers_own_limit_comes_back_when_the_last_holder_leaves():
    blas = ThreadpoolController().select(threading_layer="pthreads")

    def threads():
        return {library["num_threads"] for library in blas.info()}

    with blas.limit(limits=2):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert 1 in threads() or not before
        assert threads() == before


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="is about glibc's heap")
def test_holes_between_kept_arrays_go_back_to_the_system():
    def resident_pages():
        return int(Path("/proc/self/statm").read_text().split()[1])

    keep_freed_memory()
    arrays = [np.ones(1 << 20, np.uint8) for _ in range(100)]
    del arrays[::2]
    before = resident_pages()
    return_freed_memory()
    assert resident_pages() < before - 500
