"""The studio without a browser: when it solves weights, and what it advises."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from dicecad import CheckError, exact_odds
from dicecad.api import document as documents
from dicecad.api.background import Background
from dicecad.api.document import Document
from dicecad.api.downloads import built
from dicecad.api.preview import preview, set_warnings
from dicecad.studio.session import Session

LAYOUT = """
defaults: {shape: d6, edges: sharp, marks: none}
dice: [{name: loaded, weights: [2, 3, 3, 3, 3, 2]}, {name: plain}]
"""


class Studio:
    """A session whose solver waits at a gate. The rest of its work is real, and done in this process."""

    def __init__(self, folder):
        self.solves, self.gate, self.fails = [], asyncio.Event(), False
        self.session = Session(folder, None)
        self.session.open(Document(folder / "a.yaml", LAYOUT, None))

    async def run(self, function, *arguments):
        if arguments[1:] != (True,):
            return function(*arguments)
        self.solves.append(arguments[0].size)
        await self.gate.wait()
        if self.fails:
            raise CheckError("the weights cannot be reached.")
        return replace(function(arguments[0]), awaits_weights=False)

    async def settled(self):
        """Until it is built, and solved if the gate is open."""
        while "build" in self.session.jobs or (self.gate.is_set() and "weights" in self.session.jobs):
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.01)

    async def resize(self, die, size):
        self.session.edit(lambda layout: layout.set(("dice", die, "size"), size), "size")
        await self.settled()


@pytest.fixture
def play(tmp_path, monkeypatch):
    async def with_studio(story):
        studio = Studio(tmp_path)
        monkeypatch.setattr(Background, "run", studio.run)
        await studio.settled()
        await asyncio.wait_for(story(studio), 60)

    monkeypatch.setattr(documents, "_state", lambda: tmp_path / "state")
    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running in this thread
        yield lambda story: pool.submit(asyncio.run, with_studio(story)).result()


def test_a_solve_goes_on_through_edits_to_other_dice_and_starts_again_for_its_own(play):
    async def story(studio):
        await studio.resize(1, 18)
        assert studio.solves == [None] and "weights" in studio.session.jobs
        await studio.resize(0, 20)
        assert studio.solves == [None, 20]
        studio.gate.set()
        await studio.settled()
        assert not studio.session.dice[0].preview.awaits_weights

    play(story)


def test_a_die_that_is_changed_back_has_its_solution_at_once(play):
    async def story(studio):
        studio.gate.set()
        await studio.settled()
        await studio.resize(0, 20)
        await studio.resize(0, None)
        loaded = studio.session.dice[0].preview
        assert (studio.solves, loaded.size_mm, loaded.awaits_weights) == ([None, 20], 16, False)

    play(story)


def test_weights_out_of_reach_are_tried_once_and_their_error_stays_until_the_die_changes(play):
    async def story(studio):
        studio.fails = True
        studio.gate.set()
        await studio.settled()
        await studio.resize(1, 18)
        assert studio.solves == [None]
        assert [control for _, control in studio.session.problems] == ["weights"]
        studio.fails = False
        await studio.resize(0, 20)
        assert studio.session.problems == []

    play(story)


@pytest.mark.parametrize(
    "die",
    [
        "{shape: {type: cuboid, lengths: [15, 16, 18], ratio: 2}}",
        "{faces: {20: crown}}",
        "{shape: d6, edges: sharp, marks: none, copies: 2, material: {infill: 15%, pattern: grid}}",
        "{shape: d6, marks: braille, tolerance: 0.1}",
    ],
)
def test_what_the_studio_advises_needs_no_flag_of_a_command_unless_it_names_the_command(die, tmp_path):
    read = Document(tmp_path / "a.yaml", f"dice: [{die}]", None).read()
    told = [*read.problems]
    if not told:
        made = preview(read.design.dice[0])
        files = built(read.design, {"printer": "filament"}, lambda done, total: None)
        told = [*set_warnings([made])[0], *files.warnings, *exact_odds(read.design).left_out]
    assert told and not [line for line in map(str, told) if "--" in re.sub("`dicecad [^`]*`", "", line)]
