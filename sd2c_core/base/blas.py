"""Keep NumPy's BLAS on one thread while several threads of ours multiply matrices.

OpenBLAS has one pool for the whole process. When two threads call it at once, each spins while it
waits for that pool, and a fit of one second can take thirty.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from sd2c_core.base.forks import make_fork_safe_lock

_lock = make_fork_safe_lock()
_limit = ExitStack()
_holders = 0


@cache
def _find_libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def limit_blas_to_one_thread() -> Iterator[None]:
    """Hold the limit, which is the process's, until the last thread that asked for it has left."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_find_libraries().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
