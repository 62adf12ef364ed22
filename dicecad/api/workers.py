"""Running independent tasks in worker processes, so that a crash costs only its own task.

Each worker has a pipe of its own. The standard pools share one, and wait for ever if a worker is killed
part of the way through sending a large result.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_WORKERS = 61  # Windows can wait on no more


def in_workers(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int
) -> Iterator[tuple[int, Result | None]]:
    """Each task's index and result, as they finish. The result is None if its worker died on two tries."""
    # Spawned on every system: a fork would inherit the locks of whatever threads are running.
    context = multiprocessing.get_context("spawn")
    waiting, tried = deque(range(len(tasks))), set()
    busy: dict[Any, int] = {}  # each working pipe's task
    workers = []

    def assign(pipe: Any) -> None:
        busy[pipe] = waiting.popleft()
        with suppress(OSError):  # a dead worker is noticed when its answer is due
            pipe.send(tasks[busy[pipe]])

    try:
        while waiting or busy:
            while waiting and len(busy) < min(jobs, _MOST_WORKERS):
                ours, theirs = context.Pipe()
                with _interrupts_held(), theirs:
                    worker = context.Process(target=_serve, args=(work, theirs), daemon=True)
                    worker.start()
                    workers.append(worker)
                assign(ours)
            pipe: Any = wait(list(busy))[0]
            index = busy.pop(pipe)
            try:
                result = pipe.recv()
            except (EOFError, OSError):
                if index in tried:
                    yield index, None
                else:
                    tried.add(index)
                    waiting.appendleft(index)
                continue
            if waiting:
                assign(pipe)
            yield index, result
    finally:
        for worker in workers:
            worker.kill()  # they write no files, so there is nothing for them to finish
            worker.join()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers that start in here inherit a deafness to Ctrl-C, which would otherwise break their imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it later would undo the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(work: Callable[[Any], Any], pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    threading.Thread(target=follow_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(work(pipe.recv()))


def follow_parent() -> None:
    """End this process when its parent ends. Run it in a thread."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
