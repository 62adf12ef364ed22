"""A finished die."""

from dataclasses import dataclass

from dicecad.layout.design import Die
from dicecad.marks.mark import Mark
from dicecad.mesh import Mesh
from dicecad.shapes.blank import Blank


@dataclass(frozen=True, eq=False)
class Solid:
    """A die's closed parts in its own frame, with what they were made from."""

    die: Die
    blank: Blank
    marks: tuple[Mark, ...]
    voids: tuple[Mesh, ...]  # one for each of the die's `cavities`, wound as solids
    body: Mesh  # the blank with its marks and voids
    inlay: Mesh | None  # with `marks.inlay`, the pieces that fill the recesses

    @property
    def name(self) -> str:
        return self.die.name

    @property
    def expected_volume_mm3(self) -> float:
        """The body's volume by bookkeeping alone, as a check on the booleans and the file."""
        taken = [mark.removed for mark in self.marks] + [void.moments for void in self.voids]
        return self.blank.mesh.moments.amount - sum(part.amount for part in taken)
