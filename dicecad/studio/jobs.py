"""The work under way, the problems that it met, and the pages that are told of both."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

from dicecad.errors import DiceError, Problem

# What a page may have to draw again. After "layout", its controls no longer show the document.
Topic = Literal["layout", "dice", "die", "status", "odds", "bias", "files"]
Listener = Callable[[Topic], None]

_UNASKED = ("build", "odds", "weights", "inspect", "bias")  # jobs that follow from the layout alone
LASTING = ("build", "odds", "weights")  # their problems stay on show until they have been looked for again


@dataclass
class Job:
    title: str
    task: "asyncio.Task[None]" = field(init=False)
    done: float | None = None  # the share, where that is known


class Jobs:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        self.stopped = False  # work was cancelled, so what is shown may be out of date
        self.listeners: list[Listener] = []
        self._problems: dict[str, list[Problem]] = {}  # by the job that met them
        self._blame: dict[str, str] = {}  # the control whose use brought each on
        self._last_control = ""

    def tell(self, *topics: Topic) -> None:
        for listener in list(self.listeners):
            for topic in topics:
                listener(topic)

    @property
    def problems(self) -> list[tuple[Problem, str]]:
        """Each with the control that caused it, if any did."""
        found = dict.fromkeys(problem for met in self._problems.values() for problem in met)
        return [(problem, self._blame.get(problem.what, "")) for problem in found]

    def complain(self, source: str, problems: tuple[Problem, ...], control: str | None = None) -> None:
        self._problems[source] = list(problems)
        for problem in problems:
            if control is not None or problem.what not in self._blame:
                self._blame[problem.what] = self._last_control if control is None else control
        self._blame = {problem.what: control for problem, control in self.problems}
        self.tell("status")

    def start(self, name: str, title: str, work: Callable[[Job], Awaitable[None]]) -> None:
        """Run a job, in place of any other of that name."""
        job = Job(title)

        async def run() -> None:
            try:
                await work(job)
            except DiceError as error:
                self.complain(name, error.problems, None if name in _UNASKED else name)
            finally:
                if self.jobs.get(name) is job:
                    del self.jobs[name]
                    self.tell("status")

        if earlier := self.jobs.get(name):
            earlier.task.cancel()
        if name not in LASTING:
            self._problems.pop(name, None)
        job.task, self.jobs[name] = asyncio.ensure_future(run()), job
        self.tell("status")

    def cancel(self, *names: str) -> None:
        for name in self.jobs.keys() & names:
            self.jobs.pop(name).task.cancel()

    def stop(self) -> None:
        """Cancel everything, at the user's wish."""
        self.stopped = any(name in _UNASKED for name in self.jobs)
        self.cancel(*self.jobs)
        self.tell("status")
