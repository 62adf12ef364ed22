"""Running independent tasks in worker processes, so that a crash costs only its own task."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

Task, Result = TypeVar("Task"), TypeVar("Result")

_MOST_WORKERS = 61  # Windows can wait on no more


def in_workers(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int
) -> Iterator[tuple[int, Result | None]]:
    """Each task's index and result, as they finish. The result is None if the task kills its worker.

    When a worker dies, the tasks then under way are each tried once more, alone.
    """
    waiting = deque(range(len(tasks)))
    while waiting:
        suspects: list[int] = []
        yield from _until_a_death(work, tasks, waiting, jobs, suspects)
        for index in suspects:
            guilty: list[int] = []
            yield from _until_a_death(work, tasks, deque([index]), 1, guilty)
            yield from ((index, None) for index in guilty)


def _until_a_death(
    work: Callable[[Task], Result], tasks: Sequence[Task], waiting: deque[int], jobs: int, lost: list[int]
) -> Iterator[tuple[int, Result]]:
    # Spawned on every system: a fork would inherit the locks of whatever threads are running.
    pool = ProcessPoolExecutor(min(jobs, _MOST_WORKERS), multiprocessing.get_context("spawn"), _settle_in)
    running: dict[Future[Result], int] = {}
    others = set(multiprocessing.active_children())
    try:
        while waiting or running:
            with _interrupts_held():
                while waiting and len(running) < 2 * jobs:  # enough to keep them busy, in bounded memory
                    running[pool.submit(work, tasks[waiting[0]])] = waiting[0]
                    waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                result = future.result()
                yield running.pop(future), result
    except BrokenProcessPool:
        lost += running.values()
    finally:
        if running:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers that start in here inherit a deafness to Ctrl-C, which would otherwise break their imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _settle_in() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
