from threadpoolctl import threadpool_info, threadpool_limits

from sd2c_core.base.blas import limit_blas_to_one_thread


def count_blas_threads():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_the_limit_lasts_until_its_last_holder_leaves_in_any_order():
    first, second = limit_blas_to_one_thread(), limit_blas_to_one_thread()
    with threadpool_limits(2, user_api="blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert count_blas_threads() == 1
        second.__exit__(None, None, None)
        assert count_blas_threads() == 2
