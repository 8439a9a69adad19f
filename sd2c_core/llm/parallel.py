"""Make several requests to a language model at once, in a way that can be cancelled."""

import threading
from collections.abc import Callable, Iterator, Sequence
from multiprocessing import TimeoutError as StillRunning
from multiprocessing.pool import ThreadPool
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
N_PARALLEL_REQUESTS = 4
_POLL_SECONDS = 0.5


def run_in_parallel(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    on_wait: Callable[[], None],
    should_stop: Callable[[], bool] = lambda: False,
) -> Iterator[Result]:
    """Yield the results as they come, and call `on_wait` now and then, which may raise to cancel.

    Once a task has failed or `should_stop` says so, no other starts, but those under way are waited
    for, since they are paid for. After a cancel they finish in the background. The pool's threads
    are daemons, unlike an executor's, so a server that hangs cannot keep the program from ending.
    """
    errors: list[Exception] = []
    is_stopped = threading.Event()

    def attempt(task: Task) -> list[Result]:
        try:
            return [] if is_stopped.is_set() or should_stop() else [work(task)]
        except Exception as error:
            is_stopped.set()
            errors.append(error)
            return []

    with ThreadPool(N_PARALLEL_REQUESTS) as pool:
        outcomes, n_left = pool.imap_unordered(attempt, tasks), len(tasks)
        try:
            while n_left:
                try:
                    results = outcomes.next(_POLL_SECONDS)
                except StillRunning:
                    on_wait()
                else:
                    n_left -= 1
                    yield from results
        finally:
            is_stopped.set()
    if errors:
        raise errors[0]
