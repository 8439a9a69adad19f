"""Keep SD2C working in a forked process, such as a worker of a `multiprocessing.Pool` on Linux.

A child gets its parent's memory but none of its other threads. It would wait for ever for a pool
of those threads, or for a lock that one of them held.
"""

import os
import sys
from collections.abc import Callable
from threading import RLock

_CAN_FORK = hasattr(os, "register_at_fork")


def call_in_forked_child(action: Callable[[], object]) -> None:
    """Have `action` called at the start of every process that is forked from this one."""
    if _CAN_FORK:
        os.register_at_fork(after_in_child=action)


def make_fork_safe_lock() -> RLock:
    """Return a lock for a module to keep, which is free in a forked child.

    A fork waits for the lock, so that what it guards is not copied in the middle of a change.
    """
    lock = RLock()
    if _CAN_FORK:
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock


def _avoid_native_thread_pools() -> None:
    """Keep torch (OpenMP) and the tokenizers (Rayon) off their pools, which cannot be restarted."""
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    # Torch may be absent, or still being imported by another of the parent's threads.
    if set_num_threads := getattr(sys.modules.get("torch"), "set_num_threads", None):
        set_num_threads(1)


call_in_forked_child(_avoid_native_thread_pools)
