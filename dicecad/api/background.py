"""Long work in a process of its own, so that it can be stopped at once and never holds up its caller."""

import asyncio
import gc
import multiprocessing
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

from dicecad.api.workers import follow_parent
from dicecad.errors import CheckError, DiceError

Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # how many are done, and of how many

_GRACE_S = 1.5  # for a call that is no longer wanted: about what a new process takes to start and warm up


class Background:
    """Runs one call at a time. Cancelling the task that awaits a call ends the work."""

    def __init__(self, *modules: str) -> None:
        self._modules = modules  # imported while it waits for its first call
        self._turn = asyncio.Lock()
        self._process: Any = None
        self._pipe: Any = None

    def start(self) -> None:
        if self._process is None or not self._process.is_alive():
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=_serve, args=(theirs, self._modules), daemon=True)
            self._process.start()
            theirs.close()

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._process = None

    async def run(
        self, function: Callable[..., Result], *arguments: Any, on_progress: Progress | None = None
    ) -> Result:
        """The function must be importable. With `on_progress`, it is given a keyword of that name."""
        async with self._turn:
            self.start()
            call = function, arguments, on_progress is not None
            answer = asyncio.ensure_future(_exchange(self._pipe, call, on_progress))
            try:
                result = await asyncio.shield(answer)
            except asyncio.CancelledError:
                try:
                    await asyncio.wait([answer], timeout=_GRACE_S)
                finally:
                    if not answer.done():
                        self.stop()
                raise
            if result is _DIED:
                self.stop()
                raise CheckError("the work stopped unexpectedly.", "It may have run out of memory.")
        if isinstance(result, DiceError):
            raise result
        return result  # type: ignore[no-any-return]


_DIED = object()


async def _exchange(pipe: Any, call: object, on_progress: Progress | None) -> Any:
    with suppress(EOFError, OSError):
        await asyncio.to_thread(pipe.send, call)
        while True:
            finished, value = await asyncio.to_thread(pipe.recv)
            if finished:
                return value
            if on_progress:
                on_progress(*value)
    return _DIED


def _serve(pipe: Any, modules: tuple[str, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    threading.Thread(target=follow_parent, daemon=True).start()
    for module in modules:
        import_module(module)
    gc.freeze()  # or else a call would now and then wait while every module is searched for garbage
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments, reports = pipe.recv()
            keywords = {"on_progress": lambda *counts: pipe.send((False, counts))} if reports else {}
            try:
                result = function(*arguments, **keywords)
            except DiceError as error:
                result = error
            except Exception as error:
                what = f"that failed unexpectedly: {type(error).__name__}: {error}."
                result = CheckError(what, "Please report the layout as a fault in dicecad.")
            pipe.send((True, result))
