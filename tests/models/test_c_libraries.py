from threadpoolctl import ThreadpoolController

from studio.models.c_libraries import one_blas_thread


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
