"""Building designs into a folder of files."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dicecad.api.one_die import EncodedDie, Options, make
from dicecad.api.one_set import SetWriter
from dicecad.api.results import Build
from dicecad.errors import CheckError, DiceError
from dicecad.layout.design import Design, Die

_FACES_WORTH_WORKERS = 400  # on fewer, workers save little more time than they take to start


def write_sets(
    designs: list[Design],
    incomplete: set[str],
    folder: Path,
    options: Options,
    jobs: int | None,
    on_progress: Callable[[int, int], None] | None,
) -> Build:
    """A die that fails is reported, and the others go on. Sets that are `incomplete` get no plates or kit."""
    tasks = [
        (die, replace(options, box=design.box is not None, mould=design.mould is not None))
        for design in designs
        for die in design.dice
    ]
    build = Build()
    with closing(_made(tasks, options.sliced, jobs)) as results:
        ordered = _in_order(results, len(tasks), on_progress)
        for design in designs:
            writer = SetWriter(design, folder, options)
            for die, made in zip(design.dice, islice(ordered, len(design.dice)), strict=True):
                writer.add(die, made or _lost(die))
            build += writer.finish(design.name in incomplete)
    return build


def _made(
    tasks: list[tuple[Die, Options]], sliced: bool, jobs: int | None
) -> Generator[tuple[int, EncodedDie | DiceError | None], None, None]:
    if jobs is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        faces = sum(len(die.faces) for die, _ in tasks)
        jobs = cores if sliced or faces > _FACES_WORTH_WORKERS else 1
    if min(jobs, len(tasks)) < 2:
        yield from enumerate(map(_make, tasks))
    else:
        from dicecad.api.workers import in_workers

        yield from in_workers(_make, tasks, min(jobs, len(tasks)))


def _make(task: tuple[Die, Options]) -> EncodedDie | DiceError:
    return make(*task)


def _in_order(
    results: Iterator[tuple[int, EncodedDie | DiceError | None]],
    total: int,
    on_progress: Callable[[int, int], None] | None,
) -> Iterator[EncodedDie | DiceError | None]:
    """Extruders are numbered as their colours come, which must not depend on which worker is quickest."""
    early, due = {}, 0
    for done, (index, made) in enumerate(results, 1):
        early[index] = made
        if on_progress:
            on_progress(done, total)
        while due in early:
            yield early.pop(due)
            due += 1


def _lost(die: Die) -> DiceError:
    remedy = "It may have run out of memory: raise tolerance, or lower --jobs."
    return CheckError("the process that was building it died, twice.", remedy, die.where())
