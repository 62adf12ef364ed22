"""What the studio knows, kept up to date as the layout changes. Every open page shows the same session."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Literal

from dicecad.api import downloads, samples
from dicecad.api.background import Background
from dicecad.api.bias import Bias
from dicecad.api.document import Document, LayoutText
from dicecad.api.edits import die_names
from dicecad.api.odds import Odds, exact_odds, require
from dicecad.api.preview import DiePreview, preview, quick_bias, too_fine
from dicecad.api.render import require_viewable
from dicecad.errors import DiceError, Problem
from dicecad.studio.jobs import LASTING, Job, Jobs, Listener

if TYPE_CHECKING:
    from dicecad.layout.design import Design
    from dicecad.printing.options import Printer

_LOOK_S = 0.1  # between looks at the files
_PAUSE_S = 0.4  # after a model is made, so that checks of it do not slow its way to the page
_SAMPLES = {"set": samples.set_sample, "shape": samples.shape_sample, "icon": samples.icon_sample}


@dataclass(eq=False)
class Shown:
    """A die of the layout, as it last could be made."""

    name: str
    preview: DiePreview | None = None
    source: object = None  # what that was made from
    problems: tuple[Problem, ...] = ()  # why it could not be made since
    token: str = ""  # names its mesh
    findings: list[tuple[Problem, tuple[int, ...]]] | None = None
    bias: Bias | None = None

    def show(self, made: DiePreview, source: object) -> None:
        self.preview, self.source, self.token = made, source, token_hex(8)
        self.findings, self.bias, self.problems = None, None, ()


class Session(Jobs):
    def __init__(self, folder: Path, output: Path | None) -> None:
        super().__init__()
        self.folder, self.output = folder, output
        self.document: Document | None = None
        self.design: Design | None = None  # only while the layout is whole and sound
        self.dice: list[Shown] = []
        self.focus = 0  # the die that is built first, and thrown
        self.printer: Printer = "filament"
        self.odds: Odds | None = None
        self.downloads: dict[str, downloads.Downloads] = {}
        self.fonts: list[str] = []  # that may be shown as samples
        self._samples: dict[tuple[str, str], str] = {}
        self._stamps: dict[str, object] = {}
        self._file_changes = 0  # to the drawings, fonts and meshes in use
        self._thrown: DiePreview | None = None
        self._solutions: dict[object, DiePreview | DiceError] = {}  # of weighted dice, by their `source`
        self._solving: object = None  # the source that the job "weights" works on
        self._models = Background("dicecad.api.preview")
        self._throws = Background()
        self.others = Background()

    def begin(self, document: Document | None) -> None:
        self._models.start()
        self._watcher = asyncio.ensure_future(self._watch())
        if document:
            self.open(document)

    def end(self) -> None:
        for task in (self._watcher, *(job.task for job in self.jobs.values())):
            task.cancel()
        for lane in (self._models, self._throws, self.others):
            lane.stop()

    def open(self, document: Document) -> None:
        self.cancel("weights")
        self.document, self.dice, self.focus, self.odds = document, [], 0, None
        self._problems, self._solutions = {}, {}
        self.changed()

    @property
    def problems(self) -> list[tuple[Problem, str]]:
        of_draft = self.document.draft_problems if self.document else ()
        return [*super().problems, *((problem, "") for problem in of_draft)]

    def edit(
        self, change: Callable[[LayoutText], LayoutText], control: str, typist: Listener | None = None
    ) -> bool:
        """Change the layout through a control, if that can be done. The typist's controls are left alone."""
        assert self.document
        try:
            self.document.change(change(self.document.layout), control if typist else None)
        except DiceError as error:
            self.complain("edit", error.problems, control)
            return False
        self.changed(control, [typist] if typist else ())
        return True

    def changed(self, control: str = "", up_to_date: Sequence[Listener] = ()) -> None:
        """Call after any change to the document, with the pages whose controls already show it."""
        assert self.document
        self._last_control, self.design, self.downloads = control, None, {}
        before, self._stamps = self._stamps, self.document.stamps()
        self._file_changes += any(before.get(file, stamp) != stamp for file, stamp in self._stamps.items())
        self._problems = {source: met for source, met in self._problems.items() if source in LASTING}
        self.cancel(*self.jobs.keys() - {"weights"})  # which goes on unless its own die has changed
        with suppress(DiceError):
            self._list_dice(die_names(self.document.layout))
        self.stopped = False
        self.start("build", "Building", self._build)
        for listener in list(self.listeners):
            listener("files" if listener in up_to_date else "layout")

    def resume(self) -> None:
        self.changed(up_to_date=self.listeners)

    def choose(self, index: int) -> None:
        """Put this die in focus."""
        self.focus = max(0, min(index, len(self.dice) - 1))
        self.inspect()
        self.tell("die")

    def _list_dice(self, names: list[str]) -> None:
        """A die keeps its model when it moves, and also when it stays and takes a new name."""
        by_name = {one.name: one for one in self.dice}
        renamed = {n: one for n, one in enumerate(self.dice) if one.name not in names}
        self.dice = [
            replace(by_name.get(name) or renamed.get(index) or Shown(name), name=name)
            for index, name in enumerate(names)
        ]
        self.focus = max(0, min(self.focus, len(names) - 1))

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_S)
            try:
                self._look()
            except Exception:  # a page that fails to draw one text must still be given the next
                logging.getLogger(__name__).exception("The studio could not show a change to the layout.")

    def _look(self) -> None:
        if document := self.document:
            if document.follow_file():
                self.tell("status") if document.theirs else self.changed()
            elif document.stamps() != self._stamps:
                self.resume()

    async def _build(self, job: Job) -> None:
        assert self.document
        read = await asyncio.to_thread(self.document.read)
        if read.design:
            require_viewable(read.design)
        dice = {die.name: die for die in (read.design.dice if read.design else ())}
        waiting = []
        for shown in self.dice:
            if shown.name in dice and shown.source != (dice[shown.name], self._file_changes):
                waiting.append(shown)
            else:
                shown.problems = ()

        def problems() -> tuple[Problem, ...]:
            return (*read.problems, *(problem for shown in self.dice for problem in shown.problems))

        while waiting:
            shown = self.dice[self.focus] if self.dice[self.focus] in waiting else waiting[0]
            job.title, job.done = f"Building {shown.name}", 1 - len(waiting) / len(self.dice)
            self.complain("build", problems())
            waiting.remove(shown)
            try:
                made = await self._models.run(preview, dice[shown.name])
                shown.show(made, (dice[shown.name], self._file_changes))
            except DiceError as error:
                shown.problems = error.problems
            if waiting:
                self.tell("dice")
        self.design = None if problems() else read.design
        del self.jobs["build"]
        if self.design:
            self.start("odds", "Working out the odds", self._count)
        self._solve_weights()
        self.inspect()
        self.complain("build", problems())
        self.tell("dice", "files")

    async def _count(self, job: Job) -> None:
        design = self.design
        assert design
        await asyncio.sleep(_PAUSE_S)
        try:
            self.odds = await self.others.run(exact_odds, design)
        except DiceError:
            self.odds = None  # they are those of an earlier layout
            self.tell("odds")
            raise
        self.tell("odds")
        require(design, self.odds.proofs)
        self.complain("odds", ())

    def _solve_weights(self) -> None:
        """Show the solutions that are known, and start on the next die that has none."""
        missed: list[Problem] = []
        waiting: dict[object, DiePreview] = {}
        for shown in self.dice:
            if shown.preview and shown.preview.awaits_weights and not shown.problems:
                match self._solutions.get(shown.source):
                    case DiePreview() as solved:
                        shown.show(solved, shown.source)
                    case DiceError() as error:
                        missed += error.problems
                    case None:
                        waiting[shown.source] = shown.preview
        self.complain("weights", tuple(missed), "weights")
        if self._solving not in waiting:
            self.cancel("weights")
        if "weights" in self.jobs or not (waiting and self.design):
            return
        source, unsolved = next(iter(waiting.items()))

        async def work(job: Job) -> None:
            try:
                self._solutions[source] = await self._throws.run(preview, unsolved.request, True)
            except DiceError as error:
                self._solutions[source] = error
            del self.jobs["weights"]
            if "build" not in self.jobs:  # or else that does this when it ends
                self._solve_weights()
                self.inspect()
                self.tell("dice", "status")

        self._solving = source
        self.start("weights", f"Solving the weights of {unsolved.request.name} by simulated throws", work)

    def inspect(self, printer: "Printer | None" = None) -> None:
        """Find what is too fine to print on the die in focus."""
        if printer and printer != self.printer:
            self.printer, self.downloads = printer, {}
            self.cancel("bias", "files", "report")
            for one in self.dice:
                one.findings = one.bias = None
            self.tell("dice", "files")
        shown = self.dice[self.focus] if self.dice else None
        made = shown.preview if shown else None

        async def work(job: Job) -> None:
            """Not in the process that makes the models, where the next keystroke would wait for it."""
            assert shown and made
            await asyncio.sleep(_PAUSE_S)
            found = await self.others.run(too_fine, made.solved, self.printer)
            if shown.preview is made:
                shown.findings = found
                self.tell("dice")

        if shown and made and shown.findings is None and "build" not in self.jobs:
            self.start("inspect", "Checking how it will print", work)

    def throw(self) -> None:
        """Find the chances of the die in focus, unless they are known or its shape is not yet."""
        shown = self.dice[self.focus]
        made = shown.preview

        async def work(job: Job) -> None:
            assert made
            found = await self._throws.run(quick_bias, made.solved, self.printer)
            if shown.preview is made:
                shown.bias = found
                self.tell("bias")

        under_way = made is self._thrown and "bias" in self.jobs
        if made and not (shown.bias or made.awaits_weights or under_way or "build" in self.jobs):
            self._thrown = made
            self.start("bias", f"Throwing {shown.name}", work)

    def make(self, kind: Literal["files", "report", "handout"], options: Mapping[str, Any]) -> None:
        async def work(job: Job) -> None:
            def advance(done: int, total: int) -> None:
                job.done = done / (total + 1)  # the plates, the kit and the pictures follow
                self.tell("status")

            design = self.design
            assert design
            if kind == "files":
                made = await self._throws.run(downloads.built, design, options, on_progress=advance)
            else:
                made = await self._throws.run(downloads.page, design, options)
            if self.output:
                await asyncio.to_thread(downloads.keep, made.files, design, self.output)
            self.downloads[kind] = made
            self.tell("files")

        self.start(kind, f"Making the {kind}", work)

    async def sample(self, kind: str, name: str) -> str:
        """A picture to choose from. A font goes by its place in `fonts`, so that no page can name a file."""
        draw = samples.font_sample if kind == "font" else _SAMPLES[kind]
        if kind == "font":
            name = {str(number): font for number, font in enumerate(self.fonts)}[name]
        if (kind, name) not in self._samples:
            self._samples[kind, name] = await self.others.run(draw, name)
        return self._samples[kind, name]
